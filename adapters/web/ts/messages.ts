import { decode, encode } from "./wire/codec.js";
import type { Format } from "./wire/description.js";

/** How a message travels: see docs/connections.md. */
export type Delivery = "reliable-ordered" | "reliable-unordered" | "sequenced" | "unreliable";
/** Which way a message may travel. */
export type Direction = "both" | "to-client" | "to-server";

/** What `#[message(..)]` says in Rust. The server must agree on the id, the format and the direction. */
export interface MessageOptions<T, Way extends Direction> {
  /** From 0 to 32,767. */
  readonly id: number;
  /** Names it in errors. */
  readonly name: string;
  readonly format: Format<T>;
  /** Default: `"reliable-ordered"`. */
  readonly delivery?: Delivery | undefined;
  /** From 0, the default, to 15. A backlog on one lane never holds up another. */
  readonly lane?: number;
  /** Default: `"both"`. */
  readonly direction?: Way;
  /** Whether a server that lacks it may still be joined. Default: no. */
  readonly optional?: boolean;
}

/** A type of message, whose values are `T`s. */
export interface MessageType<T = unknown, Way extends Direction = Direction> extends Required<MessageOptions<T, Way>> {
  readonly delivery: Delivery;
  /** @internal */
  readonly key: number;
}

/** A message that a client may send. */
export type Sendable<T> = MessageType<T, "both" | "to-server">;
/** A message that a client may get. */
export type Receivable<T> = MessageType<T, "both" | "to-client">;

const MAX_ID = 32767;
const MAX_GAME_LANE = 15;

/** @internal */
export function checked(what: string, number: number, max: number): number {
  if (Number.isInteger(number) && number >= 0 && number <= max) return number;
  throw new RangeError(`${what} must be a whole number from 0 to ${String(max)}`);
}

/** The game and the library each have a range of ids, and a key tells them apart. @internal */
export function keyOf({ id, name }: { id: number; name: string }, isLibrary: boolean): number {
  return checked(`the id of ${name}`, id, MAX_ID) * 2 + Number(isLibrary);
}

function define<T, Way extends Direction>(options: MessageOptions<T, Way>, isLibrary: boolean): MessageType<T, Way> {
  const {
    id,
    name,
    format,
    delivery = "reliable-ordered",
    lane = 0,
    direction = "both" as Way,
    optional = false,
  } = options;
  return { id, name, format, delivery, lane, direction, optional, key: keyOf(options, isLibrary) };
}

/** Describes one of the game's messages. List it in `createClient`. */
export function defineMessage<T, Way extends Direction = "both">(
  options: MessageOptions<T, Way>,
): MessageType<T, NoInfer<Way>> {
  checked(`the lane of ${options.name}`, options.lane ?? 0, MAX_GAME_LANE);
  return define(options, false);
}

/** @internal */
export function defineLibraryMessage<T, Way extends Direction>(options: MessageOptions<T, Way>): MessageType<T, Way> {
  return define(options, true);
}

/** A client's types of one kind, by their keys. @internal */
export class Catalog<Type extends { readonly key: number; readonly name: string }> {
  readonly #types: ReadonlyMap<number, Type>;

  constructor(types: readonly Type[]) {
    this.#types = new Map(types.map((type) => [type.key, type]));
  }

  find(key: number | undefined): Type | undefined {
    return key === undefined ? undefined : this.#types.get(key);
  }

  keyOf(type: Type): number {
    if (this.#types.get(type.key) !== type) throw new Error(`${type.name} was not given to createClient`);
    return type.key;
  }
}

/** @internal */
export function encodeMessage<T>(type: MessageType<T>, value: T): Uint8Array {
  try {
    return encode(type.format, value);
  } catch (cause) {
    throw new TypeError(`${type.name} cannot be sent: ${(cause as Error).message}`, { cause });
  }
}

/** A malformed message reaches no listener. @internal */
export function decodeMessage(type: MessageType, bytes: Uint8Array): { value: unknown } | undefined {
  try {
    return { value: decode(type.format, bytes) };
  } catch {
    return undefined;
  }
}

import { checked, keyOf } from "../messages.js";
import { described, type Format } from "../wire/description.js";
import { type Field, fieldsOf } from "./fields.js";

/** How a component is shown, and who writes it: see docs/replication.md. */
export type Strategy = "authoritative" | "interpolated" | "predicted" | "input" | "owner-authoritative";

/** What `#[replicated(..)]` says of a type in Rust. The server must agree on all but the name. */
export interface ComponentOptions<T> {
  /** From 0 to 32,767. */
  readonly id: number;
  /** Names it in errors. */
  readonly name: string;
  readonly format: Format<T>;
  /** Default: `"authoritative"`. */
  readonly strategy?: Strategy;
  /** Whether a server that lacks it may still be joined. Default: no. */
  readonly optional?: boolean;
}

/** A type of component, whose values are `T`s. */
export interface ComponentType<T = unknown> extends Required<ComponentOptions<T>> {
  /** @internal */
  readonly key: number;
  /** @internal */
  readonly fields: readonly Field[];
}

/** The server must agree on the id, the name and the motion. */
export interface PrefabOptions {
  /** From 0 to 65,535. */
  readonly id: number;
  readonly name: string;
  /** What its pose consists of. Default: `"yaw"`, a position and an angle about the up axis. */
  readonly motion?: "none" | "yaw" | "full";
  /** Whether its owner may propose its pose. Default: no. */
  readonly ownerMoves?: boolean;
  /** Whether a server that lacks it may still be joined. Default: no. */
  readonly optional?: boolean;
}

/** A kind of entity. */
export interface Prefab extends Required<PrefabOptions> {
  /** @internal */
  readonly key: number;
}

function define<T>(options: ComponentOptions<T>, isLibrary: boolean): ComponentType<T> {
  const { id, name, format, strategy = "authoritative", optional = false } = options;
  return { id, name, format, strategy, optional, key: keyOf(options, isLibrary), fields: fieldsOf(described(format)) };
}

/** Describes one of the game's components. List it in `createClient`. */
export function defineComponent<T>(options: ComponentOptions<T>): ComponentType<T> {
  return define(options, false);
}

/** @internal */
export function defineLibraryComponent<T>(options: ComponentOptions<T>): ComponentType<T> {
  return define(options, true);
}

/** Describes one of the game's prefabs. List it in `createClient`. */
export function definePrefab({
  id,
  name,
  motion = "yaw",
  ownerMoves = false,
  optional = false,
}: PrefabOptions): Prefab {
  return { id, name, motion, ownerMoves, optional, key: checked(`the id of ${name}`, id, 65535) };
}

// A component travels as fields, of which only those that change are sent. A format divides into
// them as `#[derive(Replicated)]` divides the Rust type that it stands for.

import { decode, encode } from "../wire/codec.js";
import {
  described,
  type Description,
  type FieldOptions,
  type Format,
  type Quaternion,
  type Vector3,
} from "../wire/description.js";
import { assemble, flatten, Items, membersOf, putTogether, takeApart } from "../wire/items.js";

/** src/definitions.rs reads it. */
export interface Field extends FieldOptions {
  readonly name: string;
  /** The keys that lead to it in a value, with dots between them. */
  readonly path: string;
  readonly format: Description;
}

const WHOLE_KINDS: readonly Description["kind"][] = [
  "bytes",
  "list",
  "records",
  "variants",
  "half3",
  "yaw",
  "flags",
  "tick",
  "entityId",
];

function isEncoded(format: Description): boolean {
  const isPlainOption = format.kind === "option" && format.item.kind !== "entityId";
  return format.options?.encoded === true || isPlainOption || WHOLE_KINDS.includes(format.kind);
}

function dotted(whole: string, part: string | number | undefined): string {
  return [whole, String(part ?? "")].filter(Boolean).join(".");
}

export function fieldsOf(
  format: Description,
  name = "",
  path = "",
  outer: FieldOptions = { audience: "everyone" },
): Field[] {
  const [options, encoded] = [{ ...outer, ...format.options }, isEncoded(format)];
  const members = encoded ? undefined : membersOf(format);
  if (members) {
    return members.flatMap((member, place) =>
      fieldsOf(member.format, dotted(name, member.name || place), dotted(path, member.key), options),
    );
  }
  // Two builds that order an enum's variants differently must differ.
  const variants = format.kind === "enumeration" && !encoded ? format.members.map((member) => member.name) : [];
  return [{ ...options, name: dotted(name, variants.join("|")), path, format, encoded }];
}

/** An item for each of a component's fields, or four for a rotation. */
export function itemsOf<T>({ format }: { format: Format<T> }, value: T): unknown[] {
  return toFields(described(format), value, []);
}

export function componentFrom<T>({ format }: { format: Format<T> }, items: unknown[] | undefined): T | undefined {
  return items && (fromFields(described(format), new Items(items)) as T);
}

export function poseParts(position: Vector3, yawDegreesOrRotation: number | Quaternion): Float32Array {
  return Float32Array.from([position, yawDegreesOrRotation].flat());
}

function toFields(format: Description, value: unknown, items: unknown[]): unknown[] {
  const members = membersOf(format);
  if (isEncoded(format)) items.push(encode<unknown>(format, value));
  else if (members) takeApart(members, value, (part, partValue) => toFields(part, partValue, items));
  else if (format.kind === "option") items.push(value);
  else flatten(format, value, items);
  return items;
}

function fromFields(format: Description, items: Items): unknown {
  if (isEncoded(format)) {
    const bytes = items.take() as Uint8Array;
    return bytes.length > 0 ? decode(format, bytes) : blank(format);
  }
  const members = membersOf(format);
  if (members) return putTogether(members, (part) => fromFields(part, items));
  return format.kind === "option" ? items.take() : assemble(format, items);
}

/** What an encoded field reads as where it is hidden. */
function blank(format: Description): unknown {
  const members = membersOf(format);
  if (members) return putTogether(members, blank);
  const item = ({ bool: false, string: "", bytes: new Uint8Array() } as Record<string, unknown>)[format.kind];
  return item ?? assemble(format, new Items(new Array<number>(64).fill(0)));
}

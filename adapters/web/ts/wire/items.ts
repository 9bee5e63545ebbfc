// Values cross to and from the core as flat arrays of simple items, in the order of their fields.

import type { Description, Member } from "./description.js";

/** Takes items from the front of an array. */
export class Items {
  readonly #items: readonly unknown[];
  #next = 0;

  constructor(items: readonly unknown[]) {
    this.#items = items;
  }

  take(): unknown {
    return this.#items[this.#next++];
  }
}

/** The parts that every value of a struct or an array has. */
export function membersOf(format: Description): readonly Member[] | undefined {
  if (format.kind === "struct") return format.members;
  if (format.kind !== "array") return undefined;
  return Array.from({ length: format.count ?? 0 }, (_, key) => ({ key, name: "", format: format.item }));
}

/** Calls `visit` with each part of a struct or an array. */
export function takeApart(
  members: readonly Member[],
  value: unknown,
  visit: (format: Description, part: unknown) => void,
): void {
  if (typeof members[0]?.key === "number" && listOf(value).length !== members.length) {
    throw new TypeError(`there must be ${String(members.length)} items`);
  }
  for (const { key, format } of members) {
    const part = key === undefined ? value : (value as Record<string | number, unknown> | null)?.[key];
    if (part === undefined) throw new TypeError(`\`${String(key ?? "the value")}\` is missing`);
    visit(format, part);
  }
}

/** Makes a struct or an array from what `next` gives for each part. */
export function putTogether(members: readonly Member[], next: (format: Description) => unknown): unknown {
  const [first] = members;
  if (first !== undefined && first.key === undefined) return next(first.format);
  if (typeof first?.key === "number") return members.map(({ format }) => next(format));
  const value: Record<string, unknown> = {};
  for (const { key, format } of members) value[key as string] = next(format);
  return value;
}

function listOf(value: unknown): readonly unknown[] {
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) throw new TypeError(`${String(value)} is not an array`);
  return value as readonly unknown[];
}

function variantOf(members: readonly Member[], name: unknown): [number, Description] {
  const position = members.findIndex((member) => member.name === name);
  const body = members[position]?.format;
  if (!body) throw new TypeError(`${String(name)} is none of ${members.map((member) => member.name).join(", ")}`);
  return [position, body];
}

/** Appends a value's items. The core checks the simple ones. */
export function flatten(format: Description, value: unknown, items: unknown[]): void {
  switch (format.kind) {
    case "struct":
    case "array":
      takeApart(membersOf(format) ?? [], value, (part, partValue) => {
        flatten(part, partValue, items);
      });
      break;
    case "option":
      items.push(value !== null);
      if (value !== null) flatten(format.item, value, items);
      break;
    case "list":
    case "records":
      items.push(listOf(value).length);
      for (const item of listOf(value)) flatten(format.item, item, items);
      break;
    case "enumeration":
      items.push(variantOf(format.members, value)[0]);
      break;
    case "variants": {
      const variant = value as { type: unknown; value: unknown };
      const [position, body] = variantOf(format.members, variant.type);
      items.push(position);
      flatten(body, variant.value, items);
      break;
    }
    case "half3":
    case "rotation":
      flatten({ kind: "array", item: { kind: "f32" }, count: format.kind === "half3" ? 3 : 4 }, value, items);
      break;
    case "bytes":
      if (!(value instanceof Uint8Array)) throw new TypeError("bytes must be a Uint8Array");
      items.push(value);
      break;
    default:
      items.push(value);
  }
}

/** Takes the items of one value, which the core has validated. */
export function assemble(format: Description, items: Items): unknown {
  switch (format.kind) {
    case "struct":
      return putTogether(format.members, (part) => assemble(part, items));
    case "array":
      return Array.from({ length: format.count ?? 0 }, () => assemble(format.item, items));
    case "option":
      return items.take() ? assemble(format.item, items) : null;
    case "list":
    case "records":
      return Array.from({ length: items.take() as number }, () => assemble(format.item, items));
    case "enumeration":
      return format.members[items.take() as number]?.name;
    case "variants": {
      const variant = format.members[items.take() as number];
      return variant && { type: variant.name, value: assemble(variant.format, items) };
    }
    case "half3":
    case "rotation":
      return Array.from({ length: format.kind === "half3" ? 3 : 4 }, () => items.take());
    case "u64":
    case "i64":
    case "entityId":
    case "clientId":
      return BigInt(items.take() as number | bigint);
    default:
      return items.take();
  }
}

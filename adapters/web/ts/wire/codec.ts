import { Codec, requireLoaded } from "../core.js";
import { described, type Format } from "./description.js";
import { assemble, flatten, Items } from "./items.js";

const codecs = new WeakMap<Format<unknown>, Codec>();

function codecOf(format: Format<unknown>): Codec {
  requireLoaded();
  let codec = codecs.get(format);
  if (!codec) codecs.set(format, (codec = new Codec(format)));
  return codec;
}

/** A value's bytes. It throws if the value does not fit the format. */
export function encode<T>(format: Format<T>, value: NoInfer<T>): Uint8Array {
  const items: unknown[] = [];
  flatten(described(format), value, items);
  return codecOf(format).encode(items);
}

/** The value that these bytes hold. It throws unless they are exactly one valid value. */
export function decode<T>(format: Format<T>, bytes: Uint8Array): T {
  return assemble(described(format), new Items(codecOf(format).decode(bytes))) as T;
}

/** The hash of a format that a client and its server compare. */
export function layoutOf(format: Format<unknown>): bigint {
  return codecOf(format).layout();
}

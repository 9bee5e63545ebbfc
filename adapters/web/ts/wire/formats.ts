import {
  described,
  type Description,
  type FieldOptions,
  type Format,
  type Member,
  type Quaternion,
  type ValueOf,
  type Vector3,
} from "./description.js";

type IntegerKind = "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64";
type FloatKind = "f32" | "f64";
type ValuesOf<F> = { -readonly [Key in keyof F]: ValueOf<F[Key]> };
/** A short array is a tuple, so that its items can be read without a check. */
type FixedArray<T, Length extends number> = Length extends 2
  ? [T, T]
  : Length extends 3
    ? [T, T, T]
    : Length extends 4
      ? [T, T, T, T]
      : T[];
type Variant<F> = { [Name in keyof F]: { type: Name; value: ValueOf<F[Name]> } }[keyof F];

function make<T, Kind extends string>(description: Description): Format<T, Kind> {
  return description as Format<T, Kind>;
}

function packed<T>(type: Format<T>, packing: object): Format<T> {
  return make({ ...described(type), ...packing });
}

export const bool: Format<boolean> = { kind: "bool" };
export const u8: Format<number, "u8"> = { kind: "u8" };
export const u16: Format<number, "u16"> = { kind: "u16" };
export const u32: Format<number, "u32"> = { kind: "u32" };
export const u64: Format<bigint, "u64"> = { kind: "u64" };
export const i8: Format<number, "i8"> = { kind: "i8" };
export const i16: Format<number, "i16"> = { kind: "i16" };
export const i32: Format<number, "i32"> = { kind: "i32" };
export const i64: Format<bigint, "i64"> = { kind: "i64" };
/** NaN and infinity are never sent and never arrive. */
export const f32: Format<number, "f32"> = { kind: "f32" };
export const f64: Format<number, "f64"> = { kind: "f64" };
/** A tick's number, which wraps round. */
export const tick: Format<number> = { kind: "tick" };
/** A component holds one as `option(entityId)`. */
export const entityId: Format<bigint> = { kind: "entityId" };
export const clientId: Format<bigint> = { kind: "clientId" };
/** `Half3`: a vector in 6 bytes. */
export const half3: Format<Vector3> = { kind: "half3" };
/** `PackedYaw`: degrees, in one byte. */
export const yaw: Format<number> = { kind: "yaw" };
/** `Angle16`: degrees, in two bytes. */
export const angle16: Format<number> = { kind: "angle16" };
/** `PackedRotation`: a quaternion in 4 bytes. */
export const rotation: Format<Quaternion> = { kind: "rotation" };

/** `#[wire(varint)]`: a byte for each 7 bits that the value needs. */
export function varint<T>(type: Format<T, IntegerKind>): Format<T> {
  return packed(type, { packing: "varint" });
}

/** `#[wire(bits = count)]`. */
export function bits<T>(type: Format<T, IntegerKind>, count: number): Format<T> {
  return packed(type, { packing: "bits", count });
}

/** `min` and `max`: an integer takes only the bits that it needs, and a float is clamped. */
export function bounded<T>(type: Format<T, IntegerKind | FloatKind>, min: number, max: number): Format<T> {
  return packed(type, { packing: "bounded", min, max });
}

/** `min`, `max` and `precision`: clamped, and rounded to a multiple of `precision`. */
export function quantized(
  type: Format<number, FloatKind>,
  min: number,
  max: number,
  precision: number,
): Format<number> {
  return packed(type, { packing: "quantized", min, max, precision });
}

/** `FlagByte`: a byte of which the lowest `count` bits are switches. */
export function flags(count: number): Format<number> {
  return make({ kind: "flags", count });
}

/** Its limit counts bytes of UTF-8. Without one it is 4,096, or 1,024 in a component. */
export function string(maxBytes?: number): Format<string> {
  return make({ kind: "string", count: maxBytes });
}

/** `Vec<u8>` or `&[u8]`, with its `max_len` if it has one. */
export function bytes(maxLength?: number): Format<Uint8Array> {
  return make({ kind: "bytes", count: maxLength });
}

/** A value, or `null`. */
export function option<T>(item: Format<T>): Format<T | null> {
  return make({ kind: "option", item: described(item) });
}

/** Exactly `length` items. */
export function array<T, Length extends number>(item: Format<T>, length: Length): Format<FixedArray<T, Length>> {
  return make({ kind: "array", item: described(item), count: length });
}

/** `Vec<T>`, with its `max_len` if it has one. */
export function list<T>(item: Format<T>, maxLength?: number): Format<T[]> {
  return make({ kind: "list", item: described(item), count: maxLength });
}

/** `Records<T>`: any number of items, each of the same whole number of bytes. */
export function records<T>(item: Format<T>): Format<T[]> {
  return make({ kind: "records", item: described(item) });
}

/** A struct with these fields, in this order. The key `maxSpeed` stands for Rust's `max_speed`. */
export function struct<F extends Readonly<Record<string, Format<unknown>>>>(fields: F): Format<ValuesOf<F>, "struct"> {
  const member = ([key, given]: [string, Format<unknown>]): Member => {
    const format = described(given);
    return {
      key,
      format,
      name: format.options?.name ?? key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    };
  };
  return make({ kind: "struct", members: Object.entries(fields).map(member) });
}

/** A struct of one unnamed field, such as `struct Score(u32)`. Its value is that field's. */
export function newtype<T>(inner: Format<T>): Format<T, "struct"> {
  return make({ kind: "struct", members: [{ key: undefined, name: "", format: described(inner) }] });
}

/** A struct of several unnamed fields, such as `struct Cell(u8, u8)`. */
export function tupleStruct<const F extends readonly [Format<unknown>, ...Format<unknown>[]]>(
  ...parts: F
): Format<ValuesOf<F>, "struct"> {
  return make({ kind: "struct", members: parts.map((part, key) => ({ key, name: "", format: described(part) })) });
}

/** An enum without fields, whose values are its variants' names. */
export function enumeration<const Name extends string>(...names: readonly [Name, ...Name[]]): Format<Name> {
  const format = described(struct({}));
  return make({ kind: "enumeration", members: names.map((name) => ({ key: name, name, format })) });
}

/** An enum with fields. Each variant's body is a `struct`, a `newtype` or a `tupleStruct`. */
export function variants<F extends Readonly<Record<string, Format<unknown, "struct">>>>(bodies: F): Format<Variant<F>> {
  const members = Object.entries(bodies).map(([name, body]) => ({ key: name, name, format: described(body) }));
  return make({ kind: "variants", members });
}

/** The same format, with options for the field that has it. */
export function field<T>(format: Format<T>, options: FieldOptions): Format<T> {
  return make({ ...described(format), options: { ...described(format).options, ...options } });
}

// A format is plain data, so a game can define its types before the core has loaded.

declare const valueType: unique symbol;

/** How values of type `T` travel. Build one from the parts of `wire`. */
export interface Format<T, Kind extends string = string> {
  readonly kind: Kind;
  /** Never present. It only carries the type. */
  readonly [valueType]?: { value: T };
}

/** The type of a format's, a message's or a component's values. */
export type ValueOf<F> = F extends { readonly format: Format<infer T> } ? T : F extends Format<infer T> ? T : never;

/** x, y and z. */
export type Vector3 = [number, number, number];
/** x, y, z and w. */
export type Quaternion = [number, number, number, number];

/** What `#[replicated(..)]` can say about a field in Rust. Only `name` matters in a message. */
export interface FieldOptions {
  /** The name that the server gives the field. Default: its key, in snake case. */
  readonly name?: string;
  /** Who gets it. For the rest it reads as zero or empty. Default: everyone. */
  readonly audience?: "everyone" | "owner" | "others" | "predictors";
  /** Whether it changes in steps, even in a component that is interpolated. */
  readonly stepped?: boolean;
  /** How far a prediction may be off without a rollback: in the field's unit, or in degrees. */
  readonly tolerance?: number;
  /** Whether this flag of an input is a press of a button, which is applied exactly once. */
  readonly press?: boolean;
  /** Whether it is replicated whole, in its wire format, as a list always is. */
  readonly encoded?: boolean;
  /** The most that an encoded field takes. Default: 1,024. */
  readonly maxBytes?: number;
}

/** A struct's field, or an enum's variant. @internal */
export interface Member {
  /** Where a value keeps it, unless it is the value itself. */
  readonly key: string | number | undefined;
  /** Empty in a tuple struct. */
  readonly name: string;
  readonly format: Description;
}

/** What a `Format` really is. src/codec.rs reads it. @internal */
export type Description = { readonly options?: FieldOptions } & (
  | { readonly kind: "bool" | "tick" | "half3" | "yaw" | "angle16" | "rotation" | "entityId" | "clientId" }
  | {
      readonly kind: "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64" | "f32" | "f64";
      readonly packing?: "varint" | "bits" | "bounded" | "quantized";
      readonly count?: number;
      readonly min?: number;
      readonly max?: number;
      readonly precision?: number;
    }
  | { readonly kind: "string" | "bytes" | "flags"; readonly count: number | undefined }
  | { readonly kind: "option" | "records"; readonly item: Description }
  | { readonly kind: "array" | "list"; readonly item: Description; readonly count: number | undefined }
  | { readonly kind: "struct" | "enumeration" | "variants"; readonly members: readonly Member[] }
);

/** @internal */
export function described(format: Format<unknown>): Description {
  return format as Description;
}

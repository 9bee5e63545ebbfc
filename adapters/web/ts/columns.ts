type Column = Float32Array | Uint32Array;

/** Typed arrays that the core fills by name, and whose storage is used again. */
export class Columns<Shape extends object> {
  /** Complete once the core has filled it. */
  readonly table = {} as { -readonly [Name in keyof Shape]: Shape[Name] };

  /** The core calls this with a view of its memory, which goes stale whenever that grows. */
  store(name: string, lent: Column): void {
    const table = this.table as Record<string, Column | undefined>;
    let column = table[name];
    if (column?.length !== lent.length) {
      const hasRoom = column !== undefined && lent.byteLength <= column.buffer.byteLength;
      const buffer = hasRoom ? (column?.buffer as ArrayBuffer) : new ArrayBuffer(lent.byteLength * 2);
      const Type = lent instanceof Float32Array ? Float32Array : Uint32Array;
      column = table[name] = new Type(buffer, 0, lent.length);
    }
    column.set(lent);
  }
}

import { Columns } from "../columns.js";
import type { Context, Entity } from "./entity.js";
import type { ComponentType } from "./schema.js";

/** Every pose, in columns that the next `world.poses()` overwrites. Their order changes too. */
export interface Poses {
  readonly count: number;
  readonly entities: readonly Entity[];
  /** x, y and z for each entity, in metres. */
  readonly positions: Float32Array;
  readonly yawsDegrees: Float32Array;
  /** x, y, z and w for each entity. */
  readonly rotations: Float32Array;
  /**
   * One number of a component for each entity, or NaN where it has none. A flag is 0 or 1, and an
   * enum the place of its variant.
   *
   * @param path The field's key, such as `"speed"` or `"colour.0"`. A newtype needs none.
   */
  column(type: ComponentType, path?: string): Float64Array;
}

/** Stands for the index of a predicted spawn. */
const LOCAL = 2 ** 32 - 1;

/** @internal */
export class PoseColumns {
  /** The latest entity to have had each `index`. */
  readonly byIndex: (Entity | undefined)[] = [];
  readonly #context: Context;
  readonly #columns = new Columns<Poses & { indices: Uint32Array }>();
  readonly #entities: Entity[] = [];

  constructor(context: Context) {
    this.#context = context;
    this.#columns.table.entities = this.#entities;
    this.#columns.table.column = (type, path = "") => {
      const field = type.fields.findIndex((candidate) => candidate.path === path);
      if (field < 0) throw new RangeError(`${type.name} has no field "${path}"`);
      return context.session.column(context.components.keyOf(type), field);
    };
  }

  refill(): Poses {
    const localIds = this.#context.session.poses(this.#columns).values();
    const { table } = this.#columns;
    table.count = this.#entities.length = table.indices.length;
    table.indices.forEach((index, row) => {
      const entity = index === LOCAL ? this.#context.entities.get(localIds.next().value ?? 0n) : this.byIndex[index];
      if (entity) this.#entities[row] = entity;
    });
    return table;
  }
}

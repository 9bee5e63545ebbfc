import { checked } from "../messages.js";
import type { Context } from "../replication/entity.js";
import { componentFrom, itemsOf, poseParts } from "../replication/fields.js";
import type { ComponentType, Prefab } from "../replication/schema.js";
import type { Quaternion, Vector3 } from "../wire/description.js";

/**
 * One tick of what this client predicts. Entities go by their ids, since the display may lack them.
 *
 * What is set is quantised at once, so both sides go on from the same values.
 */
export class Step {
  /** The tick that this step makes. */
  readonly tick: number;
  /** How long a tick lasts. */
  readonly seconds: number;
  /** Whether this tick has been made before. If so, start no sound and no effect. */
  readonly isReplay: boolean;
  readonly #context: Context;

  /** @internal */
  constructor(context: Context, { tick, seconds, isReplay }: Pick<Step, "tick" | "seconds" | "isReplay">) {
    this.tick = tick;
    this.seconds = seconds;
    this.isReplay = isReplay;
    this.#context = context;
  }

  /** Calls `update` for each entity that has the predicted component, and stores the object as it leaves it. */
  each<T extends object>(type: ComponentType<T>, update: (id: bigint, component: T) => void): void {
    const { session } = this.#context;
    const key = this.#context.components.keyOf(type);
    for (const id of this.entitiesWith(type)) {
      const component = this.get(id, type);
      if (!component) continue;
      update(id, component);
      if (session.stepGet(id, key)) this.set(id, type, component);
    }
  }

  /** The entities that have the predicted component, in the server's order. */
  entitiesWith(type: ComponentType): bigint[] {
    return [...this.#context.session.stepEntities(this.#context.components.keyOf(type))];
  }

  /** The entity's input, if this client controls it. A press is true in one tick. */
  input<T>(id: bigint, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#context.session.stepInput(id, this.#context.components.keyOf(type)));
  }

  /** When the entity's player saw the world while giving this input, in ticks. */
  viewTime(id: bigint): number | undefined {
    return this.#context.session.stepViewTime(id);
  }

  /** A copy of a component. One that is not predicted reads as it is on display. */
  get<T>(id: bigint, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#context.session.stepGet(id, this.#context.components.keyOf(type)));
  }

  /** Adds or replaces a predicted component. */
  set<T>(id: bigint, type: ComponentType<T>, value: NoInfer<T>): void {
    this.#context.session.stepSet(id, this.#context.components.keyOf(type), itemsOf(type, value));
  }

  /** Removes a predicted component, and returns whether the entity had it. */
  remove(id: bigint, type: ComponentType): boolean {
    return this.#context.session.stepRemove(id, this.#context.components.keyOf(type));
  }

  prefab(id: bigint): Prefab | undefined {
    return this.#context.prefabs.find(this.#context.session.stepPrefab(id));
  }

  /** Says where an entity without a parent is to be shown. Do it in every step. */
  setPose(id: bigint, position: Vector3, yawDegreesOrRotation: number | Quaternion): void {
    this.#context.session.stepPlace(id, poseParts(position, yawDegreesOrRotation), false);
  }

  /** As `setPose`, but it is shown nowhere between the old place and the new. */
  teleport(id: bigint, position: Vector3, yawDegreesOrRotation: number | Quaternion): void {
    this.#context.session.stepPlace(id, poseParts(position, yawDegreesOrRotation), true);
  }

  /**
   * A new entity, which this client has at once. Give it a predicted component.
   *
   * @param key From 0 to 65,535. It matches this spawn to the server's, so take it from predicted state.
   */
  spawn(prefab: Prefab, by: bigint, key: number): bigint {
    return this.#context.session.stepSpawn(this.#context.prefabs.keyOf(prefab), by, checked("key", key, 65535));
  }

  despawn(id: bigint): void {
    this.#context.session.stepDespawn(id);
  }
}

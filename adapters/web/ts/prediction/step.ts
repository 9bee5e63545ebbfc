import { StepCall } from "../core.js";
import type { Context } from "../replication/entity.js";
import { componentFrom, itemsOf } from "../replication/fields.js";
import type { ComponentType, Prefab } from "../replication/schema.js";
import type { Quaternion, Vector3 } from "../wire/description.js";

/** What src/step.rs says of a step. @internal */
export type Moment = Pick<Step, "tick" | "seconds" | "isReplay">;

/** The core's side of a step, in src/step.rs. @internal */
export type Answer = (call: StepCall, id: bigint, key: number, items: unknown[]) => unknown;

type Items = unknown[] | undefined;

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
  #answer: Answer | undefined;

  private constructor(context: Context, { tick, seconds, isReplay }: Moment, answer: Answer) {
    this.tick = tick;
    this.seconds = seconds;
    this.isReplay = isReplay;
    this.#context = context;
    this.#answer = answer;
  }

  /** Lends a step to the game's function. @internal */
  static lend(context: Context, moment: Moment, answer: Answer, simulate: (step: Step) => void): void {
    const step = new Step(context, moment, answer);
    try {
      simulate(step);
    } finally {
      step.#answer = undefined;
    }
  }

  /** Calls `update` for each entity that has the predicted component, and stores the object as it leaves it. */
  each<T extends object>(type: ComponentType<T>, update: (id: bigint, component: T) => void): void {
    for (const id of this.entitiesWith(type)) {
      const component = this.get(id, type);
      if (!component) continue;
      update(id, component);
      if (this.#ask(StepCall.Get, id, this.#keyOf(type))) this.set(id, type, component);
    }
  }

  /** The entities that have the predicted component, in the server's order. */
  entitiesWith(type: ComponentType): bigint[] {
    return this.#ask(StepCall.Entities, 0n, this.#keyOf(type)) as bigint[];
  }

  /** The entity's input, if this client controls it. A press is true in one tick. */
  input<T>(id: bigint, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#ask(StepCall.Input, id, this.#keyOf(type)) as Items);
  }

  /** When the entity's player saw the world while giving this input, in ticks. */
  viewTime(id: bigint): number | undefined {
    return this.#ask(StepCall.ViewTime, id) as number | undefined;
  }

  /** A copy of a component. One that is not predicted reads as it is on display. */
  get<T>(id: bigint, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#ask(StepCall.Get, id, this.#keyOf(type)) as Items);
  }

  /** Adds or replaces a predicted component. */
  set<T>(id: bigint, type: ComponentType<T>, value: NoInfer<T>): void {
    this.#ask(StepCall.Set, id, this.#keyOf(type), itemsOf(type, value));
  }

  /** Removes a predicted component, and returns whether the entity had it. */
  remove(id: bigint, type: ComponentType): boolean {
    return this.#ask(StepCall.Remove, id, this.#keyOf(type)) as boolean;
  }

  prefab(id: bigint): Prefab | undefined {
    return this.#context.prefabs.find(this.#ask(StepCall.Prefab, id) as number | undefined);
  }

  /** Says where an entity without a parent is to be shown. Do it in every step. */
  setPose(id: bigint, position: Vector3, yawDegreesOrRotation: number | Quaternion): void {
    this.#ask(StepCall.SetPose, id, 0, [position, yawDegreesOrRotation].flat());
  }

  /** As `setPose`, but it is shown nowhere between the old place and the new. */
  teleport(id: bigint, position: Vector3, yawDegreesOrRotation: number | Quaternion): void {
    this.#ask(StepCall.Teleport, id, 0, [position, yawDegreesOrRotation].flat());
  }

  /**
   * A new entity, which this client has at once. Give it a predicted component.
   *
   * @param key From 0 to 65,535. It matches this spawn to the server's, so take it from predicted state.
   */
  spawn(prefab: Prefab, by: bigint, key: number): bigint {
    return this.#ask(StepCall.Spawn, by, this.#context.prefabs.keyOf(prefab), [key]) as bigint;
  }

  despawn(id: bigint): void {
    this.#ask(StepCall.Despawn, id);
  }

  #keyOf(type: ComponentType): number {
    return this.#context.components.keyOf(type);
  }

  #ask(call: StepCall, id: bigint, key = 0, items: unknown[] = []): unknown {
    if (!this.#answer) throw new Error("a step can be used only inside the step function");
    return this.#answer(call, id, key, items);
  }
}

import type { DisplayEvent, PredictionEvent } from "../core.js";
import { Listeners, type Unsubscribe } from "../listeners.js";
import type { Context, Entity } from "../replication/entity.js";
import { componentFrom, itemsOf } from "../replication/fields.js";
import type { ComponentType } from "../replication/schema.js";
import { type Answer, type Moment, Step } from "./step.js";

/** How a client predicts: see docs/prediction.md. */
export interface PredictionOptions {
  /**
   * Does what the server's step function does. It must depend on nothing but the step.
   *
   * In a city it is the server's `Physics::step`, runs before the players move, and cannot call the client.
   */
  readonly step?: (step: Step) => void;
  /** In how many packets each tick's input travels, from 1 to 32. Default: 6. */
  readonly redundancy?: number;
  /** The most ticks that a rollback replays. Default: 32. */
  readonly maxReplayTicks?: number;
  /** The time in which about two thirds of a correction fades from the display. Default: 80. */
  readonly smoothingMs?: number;
  /** A correction larger than this is shown at once. Default: 3. */
  readonly snapMetres?: number;
  /** For debugging: each frame runs this many ticks again, and reports a `"divergence"`. Default: 0. */
  readonly forcedRollbackTicks?: number;
}

/** What the steps bring about, with the arguments of each listener. Predicted spawns are the world's. */
export interface PredictionEvents {
  /** Input now goes to this entity, or to none. */
  control: [id: bigint | undefined];
  /** A replicated entity is predicted from now on. The display may not have spawned it yet. */
  start: [id: bigint];
  /** It is interpolated again. */
  stop: [id: bigint];
  /** The server has made a predicted spawn too, and has its own id for it. */
  confirm: [id: bigint, serverId: bigint];
  /** The server's state differed from the prediction, in the field that the text names. */
  correction: [id: bigint, text: string];
  /** A forced rollback gave another result, so the step function depends on something else. */
  divergence: [id: bigint, text: string];
}

/** How prediction is doing. Counts run from the connection's start. */
export interface PredictionStats {
  /** How far the input runs ahead of the server's clock. */
  leadMs: number;
  /** Ticks that were simulated for the first time. */
  ticks: number;
  replayedTicks: number;
  /** States from the server that showed a prediction to be wrong. */
  corrections: number;
  /** Those, and the others that had to be adopted, such as the first with a new entity. */
  rollbacks: number;
  divergences: number;
  /** Frames in which `maxReplayTicks` held the prediction back. */
  cappedFrames: number;
}

/** A client's input, and what it simulates ahead of the server. The world's poses include that. */
export class Prediction {
  readonly #context: Context;
  readonly #step: (step: Step) => void;
  readonly #listeners = new Listeners();

  /** @internal */
  constructor(context: Context, options: PredictionOptions | undefined) {
    this.#context = context;
    this.#step = options?.step ?? (() => undefined);
  }

  /** The entity that input goes to, once the display has it. */
  get controlled(): Entity | undefined {
    return this.#context.entities.get(this.#context.session.controlled() ?? 0n);
  }

  get stats(): PredictionStats {
    return this.#context.session.predictionStats() as PredictionStats;
  }

  /** Sets one type of input for the ticks from now on. A press is "has just gone down", not "is down". */
  setInput<T>(type: ComponentType<T>, value: NoInfer<T>): void {
    this.#context.session.setInput(this.#context.components.keyOf(type), itemsOf(type, value));
  }

  isPredicted(entity: Entity): boolean {
    return this.#context.session.isPredicted(entity.id);
  }

  /** A predicted component, as the newest step left it. */
  get<T>(entity: Entity, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#context.session.predicted(entity.id, this.#context.components.keyOf(type), false));
  }

  /** A predicted component between the two newest steps, as poses are shown, for such as a camera. */
  smoothed<T>(entity: Entity, type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#context.session.predicted(entity.id, this.#context.components.keyOf(type), true));
  }

  on<Name extends keyof PredictionEvents>(
    name: Name,
    listener: (...values: PredictionEvents[Name]) => void,
  ): Unsubscribe {
    return this.#listeners.add(name, listener);
  }

  /** Has the game make one step. @internal */
  step(moment: Moment, answer: Answer): void {
    Step.lend(this.#context, moment, answer, this.#step);
  }

  /** Runs the steps that are due, and passes their spawns and despawns to `show`. @internal */
  run(show: (events: DisplayEvent[]) => void): void {
    const { session } = this.#context;
    for (let due; (due = session.nextStep() as Moment | undefined);) {
      try {
        this.step(due, session.callStep.bind(session));
      } catch (error) {
        reportError(error);
      }
    }
    const events = session.predictionEvents() as (PredictionEvent | DisplayEvent)[];
    show(events.filter((event): event is DisplayEvent => !("detail" in event)));
    for (const event of events) if ("detail" in event) this.#listeners.emit(event.kind, event.id, event.detail);
  }
}

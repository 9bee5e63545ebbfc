import type { DisplayEvent } from "../core.js";
import { Listeners, type Unsubscribe } from "../listeners.js";
import { decodeMessage, type MessageType, type Receivable } from "../messages.js";
import { type Context, Entity } from "./entity.js";
import { PoseColumns, type Poses } from "./poses.js";
import type { ComponentType } from "./schema.js";

/** What the display passes, with the arguments of each listener. */
export interface WorldEvents {
  /** The client is in this room, and every entity of its old one is despawned. */
  room: [room: number];
  /** It has all that there was when it entered the room. */
  complete: [];
  /** An entity has come, with its components, its owner and its parent. */
  spawn: [entity: Entity];
  /** An entity has ended, or left the client's interest. */
  despawn: [entity: Entity];
  add: [entity: Entity, component: ComponentType];
  change: [entity: Entity, component: ComponentType];
  remove: [entity: Entity, component: ComponentType];
  owner: [entity: Entity];
  parent: [entity: Entity];
  /** The server did not take a proposal of this component, or without one of the pose. */
  refusal: [entity: Entity, component: ComponentType | undefined];
}

/** How the stream of entities is doing. */
export interface DisplayStats {
  /** How far the display runs behind the server. */
  delayMs: number;
  /** Whether the display is past the newest tick that has arrived. */
  isExtrapolating: boolean;
  /** Ticks of which every packet arrived before the next tick's. */
  wholeTicks: number;
  /** Ticks in which the server's budget kept something back. */
  cutTicks: number;
  /** Packets that made the client ask for everything afresh. */
  unusablePackets: number;
  /** Entities' events that were dropped. */
  droppedEvents: number;
}

/** The entities that the server replicates to a client, as of the time on display. */
export class World {
  readonly #context: Context;
  readonly #poses: PoseColumns;
  readonly #listeners = new Listeners();
  #room: number | undefined;

  /** @internal */
  constructor(context: Context) {
    this.#context = context;
    this.#poses = new PoseColumns(context);
  }

  /** Every entity, by its id. They stay when a connection ends, until the next one begins. */
  get entities(): ReadonlyMap<bigint, Entity> {
    return this.#context.entities;
  }

  get room(): number | undefined {
    return this.#room;
  }

  /** Whether `"complete"` has come in this room. */
  get isComplete(): boolean {
    return this.#context.session.isComplete();
  }

  /** The time on display, in the server's ticks. */
  get time(): number | undefined {
    return this.#context.session.displayTime();
  }

  get stats(): DisplayStats {
    return this.#context.session.displayStats() as DisplayStats;
  }

  /** Every pose, in one call to the core. */
  poses(): Poses {
    return this.#poses.refill();
  }

  /** Despawns every entity at the next update. On a live connection they are then sent afresh. */
  clear(): void {
    this.#context.session.clear();
  }

  on<Name extends keyof WorldEvents>(name: Name, listener: (...values: WorldEvents[Name]) => void): Unsubscribe;
  /** Listens for a message that the server emits on an entity, which may be despawned by now. */
  on<T>(type: Receivable<T>, listener: (value: T, entity: Entity | undefined) => void): Unsubscribe;
  on(topic: string | MessageType, listener: (...values: never[]) => void): Unsubscribe {
    if (typeof topic !== "string") this.#context.messages.keyOf(topic);
    return this.#listeners.add(topic, listener);
  }

  /** Moves the display on, and reports what it passed along with what prediction did. @internal */
  show(predicted: readonly DisplayEvent[] = []): void {
    // Listeners run last, so that whatever they look at is up to date.
    const notices = [...(this.#context.session.show() as DisplayEvent[]), ...predicted].map((event) =>
      this.#apply(event),
    );
    for (const notice of notices) if (notice) this.#listeners.emit(...notice);
  }

  #apply(event: DisplayEvent): [topic: unknown, ...values: unknown[]] | undefined {
    const { entities, components, messages, prefabs } = this.#context;
    switch (event.kind) {
      case "room":
        this.#room = event.room;
        return ["room", event.room];
      case "complete":
        return ["complete"];
      case "spawn": {
        const prefab = prefabs.find(event.prefab);
        if (!prefab) return undefined;
        const entity = new Entity(this.#context, event, prefab);
        entities.set(entity.id, entity);
        if (entity.index !== undefined) this.#poses.byIndex[entity.index] = entity;
        return ["spawn", entity];
      }
      case "event": {
        const type = messages.find(event.key);
        const decoded = type && decodeMessage(type, event.bytes);
        return decoded && [type, decoded.value, entities.get(event.id)];
      }
      default: {
        const entity = entities.get(event.id);
        if (entity && event.kind === "despawn") {
          entities.delete(entity.id);
        }
        return entity && [event.kind, entity, components.find(event.key)];
      }
    }
  }
}

import type { Session } from "../core.js";
import { type Catalog, encodeMessage, type MessageType, type Sendable } from "../messages.js";
import type { Quaternion, Vector3 } from "../wire/description.js";
import { componentFrom, itemsOf, poseParts } from "./fields.js";
import type { ComponentType, Prefab } from "./schema.js";

/** Where an entity is in the world, in metres, and how it is turned: see docs/axes.md. */
export interface Pose {
  position: Vector3;
  /** The part of `rotation` that is about the up axis. */
  yawDegrees: number;
  rotation: Quaternion;
}

/** What a client's world and its entities share. @internal */
export interface Context {
  readonly session: Session;
  readonly messages: Catalog<MessageType>;
  readonly components: Catalog<ComponentType>;
  readonly prefabs: Catalog<Prefab>;
  readonly entities: Map<bigint, Entity>;
  readonly flushSoon: () => void;
}

/** An entity of the server's. All that it gives is as of the time on display, except a predicted pose. */
export class Entity {
  /** The same on the server and on every client, and never used twice. A predicted spawn's is this client's own. */
  readonly id: bigint;
  /** A small number that no other living entity has, to index the game's own arrays by. A predicted spawn has none. */
  readonly index: number | undefined;
  readonly prefab: Prefab;
  /** If set, the level already has this object: bind that, and build none. */
  readonly placement: bigint | undefined;
  readonly #context: Context;

  /** @internal */
  constructor(context: Context, identity: Pick<Entity, "id" | "index" | "placement">, prefab: Prefab) {
    this.id = identity.id;
    this.index = identity.index;
    this.placement = identity.placement;
    this.prefab = prefab;
    this.#context = context;
  }

  /** Whether it is still shown. */
  get isSpawned(): boolean {
    return this.#context.entities.get(this.id) === this;
  }

  /** For many entities, `world.poses()` is far quicker. */
  get pose(): Pose | undefined {
    return this.#context.session.pose(this.id) as Pose | undefined;
  }

  /** The id of the client that owns it. */
  get owner(): bigint | undefined {
    return this.#context.session.owner(this.id);
  }

  get parent(): Entity | undefined {
    const id = this.#context.session.parent(this.id);
    return id === undefined ? undefined : this.#context.entities.get(id);
  }

  /** Whether this client owns it. */
  get isOwner(): boolean {
    return this.#context.session.isOwner(this.id);
  }

  /** Whether it is this client's own player. */
  get isLocalPlayer(): boolean {
    return this.#context.session.isLocalPlayer(this.id);
  }

  /** A copy of one of its components. */
  get<T>(type: ComponentType<T>): T | undefined {
    return componentFrom(type, this.#context.session.values(this.id, this.#context.components.keyOf(type)));
  }

  /** Sends a message to the entity's authority, reliably. */
  call<T>(type: Sendable<T>, value: NoInfer<T>): void {
    this.#context.session.call(this.id, this.#context.messages.keyOf(type), encodeMessage(type, value));
    this.#context.flushSoon();
  }

  /** Proposes a value for an owner-authoritative component, reliably, so do it only on a change. */
  propose<T>(type: ComponentType<T>, value: NoInfer<T>): void {
    this.#context.session.propose(this.id, this.#context.components.keyOf(type), itemsOf(type, value));
    this.#context.flushSoon();
  }

  /** Proposes the pose of an entity that its owner moves. It may be lost, so do it every tick. */
  proposePose(position: Vector3, yawDegreesOrRotation: number | Quaternion): void {
    this.#context.session.proposePose(this.id, poseParts(position, yawDegreesOrRotation));
    this.#context.flushSoon();
  }
}

import { City, cityPrefabs } from "./city/city.js";
import { Definitions, load, Session } from "./core.js";
import { Connection } from "./link/connection.js";
import { dial, retry } from "./link/dial.js";
import type { Link, TransportName } from "./link/link.js";
import { Listeners, type Unsubscribe } from "./listeners.js";
import { Catalog, decodeMessage, encodeMessage, type MessageType, type Receivable, type Sendable } from "./messages.js";
import type { ClientOptions, ConnectionStats, ConnectOptions, LinkConditions } from "./options.js";
import { Character, WalkInput } from "./prediction/character.js";
import { Prediction } from "./prediction/prediction.js";
import { DisconnectReason } from "./reason.js";
import type { Context } from "./replication/entity.js";
import { World } from "./replication/world.js";

export type ClientState = "disconnected" | "connecting" | "connected" | "suspended" | "reconnecting" | "disconnecting";

/** What happens to a client, with the arguments of each listener. */
export interface ClientEvents {
  /** The server has let it in. After a reconnection it is a new client to the server, with a new id. */
  connect: [id: bigint];
  /** It has lost the server, which keeps its place for a grace period. Reliable messages wait. */
  suspend: [];
  /** It is back, with its id and its entities, perhaps on the other transport. */
  resume: [];
  /** The network has ended its connection, and it is trying to make another. */
  reconnecting: [reason: DisconnectReason];
  /** It was connected, and has now stopped for good. */
  disconnect: [reason: DisconnectReason];
}

/** Loads the core if need be, and makes a client. Add its listeners, and then `connect`. */
export async function createClient(options: ClientOptions = {}): Promise<Client> {
  await load();
  return new Client(options);
}

/** A game's connection to its server. It keeps itself going, also in a hidden tab. */
export class Client {
  /** The replicated entities. */
  readonly world: World;
  /** Input, and what it leads to. It needs the option `prediction`. */
  readonly prediction: Prediction;
  /** Traffic, pedestrians, lights and players. It needs the option `city`. */
  readonly city: City;

  readonly #context: Context;
  readonly #hasCity: boolean;
  readonly #listeners = new Listeners();
  #state: ClientState = "disconnected";
  #id: bigint | undefined;
  #connection: Connection | undefined;
  /** Ends the tries at connecting. */
  #cancel = new AbortController();
  #onceDisconnected: (() => void)[] = [];
  #malformedMessages = 0;

  /** @internal */
  constructor(options: ClientOptions) {
    const { messages = [], prefabs = [], version = 0, displayBufferMs, prediction, city } = options;
    const components = [...new Set([...(options.components ?? []), ...(city ? [Character, WalkInput] : [])])];
    this.#hasCity = city !== undefined;
    const definitions = new Definitions(version);
    for (const message of messages) definitions.addMessage(message);
    for (const component of components) definitions.addComponent(component);
    for (const prefab of prefabs) definitions.addPrefab(prefab);
    this.#context = {
      session: new Session(
        definitions,
        crypto.getRandomValues(new Uint8Array(32)),
        displayBufferMs,
        prediction,
        this.#hasCity,
      ),
      messages: new Catalog(messages),
      components: new Catalog(components),
      prefabs: new Catalog([...prefabs, ...(city ? Object.values(cityPrefabs) : [])]),
      entities: new Map(),
      flushSoon: () => this.#connection?.stepSoon(),
    };
    this.world = new World(this.#context);
    this.prediction = new Prediction(this.#context, prediction);
    this.city = new City(this.#context, this.prediction, city);
  }

  get state(): ClientState {
    return this.#state;
  }

  /** The server's name for this client, while it is connected. */
  get id(): bigint | undefined {
    return this.#id;
  }

  get transport(): TransportName | undefined {
    return this.#connection?.link.description.name;
  }

  /** The server's ticks a second. */
  get tickRate(): number | undefined {
    return this.#context.session.tickRate();
  }

  /** An estimate of the server's present, in ticks. */
  get serverTime(): number | undefined {
    return this.#context.session.serverTime();
  }

  /** The game's feature bits that both sides set. */
  get features(): number | undefined {
    return this.#context.session.features();
  }

  get stats(): ConnectionStats | undefined {
    const stats = this.#context.session.stats() as ConnectionStats | undefined;
    if (!stats || !this.#connection) return undefined;
    const invalidMessages = stats.invalidMessages + this.#malformedMessages;
    return { ...stats, invalidMessages, staleDatagrams: this.#connection.link.staleDatagrams };
  }

  on<Name extends keyof ClientEvents>(name: Name, listener: (...values: ClientEvents[Name]) => void): Unsubscribe;
  /** Listens for a message, which comes as soon as it arrives, with the tick in which it was sent. */
  on<T>(type: Receivable<T>, listener: (value: T, tick: number) => void): Unsubscribe;
  on(topic: string | MessageType, listener: (...values: never[]) => void): Unsubscribe {
    if (typeof topic !== "string") this.#context.messages.keyOf(topic);
    return this.#listeners.add(topic, listener);
  }

  /** Resolves once the server has let the client in, or rejects with a `DisconnectReason`. */
  async connect(options: ConnectOptions): Promise<void> {
    if (this.#state !== "disconnected") throw new Error(`the client is already ${this.#state}`);
    this.#state = "connecting";
    this.#cancel = new AbortController();
    try {
      await this.#dial(options);
    } catch (error) {
      this.#stop();
      throw error;
    }
  }

  /** Delivers the reliable messages sent so far and says goodbye, or gives up connecting. */
  async disconnect(text = ""): Promise<void> {
    if (this.#state === "disconnected") return;
    this.#state = "disconnecting";
    this.#cancel.abort(new DisconnectReason("left", "the client left", text));
    if (this.#id === undefined) this.#context.session.abort();
    else this.#context.session.stop(text);
    this.#context.flushSoon();
    await new Promise<void>((resolve) => this.#onceDisconnected.push(resolve));
  }

  /** Sends a message. It throws if the value is invalid, the client is not connected, or its queue is full. */
  send<T>(type: Sendable<T>, value: NoInfer<T>): void {
    this.#context.session.send(this.#context.messages.keyOf(type), encodeMessage(type, value));
    this.#context.flushSoon();
  }

  /** Runs the prediction's steps, and moves the world on to now. Call it at the start of each animation frame. */
  update(): void {
    if (this.#connection) this.#connection.step(true);
    else this.#show();
  }

  /** Worsens this connection and later ones. What is not named is perfect. */
  simulate({ loss = 0, delayMs = 0, jitterMs = 0 }: LinkConditions): void {
    this.#context.session.simulate(loss, delayMs, jitterMs);
  }

  #show(): void {
    const tellOfCity = this.#hasCity ? this.city.update() : undefined;
    this.prediction.run((events) => {
      this.world.show(events);
    });
    tellOfCity?.();
  }

  #dial(options: ConnectOptions): Promise<void> {
    const { signal } = this.#cancel;
    return dial(options, signal, async (link) => {
      const ticket = typeof options.ticket === "function" ? await options.ticket() : options.ticket;
      signal.throwIfAborted();
      this.#context.session.start(link, { ...options, ticket }, Math.random() * 2 ** 32);
      await this.#join(link, options);
    });
  }

  #join(link: Link, options: ConnectOptions): Promise<void> {
    this.#malformedMessages = 0;
    return new Promise((resolve, reject) => {
      this.#connection = new Connection(this.#context.session, link, options, {
        joined: (id) => {
          [this.#state, this.#id] = ["connected", id];
          resolve();
          // The core has forgotten the last connection's entities, and listeners must not find them.
          this.#show();
          this.#listeners.emit("connect", id);
        },
        message: ({ key, bytes, tick }) => {
          const type = this.#context.messages.find(key);
          if (!type || !this.#listeners.has(type)) return;
          const decoded = decodeMessage(type, bytes);
          if (decoded) this.#listeners.emit(type, decoded.value, tick);
          else this.#malformedMessages++;
        },
        setSuspended: (isSuspended) => {
          if (this.#state === "disconnecting") return;
          this.#state = isSuspended ? "suspended" : "connected";
          this.#listeners.emit(isSuspended ? "suspend" : "resume");
        },
        show: () => {
          this.#show();
        },
        ended: (reason) => {
          const wasIn = this.#id !== undefined;
          this.#connection = this.#id = undefined;
          if (wasIn) void this.#recover(reason, options);
          else reject(reason);
        },
      });
    });
  }

  async #recover(reason: DisconnectReason, options: ConnectOptions): Promise<void> {
    const { reconnectAttempts = 8 } = options;
    if (this.#state !== "disconnecting" && reason.isNetworkFault && reconnectAttempts > 0) {
      this.#state = "reconnecting";
      this.#listeners.emit("reconnecting", reason);
      try {
        await retry(reconnectAttempts, this.#cancel.signal, () => this.#dial(options));
        return;
      } catch (error) {
        reason = error instanceof DisconnectReason ? error : new DisconnectReason("unknown", String(error));
      }
    }
    this.#stop();
    this.#listeners.emit("disconnect", reason);
  }

  #stop(): void {
    this.#state = "disconnected";
    for (const resolve of this.#onceDisconnected.splice(0)) resolve();
  }
}

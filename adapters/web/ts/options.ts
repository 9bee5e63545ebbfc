import type { CityPhysics } from "./city/physics.js";
import type { Signaller } from "./link/webrtc.js";
import type { MessageType } from "./messages.js";
import type { PredictionOptions } from "./prediction/prediction.js";
import type { ComponentType, Prefab } from "./replication/schema.js";

/** What the game must agree on with its server. A difference fails `connect`, which names it. */
export interface ClientOptions {
  readonly messages?: readonly MessageType[];
  /** With a component or a prefab, the server must replicate too. */
  readonly components?: readonly ComponentType[];
  readonly prefabs?: readonly Prefab[];
  /** Give it if the server takes input. */
  readonly prediction?: PredictionOptions;
  /** Give it if the server runs the city's systems. It brings prediction, `Character` and `WalkInput` with it. */
  readonly city?: CityPhysics;
  /** The server's `Protocol::set_version`. Default: 0. */
  readonly version?: number;
  /** How long after it usually arrives a tick is shown. Default: 100. */
  readonly displayBufferMs?: number;
}

/** Where to connect to, and how. It needs `webrtc`, `websocket` or both. */
export interface ConnectOptions {
  /** The server's signalling address, such as `"https://game.example/rtc"`, or the game's own way there. */
  readonly webrtc?: string | URL | Signaller | undefined;
  /** The address to fall back on, such as `"wss://game.example/ws"`. */
  readonly websocket?: string | URL | undefined;
  /** How long WebRTC may take to open while there is a WebSocket to fall back on. Default: 4,000. */
  readonly fallbackAfterMs?: number;
  /** How long opening and joining may each take, and the server may be silent. Default: 10,000. */
  readonly timeoutMs?: number;
  /** How often to try again, with growing pauses, when the network ends a connection. Default: 8. */
  readonly reconnectAttempts?: number;
  /** A ticket from the game's back end. A function is asked afresh for each connection. */
  readonly ticket?: Uint8Array | (() => Promise<Uint8Array>) | undefined;
  /** What the server's game reads before it admits the client. Up to 16 KiB. */
  readonly joinData?: Uint8Array;
  /** The server's public key, of 32 bytes. With it, only that server is told anything. */
  readonly pinnedKey?: Uint8Array | undefined;
  /** The game's feature bits. A connection has those that both sides set. */
  readonly features?: number;
}

/** Faults to put on each direction of the link, to try a game on a bad network. */
export interface LinkConditions {
  /** The chance of losing a datagram, from 0 to 1. */
  readonly loss?: number;
  /** One way, so the round trip grows by twice this. */
  readonly delayMs?: number;
  /** How far each delay varies either way. */
  readonly jitterMs?: number;
}

/** How a connection is doing. Counts run from its start. */
export interface ConnectionStats {
  roundTripMs: number;
  jitterMs: number;
  /** The share of recent outgoing datagrams that were lost, from 0 to 1. */
  loss: number;
  /** The sending rate that congestion control allows now. */
  allowedBitsPerSecond: number;
  /** Bytes count netcore's headers, and not the transport's. */
  sentBytes: number;
  sentDatagrams: number;
  receivedBytes: number;
  receivedDatagrams: number;
  /** Outgoing datagrams that were lost. */
  lostDatagrams: number;
  resentBytes: number;
  /** Reliable messages that are not yet acknowledged. */
  reliableQueuedBytes: number;
  /** Unreliable messages that were never sent, because the link was backed up. */
  droppedMessages: number;
  /** Incoming messages that were unknown or malformed. */
  invalidMessages: number;
  /** Incoming datagrams that were thrown away because the page was not running when they came. */
  staleDatagrams: number;
}

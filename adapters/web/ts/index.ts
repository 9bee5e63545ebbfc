// The netcore client for browsers. docs/browser.md is its quick start.

export { type Client, type ClientEvents, type ClientState, createClient } from "./client.js";
export { load } from "./core.js";
export type { TransportName } from "./link/link.js";
export type { Signaller } from "./link/webrtc.js";
export type { Unsubscribe } from "./listeners.js";
export { defineMessage } from "./messages.js";
export type { Delivery, Direction, MessageOptions, MessageType, Receivable, Sendable } from "./messages.js";
export type { ClientOptions, ConnectionStats, ConnectOptions, LinkConditions } from "./options.js";
export type { Prediction, PredictionEvents, PredictionOptions, PredictionStats } from "./prediction/prediction.js";
export type { Step } from "./prediction/step.js";
export { type DisconnectCode, DisconnectReason, type Redirect } from "./reason.js";
export type { Entity, Pose } from "./replication/entity.js";
export type { Poses } from "./replication/poses.js";
export { defineComponent, definePrefab } from "./replication/schema.js";
export type { ComponentOptions, ComponentType, Prefab, PrefabOptions, Strategy } from "./replication/schema.js";
export type { DisplayStats, World, WorldEvents } from "./replication/world.js";
export type { FieldOptions, Format, Quaternion, ValueOf, Vector3 } from "./wire/description.js";
export * as wire from "./wire/index.js";

// The Rust core, and the shapes of the objects that it returns.

import initialise, { type InitInput } from "../wasm/netcore.js";
import type { DisconnectCode } from "./reason.js";

export { Codec, Definitions, roll, Session, StepCall, walk } from "../wasm/netcore.js";

/** From src/events.rs. */
export type ServiceEvent =
  | { kind: "connected"; id: bigint }
  | { kind: "ended"; code: DisconnectCode; text: string; message: string }
  | { kind: "suspended" | "resumed" | "stopped" }
  | { kind: "message"; key: number; bytes: Uint8Array; tick: number };

/** From src/events.rs. */
export type DisplayEvent =
  | { kind: "room"; room: number }
  | { kind: "complete" }
  | { kind: "spawn"; id: bigint; index: number | undefined; prefab: number; placement: bigint | undefined }
  | {
      kind: "despawn" | "add" | "change" | "remove" | "owner" | "parent" | "refusal";
      id: bigint;
      key: number | undefined;
    }
  | { kind: "event"; id: bigint; key: number; bytes: Uint8Array };

/** From src/events.rs. */
export interface PredictionEvent {
  kind: "control" | "start" | "stop" | "confirm" | "correction" | "divergence";
  id: bigint | undefined;
  detail: unknown;
}

let loading: Promise<void> | undefined;
let isLoaded = false;

/**
 * Loads the WebAssembly, once. `createClient` does so too, from beside this module.
 *
 * Call it first to load from elsewhere, or to use `wire.encode` and `wire.decode` without a client.
 */
export function load(source?: RequestInfo | URL | Response | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= initialise(source === undefined ? undefined : { module_or_path: source satisfies InitInput }).then(
    () => {
      isLoaded = true;
    },
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}

export function requireLoaded(): void {
  if (!isLoaded) throw new Error("netcore is not loaded yet: await load() or createClient() first");
}

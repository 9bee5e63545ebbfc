import type { ValueOf } from "../wire/description.js";
import type { PedestrianRagdoll } from "./payloads.js";

/** A player, and the seat that it takes or leaves. */
export interface Seating {
  player: number;
  vehicle: number;
  seat: number;
}

/** Why the server would not let this client's player in or out. */
export interface Refusal {
  vehicle: number;
  /** One of `RefusalReason`, or from 128 on the game's own. */
  reason: number;
}

/**
 * What a city's display passes, with the argument of each listener. A bare number is an id.
 *
 * Whatever comes into sight spawns, and whatever leaves it despawns.
 */
export interface CityEvents {
  /** The client has all that there was in sight when it joined. */
  complete: undefined;
  "vehicle-spawn": { id: number; model: number };
  "vehicle-despawn": number;
  "horn-start": number;
  "horn-stop": number;
  "pedestrian-spawn": { id: number; skin: number };
  "pedestrian-despawn": number;
  /** It is doing something else, or something else is in charge of its animation. */
  "pedestrian-change": number;
  /** A pedestrian is knocked down. Each impulse comes once. */
  ragdoll: ValueOf<typeof PedestrianRagdoll>;
  "stand-up": number;
  /** A light is new to this client, or shows something else. */
  light: { id: number; state: number };
  "light-remove": number;
  "player-spawn": number;
  /** That player is this client's own. */
  "local-player-spawn": number;
  "player-despawn": number;
  enter: Seating;
  exit: Seating;
  /** This client's player may not get in. */
  "enter-refusal": Refusal;
  "exit-refusal": Refusal;
}

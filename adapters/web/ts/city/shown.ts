// What a city gives to draw. Positions are in metres, with x east, y up and z north, and yaw is
// clockwise from north.

import type { Pose } from "../replication/entity.js";
import type { Quaternion, Vector3 } from "../wire/description.js";

/** Many of one kind, in rising order of id, in columns that the next call overwrites. */
interface Crowd {
  readonly count: number;
  readonly ids: Uint32Array;
  /** x, y and z for each. */
  readonly positions: Float32Array;
  readonly yawsDegrees: Float32Array;
}

/** The vehicles in sight. Each column holds what `Vehicle` says of one. */
export interface Vehicles extends Crowd {
  readonly models: Uint32Array;
  readonly flags: Uint32Array;
  readonly velocities: Float32Array;
  readonly throttles: Float32Array;
  readonly steerings: Float32Array;
}

/** The pedestrians in sight. */
export interface Pedestrians extends Crowd {
  readonly skins: Uint32Array;
  /** 1 for one that has fallen, and 0 for the rest. */
  readonly areDown: Uint32Array;
}

interface Figure {
  id: number;
  /** Its key in `world.entities`, for the game's own components. */
  entityId: bigint;
  pose: Pose;
}

/** It is predicted if this client drives it, and interpolated if not. */
export interface Vehicle extends Figure {
  model: number;
  /** In metres a second. */
  velocity: Vector3;
  /** Forwards if positive. A player's runs from -127 to 127. */
  throttle: number;
  /** To the right if positive. A player's runs from -127 to 127. */
  steering: number;
  handbrake: boolean;
  /** The bits of `VehicleStateFlags`. */
  flags: number;
  /** The id of the player who drives it. */
  driver: number | undefined;
}

/** The game defines what its numbers mean. */
export interface Pedestrian extends Figure {
  skin: number;
  animationSpeed: number;
  action: number;
  actionFlags: number;
  movement: number;
  animation: number;
  customAnimation: boolean;
  customAnimatorState: boolean;
  /** Set while it is down. */
  fall: { rotation: Quaternion; damageType: number } | undefined;
}

/** Its pose is where it stands, or where its vehicle is. */
export interface Player extends Figure {
  clientId: bigint;
  /** The vehicle that it sits in, unless it is on foot. */
  vehicle: number | undefined;
  /** The driver's is 0. */
  seat: number | undefined;
}

/** What to do about a body under the page's own physics: move it at these rates too, or put it here. */
export type Correction =
  { kind: "soft"; velocity: Vector3; yawDegreesPerSecond: number } | { kind: "teleport"; pose: Pose };

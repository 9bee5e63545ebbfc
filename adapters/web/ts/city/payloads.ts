// The messages of protocol/payloads.md. Positions are in metres, with x east, y up and z north.

import { defineLibraryMessage, type Delivery, type MessageType } from "../messages.js";
import type { Format } from "../wire/description.js";
import { array, bool, f32, flags, half3, i8, newtype, records, rotation, struct } from "../wire/index.js";
import { tick, u16, u32, u8, yaw } from "../wire/index.js";

const CITY_LANE = 16;

function toClient<T>(id: number, name: string, format: Format<T>, delivery?: Delivery): MessageType<T, "to-client"> {
  return defineLibraryMessage({ id, name, format, delivery, lane: CITY_LANE, direction: "to-client" });
}

function toServer<T>(id: number, name: string, format: Format<T>, delivery?: Delivery): MessageType<T, "to-server"> {
  return defineLibraryMessage({ id, name, format, delivery, lane: CITY_LANE, direction: "to-server" });
}

/** The bits of a vehicle's `flags`. */
export const VehicleStateFlags = { sound: 1, physics: 2, horn: 4, braking: 8 } as const;

/** The values of a refusal's `reason`. From 128 on they are the game's own. */
export const RefusalReason = {
  unspecified: 0,
  noSuchVehicle: 1,
  occupied: 2,
  tooFar: 3,
  locked: 4,
  alreadyInside: 5,
  notInside: 6,
  moving: 7,
} as const;

const id = newtype(u32);
const position = array(f32, 3);
const matrix = array(array(f32, 4), 4);
const vehicleSnapshot = struct({
  id,
  position,
  velocity: half3,
  yaw,
  throttle: i8,
  steering: i8,
  flags: newtype(flags(4)),
});
const pedestrianSpawn = struct({ id, skin: u16, animationSpeed: f32, position, rotation });
const pedestrianState = struct({ id, action: u8, actionFlags: u8, movement: u8, animation: u8 });
const light = struct({ id, state: u8 });
const occupancy = struct({ vehicle: id, player: id });
const refusal = struct({ vehicle: id, player: id, reason: newtype(u8) });

export const TrafficBatch = toClient(
  8,
  "TrafficBatch",
  struct({ tick, vehicles: records(vehicleSnapshot) }),
  "unreliable",
);
export const VehicleSpawn = toClient(9, "VehicleSpawn", struct({ id, model: u16, position, rotation }));
export const VehicleDespawn = toClient(10, "VehicleDespawn", struct({ id }));
export const VehicleInput = toServer(11, "VehicleInput", struct({ steering: i8, throttle: i8, handbrake: bool }));
export const PedestrianSpawn = toClient(12, "PedestrianSpawn", pedestrianSpawn);
export const PedestrianDespawn = toClient(13, "PedestrianDespawn", struct({ id }));
export const PedestrianTransformBatch = toClient(
  14,
  "PedestrianTransformBatch",
  struct({ tick, transforms: records(struct({ id, position, rotation })) }),
  "unreliable",
);
export const PedestrianState = toClient(15, "PedestrianState", pedestrianState);
export const PedestrianCustomAnim = toClient(
  16,
  "PedestrianCustomAnim",
  struct({ id, customAnimation: bool, customAnimatorState: bool }),
);
export const PedestrianRagdoll = toClient(
  17,
  "PedestrianRagdoll",
  struct({ id, position, rotation, forceDirection: position, forceMultiplier: f32, damageType: u8 }),
);
export const PedestrianInitialStateRequest = toServer(18, "PedestrianInitialStateRequest", struct({}));
export const PedestrianInitialStateSnapshot = toClient(
  19,
  "PedestrianInitialStateSnapshot",
  struct({ first: bool, last: bool, pedestrians: records(struct({ spawn: pedestrianSpawn, state: pedestrianState })) }),
);
export const TrafficLightSnapshot = toClient(20, "TrafficLightSnapshot", light);
export const TrafficLightBatch = toClient(21, "TrafficLightBatch", struct({ lights: records(light) }));
export const PlayerReady = toServer(22, "PlayerReady", struct({}));
export const CullPoint = toServer(23, "CullPoint", struct({ position, view: matrix, projection: matrix }), "sequenced");
export const VehicleEnterRequest = toServer(24, "VehicleEnterRequest", occupancy);
export const VehicleEntered = toClient(25, "VehicleEntered", occupancy);
export const VehicleEnterRefused = toClient(26, "VehicleEnterRefused", refusal);
export const VehicleExitRequest = toServer(27, "VehicleExitRequest", occupancy);
export const VehicleExited = toClient(28, "VehicleExited", occupancy);
export const VehicleExitRefused = toClient(29, "VehicleExitRefused", refusal);
export const VehicleSeatRequest = toServer(
  30,
  "VehicleSeatRequest",
  struct({ vehicle: id, player: id, seat: newtype(u8) }),
);

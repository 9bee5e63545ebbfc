// What the page must agree on with the `city` program.

import { type ClientOptions, defineMessage, wire } from "@netcore/web";
import * as city from "@netcore/web/city";

/** From show.rs. The page has no use for it. */
const Show = defineMessage({
  id: 1,
  name: "Show",
  direction: "to-client",
  format: wire.struct({
    mode: wire.enumeration("Replicate", "Broadcast"),
    firstTick: wire.tick,
    tickCount: wire.option(wire.u32),
    lightCount: wire.u32,
  }),
});

/** How many metres the page wants to see. */
export const ChangeView = defineMessage({
  id: 2,
  name: "ChangeView",
  direction: "to-server",
  format: wire.newtype(wire.bounded(wire.f32, 0, 100_000)),
});

/** The program installs its broadcast mode too, even while that does not play. */
const BROADCASTS = [
  ...[city.VehicleSpawn, city.VehicleDespawn, city.TrafficBatch, city.TrafficLightSnapshot, city.TrafficLightBatch],
  ...[city.PedestrianSpawn, city.PedestrianDespawn, city.PedestrianTransformBatch, city.PedestrianState],
  ...[city.PedestrianCustomAnim, city.PedestrianInitialStateRequest, city.PedestrianInitialStateSnapshot],
];

/** As `ground_height_m` in the simulation's map.rs. */
function groundHeight(east: number, north: number): number {
  const wave = (phase: number): number => {
    const ramp = Math.abs(2 * (Math.abs(phase) % 1) - 1);
    return ramp * ramp * (3 - 2 * ramp);
  };
  return 7 * (wave(east / 830) + wave(north / 1130));
}

const STEP_DOWN_METRES = 0.05;

/** As `Streets` in the program's streets.rs. */
const streets: city.CityPhysics = {
  slide([x, y, z], [east, up, north]) {
    const ground = groundHeight(x + east, z + north);
    const isGrounded = y + up - (up <= 0 ? STEP_DOWN_METRES : 0) <= ground;
    return { position: [x + east, isGrounded ? ground : y + up, z + north], isGrounded };
  },
  drive(chassis, input, seconds) {
    city.roll(chassis, input, seconds);
    chassis.position[1] = groundHeight(chassis.position[0], chassis.position[2]);
  },
};

export const game: ClientOptions = { messages: [Show, ChangeView, ...BROADCASTS], city: streets, displayBufferMs: 160 };

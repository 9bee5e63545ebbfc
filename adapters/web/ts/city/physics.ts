import { requireLoaded, roll as rollInCore } from "../core.js";
import { type Gait, onFloor, type Slide } from "../prediction/character.js";
import type { Prediction } from "../prediction/prediction.js";
import type { Answer, Moment } from "../prediction/step.js";
import type { ValueOf, Vector3 } from "../wire/description.js";
import type { VehicleInput } from "./payloads.js";

/** The state of a vehicle that a player drives. */
export interface Chassis {
  readonly vehicle: number;
  readonly model: number;
  position: Vector3;
  /** In metres a second. */
  velocity: Vector3;
  /** Clockwise from north. */
  yawDegrees: number;
  yawDegreesPerSecond: number;
}

/** Drives a chassis for one step. Throttle and steering run from -127 to 127. */
export type Drive = (chassis: Chassis, input: ValueOf<typeof VehicleInput>, seconds: number) => void;

/**
 * How players move. It must give the answers of the server's `Physics`, or players are corrected.
 *
 * The defaults are for a flat, empty world. These functions run inside the client, and cannot call it.
 */
export interface CityPhysics {
  readonly gait?: Gait;
  readonly slide?: Slide;
  readonly drive?: Drive;
}

/** Drives as the library's simple car on level ground, with the code that the server runs. */
export const roll: Drive = (chassis, input, seconds) => {
  requireLoaded();
  Object.assign(chassis, rollInCore(chassis, input, seconds), { vehicle: chassis.vehicle, model: chassis.model });
};

/** What src/city/physics.rs calls. An exception must not unwind through the core. @internal */
export function hooksOf({ gait = {}, slide = onFloor(0), drive = roll }: CityPhysics, prediction: Prediction): object {
  // Later, since a handler of errors may call the client.
  const report = (error: unknown): void => {
    queueMicrotask(() => {
      reportError(error);
    });
  };
  return {
    gait,
    report,
    slide(from: Vector3, motion: Vector3): ReturnType<Slide> {
      try {
        const { position, isGrounded } = slide(from, motion);
        return { position: [...position], isGrounded };
      } catch (error) {
        report(error);
        return { position: from, isGrounded: true };
      }
    },
    drive(chassis: Chassis, input: ValueOf<typeof VehicleInput>, seconds: number): Chassis {
      try {
        drive(chassis, input, seconds);
      } catch (error) {
        report(error);
      }
      return chassis;
    },
    step(moment: Moment, answer: Answer): void {
      try {
        prediction.step(moment, answer);
      } catch (error) {
        report(error);
      }
    },
  };
}

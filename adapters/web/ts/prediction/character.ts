// The library's walking character. The axes are x east, y up and z north, and yaw is clockwise from north.

import { requireLoaded, walk as walkInCore } from "../core.js";
import { defineLibraryComponent } from "../replication/schema.js";
import type { ValueOf, Vector3 } from "../wire/description.js";
import { angle16, array, bool, f32, field, quantized, struct } from "../wire/formats.js";

/** Where a character's feet are, in metres, and how it moves. Others get only its pose. */
export const Character = defineLibraryComponent({
  id: 2,
  name: "Character",
  strategy: "predicted",
  format: struct({
    position: field(array(quantized(f32, -131_072, 131_071, 1 / 1024), 3), {
      tolerance: 0.002,
      audience: "predictors",
    }),
    velocity: field(array(quantized(f32, -128, 127, 1 / 256), 3), { tolerance: 0.005, audience: "predictors" }),
    yaw: field(angle16, { tolerance: 0.02, audience: "predictors" }),
    viewPitch: angle16,
    isGrounded: bool,
  }),
});
export type Character = ValueOf<typeof Character>;

const axis = quantized(f32, -1, 1, 1 / 15);

/** A player's controls on foot. `right` and `forward` are from -1 to 1, relative to the camera. */
export const WalkInput = defineLibraryComponent({
  id: 3,
  name: "WalkInput",
  strategy: "input",
  format: struct({
    right: axis,
    forward: axis,
    cameraYaw: angle16,
    cameraPitch: angle16,
    jump: field(bool, { press: true }),
  }),
});
export type WalkInput = ValueOf<typeof WalkInput>;

/** The server's `Gait`. What is not named has the same default as there. */
export interface Gait {
  readonly speedMetresPerSecond?: number;
  readonly accelerationMetresPerSecondSquared?: number;
  readonly airAccelerationMetresPerSecondSquared?: number;
  readonly facesCamera?: boolean;
  readonly turnDegreesPerSecond?: number;
  readonly jumpSpeedMetresPerSecond?: number;
  readonly gravityMetresPerSecondSquared?: number;
}

/** The game's collision query: it moves the feet as far as walls and ground allow. */
export type Slide = (from: Vector3, motion: Vector3) => { position: Vector3; isGrounded: boolean };

/** The query of a world that is only a level floor. */
export function onFloor(heightMetres: number): Slide {
  return ([x, y, z], [east, up, north]) => ({
    position: [x + east, Math.max(y + up, heightMetres), z + north],
    isGrounded: Math.fround(y + up) <= heightMetres,
  });
}

/** Walks a character for one step, with the code that the server runs. */
export function walk(
  character: Character,
  input: WalkInput | undefined,
  gait: Gait,
  seconds: number,
  slide: Slide,
): void {
  requireLoaded();
  Object.assign(character, walkInCore(character, input, gait, seconds, { slide }));
}

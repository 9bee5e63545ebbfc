import { type Pedestrians, type Vehicles, VehicleStateFlags } from "@netcore/web/city";
import type { Camera } from "../camera.js";
import type { Pen } from "../dom.js";
import { AMBER, CAR_PAINTS, CLOTHES, pick } from "./palette.js";
import { disc, dots, eachOf, face, fill, glow, ring, within } from "./shapes.js";

/** Below this zoom a car is a dot, and below twice this a pedestrian is. */
const SHAPE_PIXELS_PER_METRE = 1.2;

function outline(draw: (path: Path2D) => void): Path2D {
  const path = new Path2D();
  draw(path);
  return path;
}

const BODY = outline((path) => {
  path.roundRect(-1, -2.25, 2, 4.5, 0.62);
});
const GLASS = outline((path) => {
  path.roundRect(-0.84, -1.6, 1.68, 2.75, 0.42);
});
const ROOF = outline((path) => {
  path.roundRect(-0.72, -1.1, 1.44, 1.55, 0.2);
});
const SHOULDERS = outline((path) => {
  path.ellipse(0, 0, 0.56, 0.34, 0, 0, 2 * Math.PI);
});
const HEAD = outline((path) => {
  disc(path, 0, 0.06, 0.24);
});

export function drawVehicles(pen: Pen, camera: Camera, vehicles: Vehicles, nowMs: number): void {
  const sees = camera.sight(18);
  if (camera.pixelsPerMetre < SHAPE_PIXELS_PER_METRE) {
    dots(pen, vehicles, sees, Math.max(2.4 / camera.pixelsPerMetre, 3), AMBER);
    return;
  }
  const has = (row: number, flag: number): boolean => ((vehicles.flags[row] ?? 0) & flag) !== 0;
  const eachCar = (draw: (row: number) => void): void => {
    eachOf(vehicles, sees, (east, north, yawDegrees, row) => {
      within(pen, () => {
        face(pen, east, north, yawDegrees);
        draw(row);
      });
    });
  };
  eachCar((row) => {
    pen.globalCompositeOperation = "lighter";
    pen.globalAlpha = 0.42;
    glow(pen, "#fff1c9", 0, 7.5, 3, 7);
    pen.globalAlpha = has(row, VehicleStateFlags.braking) ? 0.9 : 0.35;
    glow(pen, "#ff2d3f", 0, -2.5, 2.4, 1.9);
  });
  eachCar((row) => {
    const paint = pick(CAR_PAINTS, vehicles.models[row] ?? 0);
    fill(pen, paint, BODY);
    fill(pen, "#101828", GLASS);
    fill(pen, paint, ROOF);
    for (const side of [-0.85, 0.35]) {
      pen.fillStyle = "#fffbe8";
      pen.fillRect(side, 2, 0.5, 0.25);
      pen.fillStyle = has(row, VehicleStateFlags.braking) ? "#ff5560" : "#a31d2b";
      pen.fillRect(side, -2.25, 0.5, 0.25);
    }
    if (!has(row, VehicleStateFlags.horn)) return;
    for (const phase of [0, 0.5]) {
      const spread = (nowMs / 500 + phase) % 1;
      pen.globalAlpha = 1 - spread;
      ring(pen, [0, 1], 3 + 9 * spread, AMBER, 0.25);
    }
  });
}

export function drawPedestrians(pen: Pen, camera: Camera, pedestrians: Pedestrians): void {
  const sees = camera.sight(2);
  if (camera.pixelsPerMetre < 2 * SHAPE_PIXELS_PER_METRE) {
    dots(pen, pedestrians, sees, Math.max(1.3 / camera.pixelsPerMetre, 1.1), "#93c5fd");
    return;
  }
  eachOf(pedestrians, sees, (east, north, yawDegrees, row) => {
    within(pen, () => {
      face(pen, east, north, yawDegrees);
      drawPerson(pen, pick(CLOTHES, pedestrians.skins[row] ?? 0), pedestrians.areDown[row] === 1);
    });
  });
}

export function drawPerson(pen: Pen, clothes: string, isDown = false): void {
  if (isDown) {
    pen.fillStyle = clothes;
    pen.fillRect(-0.32, -1.6, 0.64, 1.4);
    ring(pen, [0, -0.6], 1.7, "#ff4d5eaa", 0.14);
  } else {
    fill(pen, clothes, SHOULDERS);
  }
  fill(pen, "#7a5a48", HEAD);
}

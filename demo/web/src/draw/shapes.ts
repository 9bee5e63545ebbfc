import type { Pose } from "@netcore/web";
import type { Pedestrians, Player, Vehicle, Vehicles } from "@netcore/web/city";
import type { Point } from "../camera.js";
import type { Pen } from "../dom.js";

/** All that one frame shows. */
export interface Moment {
  readonly nowMs: number;
  readonly player: Player | undefined;
  readonly players: readonly Player[];
  readonly vehicles: Vehicles;
  readonly pedestrians: Pedestrians;
  readonly lights: ReadonlyMap<number, number>;
  readonly target: Vehicle | undefined;
  readonly radiusMetres: number;
}

export function groundPoint({ position: [east, , north] }: Pose): Point {
  return [east, north];
}

/** Has the pen draw with x to the right of something, and y ahead of it. */
export function face(pen: Pen, east: number, north: number, yawDegrees: number): void {
  pen.translate(east, north);
  pen.rotate((-yawDegrees * Math.PI) / 180);
}

/** Runs `draw`, and puts the pen back as it was. */
export function within(pen: Pen, draw: () => void): void {
  pen.save();
  draw();
  pen.restore();
}

export function disc(path: CanvasPath, x: number, y: number, radius: number): void {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
}

export function fill(pen: Pen, colour: string, path: Path2D): void {
  pen.fillStyle = colour;
  pen.fill(path);
}

export function ring(pen: Pen, [x, y]: Point, radius: number, colour: string, width: number): void {
  pen.beginPath();
  disc(pen, x, y, radius);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Calls `visit` for each of a crowd that `sees` allows. */
export function eachOf(
  { count, positions, yawsDegrees }: Vehicles | Pedestrians,
  sees: (east: number, north: number) => boolean,
  visit: (east: number, north: number, yawDegrees: number, row: number) => void,
): void {
  for (let row = 0; row < count; row++) {
    const east = positions[3 * row] ?? 0;
    const north = positions[3 * row + 2] ?? 0;
    if (sees(east, north)) visit(east, north, yawsDegrees[row] ?? 0, row);
  }
}

/** A square for each of a crowd, for when they are too small for more. */
export function dots(
  pen: Pen,
  crowd: Vehicles | Pedestrians,
  sees: (east: number, north: number) => boolean,
  size: number,
  colour: string,
): void {
  pen.fillStyle = colour;
  eachOf(crowd, sees, (east, north) => {
    pen.fillRect(east - size / 2, north - size / 2, size, size);
  });
}

const glows = new Map<string, OffscreenCanvas>();

/** A soft pool of light. Each colour is drawn once, and then copied. */
export function glow(pen: Pen, colour: string, x: number, y: number, radiusX: number, radiusY = radiusX): void {
  let sprite = glows.get(colour);
  if (!sprite) {
    glows.set(colour, (sprite = new OffscreenCanvas(64, 64)));
    const brush = sprite.getContext("2d");
    if (!brush) return;
    const light = brush.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (const [at, opacity] of [
      [0, "ff"],
      [0.25, "9a"],
      [0.6, "2c"],
      [1, "00"],
    ] as const)
      light.addColorStop(at, colour + opacity);
    brush.fillStyle = light;
    brush.fillRect(0, 0, 64, 64);
  }
  pen.drawImage(sprite, x - radiusX, y - radiusY, 2 * radiusX, 2 * radiusY);
}

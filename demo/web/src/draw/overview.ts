import type { Camera } from "../camera.js";
import type { CityDescription } from "../description.js";
import { freshPen } from "../dom.js";
import { ACCENT, AMBER, BOT } from "./palette.js";
import { drawInterest } from "./scene.js";
import { disc, dots, groundPoint, type Moment } from "./shapes.js";

const REDRAW_MS = 100;

/** A small map of every entity that the client has. A click on it moves the camera. */
export class Overview {
  readonly #canvas: HTMLCanvasElement;
  readonly #camera: Camera;
  readonly #widthMetres: number;
  #drawnAtMs = -Infinity;

  constructor(canvas: HTMLCanvasElement, camera: Camera, { stopLines }: CityDescription) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#widthMetres =
      2.12 * stopLines.reduce((most, [east, north]) => Math.max(most, Math.abs(east), Math.abs(north)), 0);
    canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
      camera.lookAt([
        (offsetX / canvas.clientWidth - 0.5) * this.#widthMetres,
        (0.5 - offsetY / canvas.clientHeight) * this.#widthMetres,
      ]);
    });
  }

  draw(moment: Moment): void {
    const width = this.#canvas.clientWidth;
    if (width === 0 || moment.nowMs - this.#drawnAtMs < REDRAW_MS) return;
    this.#drawnAtMs = moment.nowMs;
    const [pen, pixel] = [freshPen(this.#canvas), this.#widthMetres / width];
    pen.translate(width / 2, width / 2);
    pen.scale(1 / pixel, -1 / pixel);

    dots(pen, moment.pedestrians, () => true, 0.9 * pixel, "#7fa8e0aa");
    dots(pen, moment.vehicles, () => true, 1.3 * pixel, AMBER);
    drawInterest(pen, moment, pixel);
    const [wide, high] = this.#camera.reach;
    Object.assign(pen, { strokeStyle: "#ffffff", lineWidth: pixel });
    pen.strokeRect(this.#camera.east - wide, this.#camera.north - high, 2 * wide, 2 * high);
    for (const { id, pose } of moment.players) {
      pen.beginPath();
      disc(pen, ...groundPoint(pose), 2.5 * pixel);
      pen.fillStyle = id === moment.player?.id ? ACCENT : BOT;
      pen.fill();
    }
  }
}

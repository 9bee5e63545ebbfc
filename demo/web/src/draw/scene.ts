import type { Camera } from "../camera.js";
import type { CityDescription } from "../description.js";
import { freshPen, type Pen } from "../dom.js";
import { drawPedestrians, drawPerson, drawVehicles } from "./crowd.js";
import { ACCENT, AMBER, BOT, NIGHT, pick, SIGNALS } from "./palette.js";
import { Scenery } from "./scenery.js";
import { disc, face, glow, groundPoint, type Moment, ring, within } from "./shapes.js";

/** From the middle of a waiting car to the line in front of it. */
const BONNET_METRES = 2.7;

/** Draws the city as the camera sees it. */
export class Scene {
  readonly #canvas: HTMLCanvasElement;
  readonly #camera: Camera;
  readonly #scenery: Scenery;
  readonly #stopLines: CityDescription["stopLines"];

  constructor(canvas: HTMLCanvasElement, camera: Camera, description: CityDescription) {
    this.#canvas = canvas;
    this.#camera = camera;
    this.#scenery = new Scenery(camera, description);
    this.#stopLines = description.stopLines;
  }

  draw(moment: Moment): void {
    const pen = freshPen(this.#canvas);
    this.#camera.aim(pen);
    this.#scenery.drawGround(pen);
    this.#drawLights(pen, moment.lights);
    drawPedestrians(pen, this.#camera, moment.pedestrians);
    drawVehicles(pen, this.#camera, moment.vehicles, moment.nowMs);
    this.#scenery.drawTall(pen);
    drawInterest(pen, moment, 1 / this.#camera.pixelsPerMetre);
    this.#drawPlayers(pen, moment);
  }

  #drawLights(pen: Pen, lights: Moment["lights"]): void {
    const sees = this.#camera.sight(10);
    const size = Math.max(1, 0.8 / this.#camera.pixelsPerMetre);
    this.#stopLines.forEach(([east, north, yawDegrees], id) => {
      const state = lights.get(id);
      if (state === undefined || !sees(east, north)) return;
      within(pen, () => {
        face(pen, east, north, yawDegrees);
        pen.fillStyle = pick(SIGNALS, state);
        pen.fillRect(-1.6 * size, BONNET_METRES, 4.2 * size, 0.45 * size);
        pen.globalCompositeOperation = "lighter";
        pen.globalAlpha = 0.5;
        glow(pen, pick(SIGNALS, state), 0.5, BONNET_METRES, 5.5 * size, 3.6 * size);
      });
    });
  }

  /** They are drawn over everything, since nothing stops them from going through a building. */
  #drawPlayers(pen: Pen, { players, player: own, target }: Moment): void {
    const pixel = 1 / this.#camera.pixelsPerMetre;
    if (target) ring(pen, groundPoint(target.pose), 3.4, AMBER, 1.5 * pixel);
    for (const { id, pose, vehicle } of players) {
      const [colour, name] = id === own?.id ? [ACCENT, "you"] : [BOT, `player ${String(id)}`];
      const radius = Math.max(vehicle === undefined ? 1.7 : 3.4, 7 * pixel);
      within(pen, () => {
        pen.translate(...groundPoint(pose));
        ring(pen, [0, 0], radius, colour, 2 * pixel);
        within(pen, () => {
          face(pen, 0, 0, pose.yawDegrees);
          pen.scale(1.4, 1.4);
          if (vehicle === undefined) drawPerson(pen, colour);
        });
        pen.translate(0, radius);
        pen.scale(pixel, -pixel);
        drawTag(pen, name, colour);
      });
    }
  }
}

function drawTag(pen: Pen, name: string, colour: string): void {
  Object.assign(pen, { font: "600 11px Inter, system-ui, sans-serif", textAlign: "center", fillStyle: colour });
  const width = pen.measureText(name).width + 14;
  pen.beginPath();
  pen.roundRect(-width / 2, -23, width, 17, 9);
  pen.fill();
  pen.fillStyle = NIGHT;
  pen.fillText(name, 0, -11);
}

/** Dims what the server does not send. */
export function drawInterest(pen: Pen, { player, radiusMetres }: Moment, metresPerPixel: number): void {
  if (!player || radiusMetres === Infinity) return;
  within(pen, () => {
    const [east, north] = groundPoint(player.pose);
    pen.beginPath();
    pen.rect(east - 2e4, north - 2e4, 4e4, 4e4);
    disc(pen, east, north, radiusMetres);
    pen.fillStyle = `${NIGHT}99`;
    pen.fill("evenodd");
    pen.setLineDash([6 * metresPerPixel, 5 * metresPerPixel]);
    ring(pen, [east, north], radiusMetres, ACCENT, 1.5 * metresPerPixel);
  });
}

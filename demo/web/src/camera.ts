import type { Pen } from "./dom.js";

/** Metres east and north. */
export type Point = readonly [number, number];

const ZOOM_LIMITS = [0.1, 40] as const;
/** The time in which two thirds of a move is made. */
const GLIDE_SECONDS = 0.15;

/** Looks straight down, with north up. Dragging pans it, and the wheel zooms. */
export class Camera {
  east = 0;
  north = 0;
  pixelsPerMetre = 0.5;
  isFollowing = true;
  readonly #canvas: HTMLCanvasElement;
  #wantedZoom = 6;
  /** The pixel, from the middle, that stays put during a zoom. */
  #pivot: Point = [0, 0];

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    canvas.addEventListener("pointerdown", ({ pointerId }) => {
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons)
        this.lookAt([this.east - movementX / this.pixelsPerMetre, this.north + movementY / this.pixelsPerMetre]);
    });
    const zoom = (event: WheelEvent): void => {
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
      this.#wantedZoom = Math.min(Math.max(this.#wantedZoom * 2 ** (-pixels / 400), ZOOM_LIMITS[0]), ZOOM_LIMITS[1]);
      this.#pivot = [event.offsetX - canvas.clientWidth / 2, canvas.clientHeight / 2 - event.offsetY];
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
  }

  /** Half of what it sees, in metres east and north. */
  get reach(): Point {
    return [this.#canvas.clientWidth / 2 / this.pixelsPerMetre, this.#canvas.clientHeight / 2 / this.pixelsPerMetre];
  }

  lookAt([east, north]: Point): void {
    [this.east, this.north, this.isFollowing] = [east, north, false];
  }

  glide(seconds: number, player: Point | undefined): void {
    const share = 1 - Math.exp(-seconds / GLIDE_SECONDS);
    const before = this.pixelsPerMetre;
    this.pixelsPerMetre *= (this.#wantedZoom / before) ** share;
    if (this.isFollowing && player) {
      this.east += (player[0] - this.east) * share;
      this.north += (player[1] - this.north) * share;
    } else {
      this.east += this.#pivot[0] * (1 / before - 1 / this.pixelsPerMetre);
      this.north += this.#pivot[1] * (1 / before - 1 / this.pixelsPerMetre);
    }
  }

  /** Has the pen draw in metres east and north. */
  aim(pen: Pen): void {
    pen.translate(this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2);
    pen.scale(this.pixelsPerMetre, -this.pixelsPerMetre);
    pen.translate(-this.east, -this.north);
  }

  /** A test for whether anything within `marginMetres` of a point is on screen now. */
  sight(marginMetres: number): (east: number, north: number) => boolean {
    const [wide, high] = this.reach;
    return (east, north) =>
      Math.abs(east - this.east) < wide + marginMetres && Math.abs(north - this.north) < high + marginMetres;
  }
}

import type { Camera, Point } from "../camera.js";
import type { CityDescription } from "../description.js";
import type { Pen } from "../dom.js";
import { type Area, type Block, type Building, FRONTAGE_METRES, inset, KERB_METRES, layOut, middle } from "./blocks.js";
import { ASPHALT, PAVEMENT, YARD } from "./palette.js";
import { disc, face, fill, glow, within } from "./shapes.js";

/** Below this zoom, markings, lamps and walls would be under a pixel. */
const DETAIL_PIXELS_PER_METRE = 1.6;
/** How far above the street the eye is, as a multiple of what it sees to one side. */
const EYE_HEIGHT = 4.2;
const FLOOR_METRES = 4;
const LAMP_LIGHT = "#ffc078";

/** Draws what never moves: the streets, and the blocks between them. */
export class Scenery {
  readonly #camera: Camera;
  readonly #angleDegrees: number;
  readonly #blocks: Block[];
  readonly #limits: Area;

  constructor(camera: Camera, description: CityDescription) {
    this.#camera = camera;
    this.#angleDegrees = description.angleDegrees;
    this.#blocks = layOut(description);
    const [across, along] = description.streets;
    const [x, y] = [Math.min(...across), Math.min(...along)];
    this.#limits = [x, y, Math.max(...across) - x, Math.max(...along) - y];
  }

  get #isDetailed(): boolean {
    return this.#camera.pixelsPerMetre > DETAIL_PIXELS_PER_METRE;
  }

  drawGround(pen: Pen): void {
    const blocks = this.#blocks.filter(({ area }) => this.#sees(area));
    within(pen, () => {
      face(pen, 0, 0, this.#angleDegrees);
      rounded(pen, PAVEMENT, inset(this.#limits, -FRONTAGE_METRES), 14);
      rounded(pen, ASPHALT, inset(this.#limits, -KERB_METRES), 10);
      for (const block of blocks) {
        rounded(pen, PAVEMENT, inset(block.area, KERB_METRES), 4.5);
        rounded(pen, YARD, inset(block.area, FRONTAGE_METRES), 1.5);
        for (const lawn of block.lawns) rounded(pen, "#14302c", lawn, 2);
        for (const pond of block.ponds) rounded(pen, "#16395a", pond, Math.min(pond[2], pond[3]) / 2);
        if (this.#isDetailed) drawMarkings(pen, block.area);
      }
      if (!this.#isDetailed) return;
      pen.globalCompositeOperation = "lighter";
      for (const [x, y] of blocks.flatMap(({ lamps }) => lamps)) {
        if (!this.#sees([x - 12, y - 12, 24, 24])) continue;
        pen.globalAlpha = 0.26;
        glow(pen, LAMP_LIGHT, x, y, 13);
        pen.globalAlpha = 1;
        glow(pen, LAMP_LIGHT, x, y, 0.9);
      }
    });
  }

  /** Whatever is tall leans away from the middle of the screen, as it does from the air. */
  drawTall(pen: Pen): void {
    const eye = this.#toPlan([this.#camera.east, this.#camera.north]);
    const eyeMetres = Math.max(Math.max(...this.#camera.reach) * EYE_HEIGHT, 320);
    const blocks = this.#blocks.filter(({ area }) => this.#sees(area));
    const remoteness = ({ area }: Building): number => Math.hypot(middle(area)[0] - eye[0], middle(area)[1] - eye[1]);
    const buildings = blocks.flatMap((block) => block.buildings).filter(({ area }) => this.#sees(area));
    within(pen, () => {
      face(pen, 0, 0, this.#angleDegrees);
      if (this.#isDetailed) {
        for (const block of blocks) drawTrees(pen, block);
        for (const building of buildings.sort((a, b) => remoteness(b) - remoteness(a)))
          drawBuilding(pen, building, eye, eyeMetres);
        return;
      }
      for (const building of buildings) {
        pen.fillStyle = roofColour(building, -3);
        pen.fillRect(...building.area);
      }
    });
  }

  #toPlan([east, north]: Point, turn = 1): Point {
    const radians = (turn * this.#angleDegrees * Math.PI) / 180;
    return [east * Math.cos(radians) - north * Math.sin(radians), east * Math.sin(radians) + north * Math.cos(radians)];
  }

  #sees(area: Area): boolean {
    return this.#camera.sight(Math.hypot(area[2], area[3]) / 2)(...this.#toPlan(middle(area), -1));
  }
}

function rounded(pen: Pen, colour: string, area: Area, radius: number): void {
  pen.beginPath();
  pen.roundRect(...area, radius);
  pen.fillStyle = colour;
  pen.fill();
}

/** The colours are opaque, so the two blocks along a street can both mark it. */
function drawMarkings(pen: Pen, [x, y, width, height]: Area): void {
  const [dashes, crossings] = [new Path2D(), new Path2D()];
  for (const [start, length, sides, isAcross] of [
    [x, width, [y, y + height], true],
    [y, height, [x, x + width], false],
  ] as const) {
    const mark = (path: Path2D, along: number, side: number, long: number, wide: number): void => {
      if (isAcross) path.rect(along, side - wide / 2, long, wide);
      else path.rect(side - wide / 2, along, wide, long);
    };
    for (const side of sides) {
      for (let along = start + 13; along < start + length - 16; along += 7) mark(dashes, along, side, 3, 0.2);
      for (const along of [start + 5.3, start + length - 7.9]) {
        for (let stripe = -3.6; stripe < 4; stripe += 1.2) mark(crossings, along, side + stripe, 2.6, 0.6);
      }
    }
  }
  fill(pen, "#56627c", dashes);
  fill(pen, "#5d6a85", crossings);
}

function drawTrees(pen: Pen, { trees }: Block): void {
  for (const [colour, size, shift] of [
    ["#0d2120", 1.1, -0.2],
    ["#1c4a3f", 1, 0],
    ["#266150", 0.58, 0.22],
  ] as const) {
    const crowns = new Path2D();
    for (const [x, y, radius] of trees) disc(crowns, x - radius * shift, y + radius * shift, radius * size);
    fill(pen, colour, crowns);
  }
}

function roofColour({ hue, heightMetres }: Building, lighter: number): string {
  return `hsl(${String(hue)} 26% ${(19 + heightMetres / 3.6 + lighter).toFixed()}%)`;
}

function drawBuilding(pen: Pen, building: Building, eye: Point, eyeMetres: number): void {
  const { area, heightMetres, fittings } = building;
  const raised = ([x, y]: Point, metres: number): Point => [
    x + ((x - eye[0]) * metres) / eyeMetres,
    y + ((y - eye[1]) * metres) / eyeMetres,
  ];
  const [x, y, width, height] = area;
  const walls = [
    [eye[1] < y, [x, y], [x + width, y], -11],
    [eye[1] > y + height, [x, y + height], [x + width, y + height], -7],
    [eye[0] < x, [x, y], [x, y + height], -8],
    [eye[0] > x + width, [x + width, y], [x + width, y + height], -12],
  ] as const;
  for (const [isInView, from, to, shade] of walls) {
    if (!isInView) continue;
    const wall = new Path2D();
    for (const corner of [from, to, raised(to, heightMetres), raised(from, heightMetres)]) wall.lineTo(...corner);
    fill(pen, roofColour(building, shade), wall);
    pen.beginPath();
    for (let metres = FLOOR_METRES * 0.7; metres < heightMetres - 1; metres += FLOOR_METRES) {
      pen.moveTo(...raised(from, metres));
      pen.lineTo(...raised(to, metres));
    }
    // Uneven dashes along each floor pass for windows, only some of which are lit.
    pen.setLineDash([0, 1.6, 1.1, 0.9, 1.1, 2 + (width % 5), 1.1, 0.9]);
    pen.strokeStyle = "#ffd79199";
    pen.lineWidth = Math.min(
      (1.6 * Math.abs(from[0] === to[0] ? from[0] - eye[0] : from[1] - eye[1])) / eyeMetres,
      0.6,
    );
    pen.stroke();
  }
  const onRoof = ([left, bottom, wide, high]: Area, lighter: number): void => {
    const growth = 1 + heightMetres / eyeMetres;
    pen.fillStyle = roofColour(building, lighter);
    pen.fillRect(...raised([left, bottom], heightMetres), wide * growth, high * growth);
  };
  onRoof(area, 5);
  onRoof(inset(area, 0.5), 0);
  for (const [left, bottom, wide, high] of fittings) {
    onRoof([left + 0.4, bottom - 0.4, wide, high], -5);
    onRoof([left, bottom, wide, high], 6);
  }
}

// What stands between the streets. It is scenery that the page makes up, and the server knows nothing of.

import type { Point } from "../camera.js";
import type { CityDescription } from "../description.js";

/** In metres along the plan's own axes. */
export type Area = readonly [x: number, y: number, width: number, height: number];

export interface Building {
  readonly area: Area;
  readonly heightMetres: number;
  readonly hue: number;
  /** The boxes on its roof. */
  readonly fittings: readonly Area[];
}

export interface Block {
  /** From the middle of each street round it. */
  readonly area: Area;
  readonly buildings: Building[];
  readonly lawns: Area[];
  readonly ponds: Area[];
  readonly trees: (readonly [x: number, y: number, radius: number])[];
  readonly lamps: Point[];
}

/** From the middle of a street to its kerb, and to the back of its pavement. */
export const KERB_METRES = 4.6;
export const FRONTAGE_METRES = 9;
const LAMP_SPACING_METRES = 32;
const PARK_SHARE = 0.1;
const GARDEN_SHARE = 0.2;
const HUES = [222, 216, 228, 208, 240, 200, 255];

type Random = (from?: number, to?: number) => number;

function seeded(state: number): Random {
  return (from = 0, to = 1) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return from + ((to - from) * state) / 2 ** 32;
  };
}

export function inset([x, y, width, height]: Area, metres: number): Area {
  return [x + metres, y + metres, width - 2 * metres, height - 2 * metres];
}

export function middle([x, y, width, height]: Area): Point {
  return [x + width / 2, y + height / 2];
}

/** Each stretch between two streets that cross one axis, as its start and its length. */
export function spans(streets: readonly number[]): Point[] {
  return streets.slice(1).map((end, index) => [streets[index] ?? end, end - (streets[index] ?? end)]);
}

export function layOut({ streets }: CityDescription): Block[] {
  const random = seeded(7);
  return spans(streets[0]).flatMap(([x, width]) =>
    spans(streets[1]).map(([y, height]) => {
      const area = [x, y, width, height] as const;
      const block: Block = { area, buildings: [], lawns: [], ponds: [], trees: [], lamps: lampsRound(area) };
      const land = inset(area, FRONTAGE_METRES + 0.6);
      if (random() < PARK_SHARE) plant(block, land, random, true);
      else divide(block, land, random);
      return block;
    }),
  );
}

function lampsRound(area: Area): Point[] {
  const [x, y, width, height] = inset(area, KERB_METRES + 0.4);
  const along = (length: number): number[] => {
    const count = Math.round(length / LAMP_SPACING_METRES);
    return Array.from({ length: count }, (_, index) => (length * (index + 0.25)) / count);
  };
  // The two sides of a street run opposite ways, so their lamps alternate.
  return [
    ...along(width).flatMap((step): Point[] => [
      [x + step, y],
      [x + width - step, y + height],
    ]),
    ...along(height).flatMap((step): Point[] => [
      [x + width, y + step],
      [x, y + height - step],
    ]),
  ];
}

/** Cuts land into lots, and builds or plants on each. */
function divide(block: Block, land: Area, random: Random): void {
  const [x, y, width, height] = land;
  if (Math.max(width, height) > random(26, 56)) {
    const share = random(0.36, 0.64);
    const halves: Area[] =
      width > height
        ? [
            [x, y, width * share, height],
            [x + width * share, y, width * (1 - share), height],
          ]
        : [
            [x, y, width, height * share],
            [x, y + height * share, width, height * (1 - share)],
          ];
    for (const half of halves) divide(block, half, random);
  } else if (random() < GARDEN_SHARE) {
    plant(block, inset(land, 1), random, false);
  } else {
    const fitting = (): Area => [
      x + width * random(0.2, 0.6),
      y + height * random(0.2, 0.6),
      random(1.5, width / 5),
      random(1.5, height / 5),
    ];
    block.buildings.push({
      area: inset(land, random(0.8, 1.8)),
      heightMetres: 8 + 34 * random() ** 3,
      hue: HUES[Math.floor(random(0, HUES.length))] ?? 0,
      fittings: Array.from({ length: random(1, 4) }, fitting),
    });
  }
}

function plant(block: Block, lawn: Area, random: Random, hasPond: boolean): void {
  block.lawns.push(lawn);
  const [x, y, width, height] = inset(lawn, 3);
  const [midX, midY] = middle(lawn);
  if (hasPond) block.ponds.push([midX - width / 4, midY - height / 6, width / 2, height / 3]);
  for (let left = (width * height) / (hasPond ? 130 : 55); left > 0; left--) {
    const [treeX, treeY] = [x + random(0, width), y + random(0, height)];
    const isInPond = hasPond && Math.hypot((treeX - midX) / width / 0.3, (treeY - midY) / height / 0.22) < 1;
    if (!isInPond) block.trees.push([treeX, treeY, random(1.8, 3.4)]);
  }
}

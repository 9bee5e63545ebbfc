// Runs in the page: the types of the `harbour` example, and a client that notes what happens to it.

import { type Client, type ConnectOptions, createClient, type Entity, type Step, type ValueOf } from "@netcore/web";
import { defineComponent, defineMessage, definePrefab, wire } from "@netcore/web";
import { Character, onFloor, walk, WalkInput } from "@netcore/web/character";

export * as netcore from "@netcore/web";
export { Character, WalkInput };

const { struct, newtype, option, array, list, field, u8 } = wire;

export const Letter = defineMessage({
  id: 1,
  name: "Letter",
  format: struct({
    audience: wire.variants({
      Everyone: struct({}),
      Crew: newtype(wire.bits(u8, 3)),
      One: struct({ client: wire.clientId }),
    }),
    text: wire.string(40),
    serialNumber: wire.varint(wire.i64),
    place: option(array(wire.quantized(wire.f32, -500, 500, 0.25), 2)),
    dice: list(wire.bounded(u8, 1, 6), 5),
    seal: wire.bytes(),
  }),
});
export const Remark = defineMessage({ id: 2, name: "Remark", format: newtype(wire.string()), direction: "to-client" });
export const Count = defineMessage({ id: 3, name: "Count", format: newtype(wire.u32), direction: "to-client" });
export const Pulse = defineMessage({ id: 4, name: "Pulse", format: struct({}), delivery: "unreliable" });
export const Cargo = defineMessage({
  id: 5,
  name: "Cargo",
  format: newtype(wire.bytes(1_000_000)),
  direction: "to-server",
});
export const KickMe = defineMessage({ id: 6, name: "KickMe", format: struct({}), direction: "to-server" });
export const Knock = defineMessage({ id: 7, name: "Knock", format: newtype(u8) });

export const Hull = defineComponent({ id: 1, name: "Hull", format: struct({ number: wire.u16 }) });
export const Sailor = defineComponent({
  id: 2,
  name: "Sailor",
  strategy: "interpolated",
  format: struct({
    health: wire.quantized(wire.f32, 0, 100, 0.5),
    rank: wire.enumeration("Mate", "Captain"),
    boat: option(wire.entityId),
    name: wire.string(24),
    goldCoins: field(wire.u64, { audience: "owner" }),
    route: field(list(wire.i16), { audience: "owner" }),
    gaze: wire.angle16,
  }),
});
export const Flag = defineComponent({
  id: 3,
  name: "Flag",
  strategy: "owner-authoritative",
  format: struct({ colour: array(u8, 3), tilt: wire.rotation, motto: wire.string() }),
});

const Footprint = defineComponent({
  id: 4,
  name: "Footprint",
  strategy: "predicted",
  format: struct({ ticksLeft: u8 }),
});
const footprintPrefab = definePrefab({ id: 5, name: "footprint" });

function simulate(step: Step): void {
  step.each(Footprint, (id, footprint) => {
    if (--footprint.ticksLeft === 0) step.despawn(id);
  });
  step.each(Character, (id, character) => {
    const input = step.input(id, WalkInput);
    if (input?.jump) {
      const footprint = step.spawn(footprintPrefab, id, 0);
      step.set(footprint, Footprint, { ticksLeft: 60 });
      step.setPose(footprint, character.position, character.yaw);
    }
    walk(character, input, {}, step.seconds, onFloor(0));
    step.setPose(id, character.position, character.yaw);
  });
}

export const game = {
  prediction: { step: simulate },
  messages: [Letter, Remark, Count, Pulse, Cargo, KickMe, Knock],
  components: [Hull, Sailor, Flag, Character, WalkInput, Footprint],
  prefabs: [
    definePrefab({ id: 1, name: "boat" }),
    definePrefab({ id: 2, name: "sailor", motion: "full", ownerMoves: true }),
    definePrefab({ id: 3, name: "flare", motion: "none" }),
    definePrefab({ id: 4, name: "walker" }),
    footprintPrefab,
  ],
};

export const letter: ValueOf<typeof Letter> = {
  audience: { type: "Crew", value: 5 },
  text: "Straße",
  serialNumber: -(2n ** 60n),
  place: [12.5, -80],
  dice: [1, 6],
  seal: Uint8Array.of(0, 255),
};

/** Waits for `find` to give something, however slow the machine. Its limit only names a wait that hangs. */
export async function until<T>(find: () => T | undefined | false): Promise<T> {
  for (const began = performance.now(); performance.now() - began < 600_000;) {
    const found = find();
    if (found !== undefined && found !== false) return found;
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  throw new Error(`never came true: ${String(find)}`);
}

export class Visitor {
  readonly events: string[] = [];
  readonly remarks: string[] = [];
  /** How many counts came in their turn, and how many did not. */
  readonly seen = { counts: 0, countsOutOfTurn: 0, pulses: 0, flares: 0, frames: 0 };

  constructor(readonly client: Client) {
    client.on("connect", () => {
      this.events.push("connect");
      this.seen.counts = 0;
    });
    for (const name of ["suspend", "resume", "reconnecting"] as const) client.on(name, () => this.events.push(name));
    client.on("disconnect", ({ code, text }) => this.events.push(`${code}: ${text}`));
    client.on(Remark, (text) => this.remarks.push(text));
    client.on(Count, (count) => this.seen[count === this.seen.counts ? "counts" : "countsOutOfTurn"]++);
    client.on(Pulse, () => this.seen.pulses++);
    client.world.on("spawn", ({ prefab }) => (this.seen.flares += Number(prefab.name === "flare")));
    const frame = (): void => {
      client.update();
      this.seen.frames++;
      requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }

  sailor(): Promise<Entity> {
    return until(() => [...this.client.world.entities.values()].find((entity) => entity.isLocalPlayer));
  }

  /** How many boats are within 25 cm of where the server had them at the time on display. */
  boatsOnCourse(): number {
    const { world } = this.client;
    const poses = world.poses();
    return poses.column(Hull, "number").filter((number, row) => {
      const angle = (number % 100) + (world.time ?? NaN) * 0.005;
      const [x = NaN, , z = NaN] = poses.positions.subarray(3 * row);
      return Math.hypot(x - number - 20 * Math.cos(angle), z - 20 * Math.sin(angle)) < 0.25;
    }).length;
  }

  /** Waits until the display is within a second of the server, with every boat in its place. */
  async catchUp(boats: number): Promise<void> {
    const { client } = this;
    const isCurrent = (): boolean => (client.serverTime ?? Infinity) - (client.world.time ?? 0) < 20;
    try {
      await until(() => client.world.isComplete && isCurrent() && this.boatsOnCourse() === boats);
    } catch {
      const { state, stats, serverTime, world } = client;
      const seen = { state, stats, serverTime, shown: world.time, display: world.stats, onCourse: this.boatsOnCourse() };
      throw new Error(`it never caught up: ${JSON.stringify([this.events, seen])}`);
    }
  }
}

export async function visit(options: ConnectOptions): Promise<Visitor> {
  const visitor = new Visitor(await createClient(game));
  await visitor.client.connect(options);
  return visitor;
}

/** The code and the message that `attempt` fails with. */
export async function failureOf(attempt: () => unknown): Promise<string> {
  try {
    await attempt();
    return "no failure";
  } catch (error) {
    const { code, name, message } = error as Error & { code?: string };
    return `${code ?? name}: ${message}`;
  }
}

import type { Client } from "@netcore/web";
import { type City, type Player, RefusalReason } from "@netcore/web/city";
import { notify } from "./dom.js";

/** A little under the server's reach, since a moving car is shown behind where it is. */
const DOOR_METRES = 4;
const LONGEST_WALK_METRES = 40;
/** In choosing a car, each metre a second of its speed counts as this much further away. */
const CHASE_SECONDS = 6;
const REFUSALS: Readonly<Record<number, string>> = {
  [RefusalReason.occupied]: "Someone is driving that one.",
  [RefusalReason.tooFar]: "It got away.",
  [RefusalReason.moving]: "Slow down first.",
};

/** Turns keys into the player's walking and driving. */
export class Controls {
  /** The car that the player is walking up to. */
  target: number | undefined;
  readonly #client: Client;
  readonly #held = new Set<string>();

  constructor(client: Client, follow: () => void) {
    this.#client = client;
    addEventListener("keydown", (event) => {
      const isForSlider = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isForSlider) return;
      this.#held.add(event.code);
      if (event.code === "KeyE") this.#useDoor();
      if (["KeyE", "KeyF"].includes(event.code) || this.#stick().some(Boolean)) follow();
      this.apply();
    });
    addEventListener("keyup", ({ code }) => {
      this.#held.delete(code);
      this.apply();
    });
    // A page that loses the focus never hears the keys go up.
    addEventListener("blur", () => {
      this.#held.clear();
      this.target = undefined;
      this.apply();
    });
    for (const refusal of ["enter-refusal", "exit-refusal"] as const) {
      client.city.on(refusal, ({ reason }) => {
        notify(REFUSALS[reason] ?? "That did not work.");
      });
    }
  }

  /** Hands the city the keys that are held. */
  apply(): void {
    const { city, state } = this.#client;
    const [right, forward] = this.#stick();
    const player = city.localPlayer;
    if (right || forward || state !== "connected") this.target = undefined;
    const bearing = player && this.#approach(player);
    city.setWalking(bearing === undefined ? { right, forward } : { forward: 1, cameraYaw: bearing });
    city.setDriving({
      throttle: forward,
      steering: right,
      handbrake: this.#held.has("Space"),
      horn: this.#held.has("KeyH"),
    });
  }

  #stick(): [right: number, forward: number] {
    const any = (...codes: string[]): number => Number(codes.some((code) => this.#held.has(code)));
    return [any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft"), any("KeyW", "ArrowUp") - any("KeyS", "ArrowDown")];
  }

  #useDoor(): void {
    const { city, state } = this.#client;
    const player = city.localPlayer;
    if (!player || state !== "connected") return;
    if (player.vehicle !== undefined) {
      city.requestExit();
      return;
    }
    this.target = handiestCar(city, player);
    if (this.target === undefined) notify("No car is near. Try one that waits at a light.");
  }

  /** Which way the target is. On reaching it, or losing it, there is no more way to go. */
  #approach({ pose: { position } }: Player): number | undefined {
    const car = this.target === undefined ? undefined : this.#client.city.vehicle(this.target);
    const [east, north] = car
      ? [car.pose.position[0] - position[0], car.pose.position[2] - position[2]]
      : [Infinity, 0];
    const metres = Math.hypot(east, north);
    if (metres > DOOR_METRES && metres <= LONGEST_WALK_METRES) return (Math.atan2(east, north) * 180) / Math.PI;
    if (car && metres <= DOOR_METRES) this.#client.city.requestEnter(car.id);
    this.target = undefined;
    return undefined;
  }
}

function handiestCar(city: City, { pose: { position } }: Player): number | undefined {
  const { ids, positions, velocities } = city.vehicles();
  let best: { id: number; cost: number } | undefined;
  for (const [row, id] of ids.entries()) {
    const [east = 0, , north = 0] = positions.subarray(3 * row);
    const metres = Math.hypot(east - position[0], north - position[2]);
    if (metres > LONGEST_WALK_METRES || city.vehicle(id)?.driver !== undefined) continue;
    const cost = metres + CHASE_SECONDS * Math.hypot(...velocities.subarray(3 * row, 3 * row + 3));
    if (cost < (best?.cost ?? Infinity)) best = { id, cost };
  }
  return best?.id;
}

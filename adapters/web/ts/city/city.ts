import { Columns } from "../columns.js";
import { Listeners, type Unsubscribe } from "../listeners.js";
import { checked } from "../messages.js";
import type { WalkInput } from "../prediction/character.js";
import type { Prediction } from "../prediction/prediction.js";
import type { Context, Entity } from "../replication/entity.js";
import { poseParts } from "../replication/fields.js";
import { definePrefab } from "../replication/schema.js";
import type { Vector3 } from "../wire/description.js";
import type { CityEvents } from "./events.js";
import { type CityPhysics, hooksOf } from "./physics.js";
import type { Correction, Pedestrian, Pedestrians, Player, Vehicle, Vehicles } from "./shown.js";

/** The prefabs of the city's entities in `client.world`. */
export const cityPrefabs = {
  vehicle: definePrefab({ id: 60, name: "vehicle" }),
  pedestrian: definePrefab({ id: 61, name: "pedestrian" }),
  trafficLight: definePrefab({ id: 62, name: "traffic light", motion: "none" }),
  player: definePrefab({ id: 63, name: "player" }),
};

/** Seats are numbered from the driver's. A request may also be for the first free one of the others. */
export const Seat = { driver: 0, anyPassenger: 255 } as const;

/** A driver's controls. What is not named is at rest. */
export interface Controls {
  /** From -1, to brake or reverse, to 1. */
  readonly throttle?: number;
  /** From -1 for left to 1 for right. */
  readonly steering?: number;
  readonly handbrake?: boolean;
  readonly horn?: boolean;
}

/** Gives a page the city to draw, and takes its player's controls: see docs/city.md. */
export class City {
  readonly #context: Context;
  readonly #hooks: object;
  readonly #listeners = new Listeners();
  readonly #vehicles = new Columns<Vehicles>();
  readonly #pedestrians = new Columns<Pedestrians>();
  readonly #lights = new Map<number, number>();

  /** @internal */
  constructor(context: Context, prediction: Prediction, physics: CityPhysics = {}) {
    this.#context = context;
    this.#hooks = hooksOf(physics, prediction);
    this.on("light", ({ id, state }) => this.#lights.set(id, state));
    this.on("light-remove", (id) => this.#lights.delete(id));
  }

  /** What each traffic light shows, by its id. */
  get lights(): ReadonlyMap<number, number> {
    return this.#lights;
  }

  get localPlayer(): Player | undefined {
    return this.#context.session.localPlayer() as Player | undefined;
  }

  /** Whether the server has made this client the authority of the vehicle that it drives. */
  get hasVehicleAuthority(): boolean {
    return this.#context.session.hasVehicleAuthority();
  }

  /** The vehicles in sight, in one call to the core. */
  vehicles(): Vehicles {
    this.#vehicles.table.count = this.#context.session.vehicles(this.#vehicles);
    return this.#vehicles.table;
  }

  /** The pedestrians in sight, in one call to the core. */
  pedestrians(): Pedestrians {
    this.#pedestrians.table.count = this.#context.session.pedestrians(this.#pedestrians);
    return this.#pedestrians.table;
  }

  players(): Player[] {
    return this.#context.session.players() as Player[];
  }

  vehicle(id: number): Vehicle | undefined {
    return this.#context.session.vehicle(id) as Vehicle | undefined;
  }

  pedestrian(id: number): Pedestrian | undefined {
    return this.#context.session.pedestrian(id) as Pedestrian | undefined;
  }

  on<Name extends keyof CityEvents>(name: Name, listener: (detail: CityEvents[Name]) => void): Unsubscribe {
    return this.#listeners.add(name, listener);
  }

  /** Tells the server that the level has loaded, so that it spawns a player. Do it on each `"connect"`. */
  ready(): void {
    this.#context.session.ready();
  }

  /** Sets the controls on foot, until they are set again. What is not named is at rest. */
  setWalking(input: Partial<WalkInput>): void {
    this.#context.session.setWalking(input);
  }

  /** Sets the controls at the wheel, until they are set again. */
  setDriving(controls: Controls): void {
    this.#context.session.setDriving(controls);
  }

  /** Asks for a seat. `"enter"` or `"enter-refusal"` follows. */
  requestEnter(vehicle: number, seat: number = Seat.driver): void {
    this.#context.session.requestEnter(vehicle, checked("seat", seat, 255));
  }

  /** Asks to get out. `"exit"` or `"exit-refusal"` follows. */
  requestExit(): void {
    this.#context.session.requestExit();
  }

  /** Tells the server where the camera is. Its matrices go column by column, and without them it sees all round. */
  setCamera(position: Vector3, matrices?: { view: Iterable<number>; projection: Iterable<number> }): void {
    const parts = matrices ? Float32Array.from([...matrices.view, ...matrices.projection]) : new Float32Array(32);
    this.#context.session.setCamera(Float32Array.from(position), parts);
  }

  /** Uses an entity's position in place of a camera. */
  follow(entity: Entity): void {
    this.#context.session.follow(entity.id);
  }

  /** As the authority of its vehicle, says where the page's physics has that. Do it before each update. */
  claimVehiclePose(position: Vector3, yawDegrees: number): void {
    this.#context.session.claimVehiclePose(poseParts(position, yawDegrees));
  }

  /** What to do, if anything, about a vehicle that the page's own physics has here. */
  correction(vehicle: number, position: Vector3, yawDegrees: number): Correction | undefined {
    return this.#context.session.correction(vehicle, poseParts(position, yawDegrees)) as Correction | undefined;
  }

  /** Runs a frame, and returns what runs its listeners. @internal */
  update(): () => void {
    const events = this.#context.session.updateCity(this.#hooks) as { kind: string; detail: unknown }[];
    return () => {
      for (const { kind, detail } of events) this.#listeners.emit(kind, detail);
    };
  }
}

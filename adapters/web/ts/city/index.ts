// The city's payloads, and the types of `client.city`.

export { type City, cityPrefabs, type Controls, Seat } from "./city.js";
export type * from "./events.js";
export * from "./payloads.js";
export { type Chassis, type CityPhysics, type Drive, roll } from "./physics.js";
export type * from "./shown.js";

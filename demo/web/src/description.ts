/** What the server's `/city.json` holds. Distances are in metres, and angles clockwise from north. */
export interface CityDescription {
  /** Absent if the server was built without WebRTC. */
  readonly webrtc?: string;
  readonly websocket: string;
  /** Where streets cross each of the plan's own two axes. */
  readonly streets: readonly [readonly number[], readonly number[]];
  /** How far the plan is turned. */
  readonly angleDegrees: number;
  /** For each light, where the first car waits for it. */
  readonly stopLines: readonly (readonly [east: number, north: number, yawDegrees: number])[];
}

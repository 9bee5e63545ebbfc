import { createClient } from "@netcore/web";
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import type { CityDescription } from "./description.js";
import { element, notify, show } from "./dom.js";
import { Overview } from "./draw/overview.js";
import { groundPoint } from "./draw/shapes.js";
import { Scene } from "./draw/scene.js";
import { Panel } from "./panel.js";
import { game } from "./protocol.js";

const description = (await (await fetch("city.json")).json()) as CityDescription;
const client = await createClient(game);
// For the console, and for tests.
Object.assign(globalThis, { client });

const canvas = element("city", HTMLCanvasElement);
const camera = new Camera(canvas);
const controls = new Controls(client, () => (camera.isFollowing = true));
const panel = new Panel(client);
const scene = new Scene(canvas, camera, description);
const overview = new Overview(element("overview", HTMLCanvasElement), camera, description);

client.on("connect", () => {
  client.city.ready();
});
client.on("disconnect", ({ message }) => {
  notify(`The connection has ended: ${message}. Reload to try again.`, true);
});

let shownAtMs = performance.now();
requestAnimationFrame(function frame(nowMs) {
  requestAnimationFrame(frame);
  controls.apply();
  client.update();

  const { city } = client;
  const player = city.localPlayer;
  const car = player?.vehicle === undefined ? undefined : city.vehicle(player.vehicle);
  show("speed", car ? `${(Math.hypot(...car.velocity) * 3.6).toFixed(0)} km/h` : "");
  camera.glide(Math.max(nowMs - shownAtMs, 0) / 1000, player && groundPoint(player.pose));
  shownAtMs = nowMs;

  const moment = {
    nowMs,
    player,
    players: city.players(),
    vehicles: city.vehicles(),
    pedestrians: city.pedestrians(),
    lights: city.lights,
    target: controls.target === undefined ? undefined : city.vehicle(controls.target),
    radiusMetres: panel.radiusMetres,
  };
  scene.draw(moment);
  overview.draw(moment);
});

try {
  await client.connect({ webrtc: description.webrtc, websocket: description.websocket });
} catch (error) {
  notify(`Not connected: ${(error as Error).message}`, true);
}

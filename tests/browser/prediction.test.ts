// A step function in TypeScript, against the same in Rust in the `harbour` example.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Harbour, HARBOUR_MODULE, importInto, launch, LIMITS, openPage, serveSite, startHarbour } from "./rig.js";

await test("prediction", LIMITS, async (suite) => {
  const [{ webrtc }] = await startHarbour(suite, 1);
  const page = await openPage(suite, await launch(suite), await serveSite(suite));
  const harbour = await importInto<Harbour>(page, HARBOUR_MODULE);
  const stage = await harbour.evaluateHandle(async (module, to) => {
    const { client } = await module.visit(to);
    const walker = await module.until(() => client.prediction.controlled);
    const still = { right: 0, forward: 0, cameraYaw: 30, cameraPitch: 0, jump: false };
    return { ...module, client, walker, still, onlooker: (await module.visit(to)).client };
  }, { webrtc, timeoutMs: 60_000 });

  await suite.test("walks ahead of the server, for a stretch with no correction, and ends where the server does", async () => {
    const seen = await stage.evaluate(async ({ client, onlooker, walker, still, until, Character, WalkInput }) => {
      const { prediction } = client;
      const north = (of: typeof client): number => of.world.entities.get(walker.id)?.pose?.position[2] ?? NaN;
      client.simulate({ delayMs: 100 });
      prediction.setInput(WalkInput, { ...still, forward: 1 });
      await until(() => north(onlooker) > 1 && north(client) > north(onlooker) + 0.5);
      // A slow machine can make an input late, but a step that differed would be corrected in every tick.
      let correctedAt = prediction.stats.ticks;
      prediction.on("correction", () => (correctedAt = prediction.stats.ticks));
      await until(() => prediction.stats.ticks > correctedAt + 30);
      prediction.setInput(WalkInput, still);
      await until(() => prediction.get(walker, Character)?.velocity[2] === 0 && Math.abs(north(client) - north(onlooker)) < 0.15);
      return { character: prediction.get(walker, Character), isPredicted: prediction.isPredicted(walker) };
    });
    const [x = NaN, , z = NaN] = seen.character?.position ?? [];
    assert.ok(seen.isPredicted && z > 5 && Math.abs(x / z - Math.tan(Math.PI / 6)) < 0.01, JSON.stringify(seen));
  });

  await suite.test("spawns at once, and hears the server confirm it", async () => {
    const heard = await stage.evaluate(async ({ client, onlooker, still, until, WalkInput }) => {
      const { world, prediction } = client;
      const notes: string[] = [];
      let serverId = 0n;
      world.on("spawn", (entity) => {
        if (entity.prefab.name === "footprint") notes.push(`spawn, posed: ${String(world.poses().entities.includes(entity))}`);
      });
      world.on("despawn", ({ prefab }) => prefab.name === "footprint" && notes.push("despawn"));
      prediction.on("confirm", (_, id) => (serverId = id));
      prediction.setInput(WalkInput, { ...still, jump: true });
      await until(() => onlooker.world.entities.has(serverId));
      await until(() => notes.includes("despawn"));
      return notes;
    });
    assert.deepEqual([heard[0], heard.at(-1)], ["spawn, posed: true", "despawn"]);
  });
});

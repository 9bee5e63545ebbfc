// The parts of `client.city` that the page of `city web` does not use, against the `harbour` example's town.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { JSHandle } from "playwright-core";
import type { Visitor } from "./page/harbour.js";
import type * as town from "./page/town.js";
import { importInto, launch, LIMITS, openPage, serveSite, startHarbour } from "./rig.js";

type Stage = typeof town & { actor: Visitor; onlooker: Visitor };

await test("a city", LIMITS, async (suite) => {
  const [browser, origin] = [await launch(suite), await serveSite(suite)];

  async function setUp(context: TestContext): Promise<JSHandle<Stage>> {
    const [{ websocket }] = await startHarbour(context, "town");
    const page = await openPage(context, browser, origin);
    return (await importInto<typeof town>(page, "/tests/browser/dist/page/town.js")).evaluateHandle(
      async (module, to) => ({ ...module, actor: await module.moveIn(to), onlooker: await module.moveIn(to) }),
      { websocket, timeoutMs: 60_000 },
    );
  }

  await suite.test("runs the game's own step ahead of the server, and lends it no longer than that", async (context) => {
    const seen = await (await setUp(context)).evaluate(async ({ actor, onlooker, until, failureOf, lent, Pedometer }) => {
      const { client } = actor;
      const player = await until(() => client.prediction.controlled);
      const predicted = (): number => client.prediction.get(player, Pedometer)?.ticks ?? NaN;
      const served = (): number => onlooker.client.world.entities.get(player.id)?.get(Pedometer)?.ticks ?? NaN;
      client.city.setWalking({ forward: 1 });
      // Without the step, each tick's state from the server would be a correction.
      let correctedAt = client.prediction.stats.ticks;
      client.prediction.on("correction", () => (correctedAt = client.prediction.stats.ticks));
      await until(() => client.prediction.stats.ticks > correctedAt + 20 && served() > 0 && predicted() > served());
      client.city.setWalking({});
      await until(() => predicted() === served());
      return { ticks: served(), late: await failureOf(() => lent.step?.entitiesWith(Pedometer)) };
    });
    assert.ok(seen.ticks > 10, String(seen.ticks));
    assert.match(seen.late, /only inside the step function/);
  });

  await suite.test("sends a camera, or an entity's place, and sees what that does", async (context) => {
    const seen = await (await setUp(context)).evaluate(async ({ actor: { client, remarks }, until, failureOf }) => {
      const { city } = client;
      // It looks north, and is a quarter of a turn wide.
      const view = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -2, -40, 1];
      const projection = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, -0.1, 0];
      city.setCamera([0, 2, 40], { view, projection });
      await until(() => city.vehicles().count < 4);
      const ahead = [...city.vehicles().ids];
      city.setCamera([0, 2, 30]);
      await until(() => city.vehicles().count === 4);
      city.follow(await until(() => client.world.entities.get(city.vehicle(0)?.entityId ?? 0n)));
      await until(() => remarks.length === 3);
      const failures = [
        await failureOf(() => { city.setCamera([0, 2, 40], { view, projection: [1] }); }),
        await failureOf(() => { city.setCamera([NaN, 2, 40]); }),
      ];
      return { ahead, remarks, failures };
    });
    assert.deepEqual(seen.ahead, [0, 1, 3]);
    const cameras = seen.remarks.map((remark) => remark.match(/-?[\d.]+/g)?.map((part) => Math.round(Number(part)) + 0));
    const blank = new Array<number>(8).fill(0);
    assert.deepEqual(cameras, [[0, 2, 40, 0, -2, -40, 1, 0, 0, 1, 1], [0, 2, 30, ...blank], [3, 0, 0, ...blank]]);
    assert.match(seen.failures.join("\n"), /16 numbers each\n.*finite/);
  });

  await suite.test("leaves a body that is near, pulls one that strays, and teleports one that is far", async (context) => {
    const [near, astray, turned, far, unknown] = await (await setUp(context)).evaluate(({ actor: { client: { city } } }) => [
      city.correction(0, [3.2, 0, 0], 0),
      city.correction(0, [5, 0, 0], 0),
      city.correction(0, [3, 0, 0], 30),
      city.correction(0, [20, 0, 0], 0),
      city.correction(9, [20, 0, 0], 0),
    ]);
    assert.deepEqual([near, unknown], [undefined, undefined]);
    assert.ok(astray?.kind === "soft" && turned?.kind === "soft" && far?.kind === "teleport");
    const found = [astray.velocity[0], turned.yawDegreesPerSecond, far.pose.position[0]];
    assert.deepEqual(found.map(Math.round), [-8, -120, 3]);
  });

  await suite.test("follows the claims of a driver who is the authority, up to the speed limit", async (context) => {
    const seen = await (await setUp(context)).evaluate(async ({ actor: { client: { city } }, onlooker, until, failureOf }) => {
      const onFoot = await failureOf(() => { city.claimVehiclePose([0, 0, 0], 0); });
      city.requestEnter(0);
      await until(() => city.hasVehicleAuthority);
      city.claimVehiclePose([3, 0, 0], 0);
      // The first claim of all is taken to be where the vehicle already is.
      const { prediction } = onlooker.client;
      const began = prediction.stats.ticks;
      await until(() => prediction.stats.ticks > began + 2);
      city.claimVehiclePose([3, 0, 20], 90);
      await until(() => {
        const { position: [, , north] = [0, 0, 0], yawDegrees = 0 } = onlooker.client.city.vehicle(0)?.pose ?? {};
        return Math.abs(north - 20) < 0.15 && Math.abs(yawDegrees - 90) < 5.1;
      });
      await until(() => city.correction(0, [3, 0, 20], 90) === undefined);
      city.claimVehiclePose([3, 0, 90_000], 90);
      const correction = await until(() => city.correction(0, [3, 0, 90_000], 90));
      return { onFoot, correction, othersHaveAuthority: onlooker.client.city.hasVehicleAuthority };
    });
    assert.match(seen.onFoot, /the authority of no vehicle/);
    assert.ok(seen.correction.kind === "teleport" && seen.correction.pose.position[2] < 10_000);
    assert.equal(seen.othersHaveAuthority, false);
  });
});

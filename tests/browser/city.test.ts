// `city web`, played with the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, Vector3 } from "@netcore/web";
import type { Page } from "playwright-core";
import { launch, LIMITS, openPage, run } from "./rig.js";

/** The page's own, for the functions that run there. */
declare const client: Client;

interface Place {
  id: number;
  position: Vector3;
  yawDegrees: number;
  vehicle: number | null;
}

const ENTITIES = 5000;

const metresBetween = (from: Place, to: Place): number =>
  Math.hypot(from.position[0] - to.position[0], from.position[2] - to.position[2]);
const degreesBetween = (from: Place, to: Place): number =>
  Math.abs(((to.yawDegrees - from.yawDegrees + 900) % 360) - 180);

/** No step of the test has a deadline of its own, so a slow machine only makes it slow. */
async function until(page: Page, holds: () => Promise<boolean>): Promise<void> {
  while (!(await holds())) {
    assert.ok(!page.isClosed());
    await sleep(100);
  }
}

/** Where the page draws its player, and where the server has that. */
async function places(page: Page): Promise<{ shown: Place; served: Place }> {
  const { id, pose, vehicle } =
    (await page.evaluate(() => client.city.localPlayer)) ?? assert.fail("the page has no player");
  const all = (await (await fetch(new URL("players.json", page.url()))).json()) as Place[];
  const served = all.find((player) => player.id === id) ?? assert.fail("the server has no such player");
  return { shown: { id, ...pose, vehicle: vehicle ?? null }, served };
}

/** Holds keys until the server's player has done something. */
async function hold(page: Page, keys: string[], isDone: (before: Place, now: Place) => boolean): Promise<void> {
  const before = (await places(page)).served;
  for (const key of keys) await page.keyboard.down(key);
  await until(page, async () => isDone(before, (await places(page)).served));
  for (const key of keys) await page.keyboard.up(key);
}

async function untilAtRestAndAgreed(page: Page): Promise<void> {
  await until(page, async () => {
    const before = (await places(page)).served;
    await sleep(300);
    const { shown, served } = await places(page);
    const isAgreed =
      metresBetween(shown, served) < 0.02 && degreesBetween(shown, served) < 0.1 && shown.vehicle === served.vehicle;
    return isAgreed && metresBetween(before, served) === 0;
  });
}

/** Each entity's id and place. */
function census(): [number, number, number][] {
  return [client.city.vehicles(), client.city.pedestrians()].flatMap(({ ids, positions }) =>
    Array.from(ids, (id, row): [number, number, number] => [
      id,
      positions[3 * row] ?? NaN,
      positions[3 * row + 2] ?? NaN,
    ]),
  );
}

/** Drawing without a graphics card takes all the time that it gets, which the network and the keys then lack. */
function restBetweenFrames(): void {
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (draw) => Number(setTimeout(() => request(draw), 100));
}

await test("city web", LIMITS, async (suite) => {
  const browser = await launch(suite);

  for (const [program, transport, route] of [
    ["city", "WebRTC", "WebRTC"],
    ["city", "WebSocket", "WebSocket, when WebRTC is blocked"],
    ["city-plain", "WebSocket", "WebSocket, in a build without WebRTC"],
  ] as const) {
    await suite.test(`over ${route}`, async (context) => {
      // With some to spare, since the cars that players have left are towed away.
      const options = ["--port", "0", "--bots", "2", "--entities", String(ENTITIES + 100)];
      const url = (await run(context, program, "web", ...options)()).replace("open ", "");
      const page = await openPage(context, browser, "about:blank");
      await page.setViewportSize({ width: 480, height: 480 });
      await page.addInitScript(restBetweenFrames);
      const { webrtc } = (await (await fetch(`${url}city.json`)).json()) as { webrtc?: string };
      assert.equal(webrtc !== undefined, program === "city");
      if (webrtc && transport === "WebSocket") await page.route(webrtc, (request) => request.abort());
      const text = async (id: string): Promise<string> =>
        page.evaluate((of) => document.getElementById(of)?.textContent ?? "", id);
      const figure = async (id: string): Promise<number> => parseFloat((await text(id)).replace(",", ""));
      // A machine that is too busy to open a data channel in time falls back, as it should.
      await until(page, async () => {
        await page.goto(url);
        await until(page, async () => /^(Web|disconnected)/.test(await text("status")));
        return (await text("status")) === transport;
      });
      await until(page, () => page.evaluate(() => client.world.isComplete && client.city.localPlayer !== undefined));

      await context.test("shows 5,000 entities that move, the lights and the bots", async () => {
        await until(page, async () => (await figure("entities")) >= ENTITIES && (await figure("players")) >= 3);
        const first = new Map((await page.evaluate(census)).map(([id, ...place]) => [id, place]));
        assert.ok(first.size >= ENTITIES);
        // The rest wait at a light.
        await until(page, async () => {
          const hasMoved = ([id, x, z]: [number, number, number]): boolean =>
            Math.hypot(x - (first.get(id)?.[0] ?? x), z - (first.get(id)?.[1] ?? z)) > 1;
          return (await page.evaluate(census)).filter(hasMoved).length > 0.75 * ENTITIES;
        });
        assert.ok((await page.evaluate(() => new Set(client.city.lights.values()).size)) >= 3);
        assert.ok((await figure("down")) > 0);
        const colours = await page.evaluate(() => {
          const pixels = document.querySelector("canvas")?.getContext("2d")?.getImageData(0, 0, 480, 480).data;
          return new Set(new Uint32Array(pixels?.buffer ?? new ArrayBuffer(0))).size;
        });
        assert.ok(colours > 100, `${String(colours)} colours`);
      });

      // Once it has walked, it has nothing to show that the fallback does not.
      if (program === "city-plain") {
        await hold(page, ["w"], (before, now) => now.position[2] > before.position[2] + 1);
        await untilAtRestAndAgreed(page);
        return;
      }

      await context.test("is sent less within a smaller radius", async () => {
        await page.fill("#radius", "200");
        await until(page, async () => (await figure("entities")) < ENTITIES / 5);
      });

      await context.test("walks north, and the server agrees", async () => {
        await hold(page, ["w"], (before, now) => now.position[2] > before.position[2] + 1);
        await untilAtRestAndAgreed(page);
      });

      await context.test("gets into a car", async () => {
        await until(page, async () => {
          // Once it is in, the same key would let it out, so the page is asked in the same moment.
          const isInside = await page.evaluate(() => {
            const isOnFoot = client.city.localPlayer?.vehicle === undefined;
            for (const type of isOnFoot ? ["keydown", "keyup"] : [])
              dispatchEvent(new KeyboardEvent(type, { code: "KeyE" }));
            return !isOnFoot;
          });
          await sleep(500);
          return isInside;
        });
      });

      await context.test("drives, turns and brakes under loss and delay, and the server agrees", async () => {
        await page.fill("#simulated-loss", "5");
        await page.fill("#simulated-delay", "150");
        await hold(page, ["w"], (before, now) => metresBetween(before, now) > 15);
        await hold(page, ["w", "d"], (before, now) => degreesBetween(before, now) > 30);
        await page.keyboard.down("Space");
        await untilAtRestAndAgreed(page);
        await page.keyboard.up("Space");
        assert.notEqual((await places(page)).served.vehicle, null);
        await until(page, async () => (await figure("round-trip")) > 140 && (await figure("loss")) > 0);
      });

      await context.test("gets out", async () => {
        await hold(page, ["e"], (_, now) => now.vehicle === null);
        await untilAtRestAndAgreed(page);
      });
    });
  }
});

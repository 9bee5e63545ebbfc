// Tabs that spend a real minute in the background, all at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Visitor } from "./page/harbour.js";
import { HARBOUR_MODULE, LIMITS, serveSite, startHarbour } from "./rig.js";
import { launchBare, type Tab } from "./tab.js";

const BOATS = 300;
const AWAY_SECONDS = 60;
const TICKS_PER_SECOND = 20;

type Seen = Visitor["seen"] & { events: string[]; roundTripMs: number; tick: number };

function look(tab: Tab): Promise<Seen> {
  return tab.evaluate(`({
    ...visitor.seen,
    events: visitor.events,
    ...visitor.client.stats,
    tick: visitor.client.world.time,
  })`);
}

async function setWindow(tab: Tab, windowState: "minimized" | "normal"): Promise<void> {
  const { windowId } = await tab.send("Browser.getWindowForTarget");
  await tab.send("Browser.setWindowBounds", { windowId, bounds: { windowState } });
  await tab.evaluate(`harbour.until(() => document.hidden === ${String(windowState === "minimized")})`);
}

await test("a tab that is away for a minute", { ...LIMITS, concurrency: true }, async (suite) => {
  const [open, origin, [server]] = [await launchBare(suite), await serveSite(suite), await startHarbour(suite, BOATS)];

  /** What a tab has seen once `goAway` is over and it has caught up, beside what it had seen before. */
  async function observe(
    transport: "webrtc" | "websocket",
    goAway: (tab: Tab) => Promise<void>,
  ): Promise<[Seen, Seen]> {
    const tab = await open(origin);
    await tab.evaluate(`(async () => {
      globalThis.harbour = await import("${HARBOUR_MODULE}");
      globalThis.visitor = await harbour.visit(${JSON.stringify({ [transport]: server[transport], timeoutMs: 30_000 })});
      await visitor.catchUp(${String(BOATS)});
    })()`);
    const before = await look(tab);
    await goAway(tab);
    const backAtTick = before.tick + (AWAY_SECONDS - 5) * TICKS_PER_SECOND;
    await tab.evaluate(`harbour.until(() => visitor.client.world.time > ${String(backAtTick)})`);
    await tab.evaluate(`visitor.catchUp(${String(BOATS)})`);
    const after = await look(tab);
    assert.equal(after.countsOutOfTurn, 0);
    return [before, after];
  }

  /** That it was shown no more than came in the time for which it was running. */
  function assertNoReplay(before: Seen, after: Seen): void {
    const runningTicks = after.tick - before.tick - (AWAY_SECONDS - 10) * TICKS_PER_SECOND;
    assert.ok(after.pulses - before.pulses < runningTicks, `${String(after.pulses - before.pulses)} pulses`);
    assert.ok(
      after.flares - before.flares < runningTicks / TICKS_PER_SECOND,
      `${String(after.flares - before.flares)} flares`,
    );
  }

  const cases = (["webrtc", "websocket"] as const).flatMap((transport) => [
    suite.test(`stays current while it is hidden, over ${transport}`, async () => {
      const [, after] = await observe(transport, async (tab) => {
        await setWindow(tab, "minimized");
        const hidden = await look(tab);
        // As after five minutes in the background, when Chromium runs timers once a minute.
        await tab.evaluate("for (let id = setTimeout(() => {}); id > 0; id--) clearInterval(id)");
        await sleep(AWAY_SECONDS * 1000);
        const stillHidden = await look(tab);
        assert.equal(stillHidden.frames, hidden.frames);
        assert.ok(stillHidden.tick - hidden.tick > (AWAY_SECONDS - 10) * TICKS_PER_SECOND);
        await setWindow(tab, "normal");
      });
      assert.deepEqual(after.events, ["connect"]);
    }),

    suite.test(`skips the backlog after it was frozen, over ${transport}`, async () => {
      const [before, after] = await observe(transport, async (tab) => {
        await setWindow(tab, "minimized");
        await tab.send("Page.setWebLifecycleState", { state: "frozen" });
        await sleep(AWAY_SECONDS * 1000);
        await tab.send("Page.setWebLifecycleState", { state: "active" });
        await setWindow(tab, "normal");
        const hasAllCounts = `visitor.seen.counts > ${String(AWAY_SECONDS * TICKS_PER_SECOND)}`;
        await tab.evaluate(`harbour.until(() => visitor.events.length > 2 || ${hasAllCounts})`);
      });
      // Chromium closes the WebSockets of a page that it freezes.
      assert.deepEqual(after.events, transport === "webrtc" ? ["connect"] : ["connect", "reconnecting", "connect"]);
      assert.ok(after.roundTripMs < 3000, `${String(after.roundTripMs)} ms`);
      assertNoReplay(before, after);
    }),

    suite.test(`comes back after it was stopped without warning, over ${transport}`, async () => {
      const [before, after] = await observe(transport, async (tab) => {
        await tab.send("Debugger.enable");
        await tab.send("Debugger.pause");
        await sleep(AWAY_SECONDS * 1000);
        await tab.send("Debugger.disable");
        await tab.evaluate("harbour.until(() => visitor.events.length > 2)");
      });
      assert.deepEqual(after.events, ["connect", "reconnecting", "connect"]);
      assertNoReplay(before, after);
    }),
  ]);
  await Promise.all(cases);
});

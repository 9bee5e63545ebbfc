// Chromium's bare data channel, as the package opens it, against the `webrtc_echo` example.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { JSHandle } from "playwright-core";
import { importInto, launch, LIMITS, openPage, run, serveSite } from "./rig.js";

interface Stage {
  open: () => Promise<JSHandle<RTCDataChannel>>;
  nextServerLine: () => Promise<string>;
}

interface Opener {
  openChannel: (url: string, signal: AbortSignal) => Promise<[RTCDataChannel, RTCPeerConnection]>;
}

async function setUp(context: TestContext, allowsPage: boolean): Promise<Stage> {
  const origin = await serveSite(context);
  const nextServerLine = run(context, "examples/webrtc_echo", allowsPage ? origin : "https://game.example");
  const page = await openPage(context, await launch(context), origin);
  const opener = await importInto<Opener>(page, "/adapters/web/dist/link/webrtc.js");
  const url = await nextServerLine();
  const open: Stage["open"] = () =>
    opener.evaluateHandle(async ({ openChannel }, to) => (await openChannel(to, new AbortController().signal))[0], url);
  return { open, nextServerLine };
}

function echo(handle: JSHandle<RTCDataChannel>, bytes: number[]): Promise<number[]> {
  return handle.evaluate((channel, sent) => new Promise<number[]>((resolve) => {
    channel.onmessage = (event: MessageEvent<ArrayBuffer>) => {
      resolve(Array.from(new Uint8Array(event.data)));
    };
    channel.send(Uint8Array.from(sent));
  }), bytes);
}

await test("Chromium as a client", LIMITS, async (context) => {
  const { open, nextServerLine } = await setUp(context, true);
  const [first, second] = [await open(), await open()];

  await context.test("gets datagrams of up to 1,160 bytes back whole", async () => {
    for (const length of [1, 2, 3, 380, 1159, 1160]) {
      const bytes = Array.from({ length }, (_, index) => (index * 7 + length) % 256);
      assert.deepEqual(await echo(first, bytes), bytes);
    }
  });

  await context.test("knows that a longer one cannot be sent", async () => {
    await assert.rejects(echo(await open(), new Array<number>(1161).fill(0)), /TypeError/);
  });

  await context.test("keeps two channels on one port apart", async () => {
    assert.deepEqual(await Promise.all([echo(first, [1]), echo(second, [2])]), [[1], [2]]);
  });

  await context.test("sustains a stream", async () => {
    const echoed = await first.evaluate((channel) => new Promise<number>((resolve) => {
      const numbers = new Set<number | undefined>();
      let next = 0;
      const send = (): void => { channel.send(new Uint32Array(250).fill(next++)); };
      channel.onmessage = (event: MessageEvent<ArrayBuffer>) => {
        numbers.add(new Uint32Array(event.data)[249]);
        if (next < 2000) send();
        if (numbers.size === 2000) resolve(Math.max(...Array.from(numbers, Number)));
      };
      while (next < 16) send();
    }));
    assert.equal(echoed, 1999);
  });

  await context.test("hears the server's last word, and then its close", async () => {
    const events = await first.evaluate((channel) => new Promise<string[]>((resolve) => {
      const seen: string[] = [];
      channel.onmessage = (event: MessageEvent<ArrayBuffer>) => {
        seen.push(new TextDecoder().decode(event.data));
      };
      channel.onclose = () => { resolve(seen); };
      channel.send(new TextEncoder().encode("bye"));
    }));
    assert.deepEqual(events, ["bye"]);
  });

  await context.test("is seen to leave", async () => {
    await second.evaluate((channel) => { channel.close(); });
    assert.equal(await nextServerLine(), "peer 1 left");
  });
});

await test("a page from another origin cannot connect", LIMITS, async (context) => {
  const { open } = await setUp(context, false);
  await assert.rejects(open(), /Failed to fetch/);
});

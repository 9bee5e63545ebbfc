// Headless Chromium, with a raw data channel, against the `webrtc_echo` example.
// `.ci/browser` builds the example and runs this with no network but loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { chromium, type JSHandle, type Page } from "playwright-core";
import { connect } from "./connect.js";

interface Stage {
  page: Page;
  /** The signalling address, whose origin is not the page's. */
  url: string;
  nextServerLine: () => Promise<string>;
}

function setting(name: string): string {
  return process.env[name] ?? assert.fail(`${name} must name a program; see .ci/browser`);
}

async function setUp(context: TestContext, allowsPage: boolean): Promise<Stage> {
  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  context.after(() => site.close());
  await once(site, "listening");
  const origin = `http://127.0.0.1:${String((site.address() as AddressInfo).port)}`;

  const allowed = allowsPage ? origin : "https://game.example";
  const server = spawn(setting("ECHO_SERVER"), [allowed], { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => server.kill());
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const nextServerLine = async (): Promise<string> => String((await lines.next()).value);

  const browser = await chromium.launch({
    executablePath: setting("CHROMIUM"),
    args: ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"],
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(origin);
  return { page, url: await nextServerLine(), nextServerLine };
}

function echo(handle: JSHandle<RTCDataChannel>, bytes: number[]): Promise<number[]> {
  return handle.evaluate((channel, sent) => new Promise<number[]>((resolve) => {
    channel.onmessage = (event: MessageEvent<ArrayBuffer>) => {
      resolve(Array.from(new Uint8Array(event.data)));
    };
    channel.send(Uint8Array.from(sent));
  }), bytes);
}

const limits = { timeout: 120_000 };

await test("Chromium as a client", limits, async (context) => {
  const { page, url, nextServerLine } = await setUp(context, true);
  const open = (): Promise<JSHandle<RTCDataChannel>> => page.evaluateHandle(connect, url);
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

await test("a page from another origin cannot connect", limits, async (context) => {
  const { page, url } = await setUp(context, false);
  await assert.rejects(page.evaluateHandle(connect, url), /Failed to fetch/);
});

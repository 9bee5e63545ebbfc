// Chromium, servers and pages for the tests. tests/interop/web.sh runs them with only loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { type Browser, chromium, type JSHandle, type Page } from "playwright-core";
import type * as harbour from "./page/harbour.js";

export const ROOT = new URL("../../../", import.meta.url);
/** Only a test that hangs reaches it. */
export const LIMITS = { timeout: 1_200_000 };
export const CHROMIUM_FLAGS = ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"];

export function setting(name: string): string {
  return process.env[name] ?? assert.fail(`${name} must be set; see tests/interop/web.sh`);
}

/** Runs one of the workspace's programs until the test ends. The result reads its next line. */
export function run(context: TestContext, program: string, ...options: string[]): () => Promise<string> {
  const child = spawn(`${setting("PROGRAMS")}/${program}`, options, { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async () => {
    const line = await lines.next();
    return line.done ? assert.fail(`${program} has ended`) : line.value;
  };
}

export async function launch(context: TestContext): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: setting("CHROMIUM"), args: CHROMIUM_FLAGS, timeout: 0 });
  context.after(() => browser.close());
  return browser;
}

/** Serves an empty page that can import the package and the tests' modules, and returns its origin. */
export async function serveSite(context: TestContext): Promise<string> {
  const imports = {
    "@netcore/web": "/adapters/web/dist/index.js",
    "@netcore/web/character": "/adapters/web/dist/prediction/character.js",
  };
  const site = createServer(({ url = "/" }, response) => {
    if (url === "/") {
      response
        .setHeader("Content-Type", "text/html")
        .end(`<script type="importmap">${JSON.stringify({ imports })}</script>`);
      return;
    }
    response.setHeader("Content-Type", url.endsWith(".wasm") ? "application/wasm" : "text/javascript");
    readFile(new URL(`.${url}`, ROOT)).then(
      (file) => response.end(file),
      () => response.writeHead(404).end(),
    );
  }).listen(0, "127.0.0.1");
  context.after(() => site.close());
  await once(site, "listening");
  return `http://127.0.0.1:${String((site.address() as AddressInfo).port)}`;
}

/** Opens a page, on which any uncaught error fails the test. */
export async function openPage(context: TestContext, browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  const errors: Error[] = [];
  page.on("pageerror", (error) => {
    errors.push(error);
    // Otherwise the test might wait for what can no longer happen.
    void page.close();
  });
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

export const HARBOUR_MODULE = "/tests/browser/dist/page/harbour.js";
export type Harbour = typeof harbour;

export function importInto<Module>(page: Page, path: string): Promise<JSHandle<Module>> {
  return page.evaluateHandle((url) => import(url) as Promise<unknown>, path) as Promise<JSHandle<Module>>;
}

export interface Addresses {
  webrtc: string;
  websocket: string;
  key: number[];
}

export async function startHarbour(
  context: TestContext,
  boats: number | "town",
  graceSeconds = 0,
): Promise<[Addresses, () => Promise<string>]> {
  const nextLine = run(context, "examples/harbour", String(boats), String(graceSeconds));
  return [JSON.parse(await nextLine()) as Addresses, nextLine];
}

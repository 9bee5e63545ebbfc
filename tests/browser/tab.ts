// Playwright makes every page behave as if it were in front. These tabs are driven over Chromium's
// own protocol instead, so that they are hidden, throttled and frozen as a player's are.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import type { Readable, Writable } from "node:stream";
import type { TestContext } from "node:test";
import { CHROMIUM_FLAGS, setting } from "./rig.js";

type Send = (method: string, params?: object, sessionId?: string) => Promise<Record<string, unknown>>;

interface Reply {
  id?: number;
  result: Record<string, unknown>;
  error?: { message: string };
}

export interface Tab {
  send: Send;
  /** Runs an expression, and waits for its value. */
  evaluate: <T>(expression: string) => Promise<T>;
}

/** Starts Chromium. The result opens a tab, in a window of its own. */
export async function launchBare(context: TestContext): Promise<(url: string) => Promise<Tab>> {
  const profile = await mkdtemp(`${tmpdir()}/netcore-chromium-`);
  const flags = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-gpu",
  ];
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  const browser = spawn(setting("CHROMIUM"), [...flags, ...CHROMIUM_FLAGS, `--user-data-dir=${profile}`], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  context.after(async () => {
    browser.kill();
    await once(browser, "exit");
    await rm(profile, { recursive: true, maxRetries: 10 });
  });

  const waiting: ((reply: Reply) => void)[] = [];
  let unread = "";
  (browser.stdio[4] as Readable).setEncoding("utf8").on("data", (text: string) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop() ?? "";
    for (const reply of messages.map((message) => JSON.parse(message) as Reply)) waiting[reply.id ?? -1]?.(reply);
  });
  const send: Send = async (method, params, sessionId) => {
    (browser.stdio[3] as Writable).write(`${JSON.stringify({ id: waiting.length, method, params, sessionId })}\0`);
    const { result, error } = await new Promise<Reply>((resolve) => waiting.push(resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };

  return async (url) => {
    const { targetId } = await send("Target.createTarget", { url: "about:blank", newWindow: true });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const tab: Tab = {
      send: (method, params) => send(method, params, sessionId as string),
      evaluate: async <T>(expression: string) => {
        const reply = await tab.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
        if (reply.exceptionDetails) throw new Error(JSON.stringify(reply.exceptionDetails));
        return (reply.result as { value: T }).value;
      },
    };
    await tab.send("Page.navigate", { url });
    await tab.evaluate(`document.readyState === "complete" || new Promise((resolve) => (onload = () => resolve()))`);
    return tab;
  };
}

import type { ConnectOptions } from "../options.js";
import { DisconnectReason } from "../reason.js";
import type { Link } from "./link.js";
import { openWebRtc } from "./webrtc.js";
import { openWebSocket } from "./websocket.js";

export const DEFAULT_TIMEOUT_MS = 10_000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

/** Joins the server over an open link, or throws a `DisconnectReason`. */
type Join = (link: Link) => Promise<void>;

/** Tries each transport in turn, until the client is in or the server has said no. */
export async function dial(options: ConnectOptions, cancel: AbortSignal, join: Join): Promise<void> {
  const { webrtc, websocket, fallbackAfterMs = 4000, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const within = (limitMs: number): AbortSignal => AbortSignal.any([cancel, AbortSignal.timeout(limitMs)]);
  const routes = new Map<string, () => Promise<Link>>();
  if (webrtc) routes.set("WebRTC", () => openWebRtc(webrtc, within(websocket ? fallbackAfterMs : timeoutMs)));
  if (websocket) routes.set("WebSocket", () => openWebSocket(websocket, within(timeoutMs)));
  if (routes.size === 0) throw new TypeError("connect needs a webrtc or a websocket address");

  const failures = [];
  for (const [name, open] of routes) {
    let link: Link | undefined;
    try {
      link = await open();
      await join(link);
      return;
    } catch (error) {
      link?.close();
      cancel.throwIfAborted();
      if (link && !isNetworkFault(error)) throw error;
      failures.push(`${name}: ${error instanceof Error ? error.message : String(error)}`);
    }
  }
  throw new DisconnectReason("no-answer", `could not connect (${failures.join("; ")})`);
}

/** Runs `connect` up to `attempts` times, while it is the network that fails it. */
export async function retry(attempts: number, cancel: AbortSignal, connect: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await connect();
      return;
    } catch (error) {
      if (attempt >= attempts || !isNetworkFault(error)) throw error;
    }
    // At random, so that the clients of a server that was down do not all come back at once.
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** (attempt - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => {
      AbortSignal.any([cancel, AbortSignal.timeout(Math.round(pauseMs))]).addEventListener("abort", resolve);
    });
    cancel.throwIfAborted();
  }
}

function isNetworkFault(error: unknown): boolean {
  return error instanceof DisconnectReason && error.isNetworkFault;
}

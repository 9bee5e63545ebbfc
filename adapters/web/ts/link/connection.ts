import type { ServiceEvent, Session } from "../core.js";
import type { ConnectOptions } from "../options.js";
import { DisconnectReason, type Redirect } from "../reason.js";
import { DEFAULT_TIMEOUT_MS, dial, retry } from "./dial.js";
import type { Link } from "./link.js";
import { Pacer } from "./pacer.js";

/** Without frames for this long, the display is moved on regardless, so that no backlog builds up. */
const IDLE_DISPLAY_MS = 250;

/** Hears of what happens on a connection, in order. */
export interface Observer {
  joined(id: bigint): void;
  message(event: ServiceEvent & { kind: "message" }): void;
  setSuspended(isSuspended: boolean): void;
  /** The display is to move on. */
  show(): void;
  /** Comes last. The session may be started again. */
  ended(reason: DisconnectReason): void;
}

/** Runs a started session until it has stopped, and brings it new links while it is suspended. */
export class Connection {
  #link: Link;
  readonly #session: Session;
  readonly #options: ConnectOptions;
  readonly #observer: Observer;
  readonly #pacer: Pacer;
  #reason: DisconnectReason | undefined;
  #shownAtMs = performance.now();
  #isStepping = false;
  /** Ends the tries at resuming. */
  #suspension: AbortController | undefined;
  /** Settles the try that has a link. */
  #attempt: { succeed(): void; fail(): void } | undefined;

  constructor(session: Session, link: Link, options: ConnectOptions, observer: Observer) {
    this.#link = this.#watch(link);
    this.#session = session;
    this.#options = options;
    this.#observer = observer;
    session.receive(performance.now());
    this.#pacer = new Pacer({
      step: () => {
        this.step(false);
      },
      // A hidden page may be frozen at any moment, so both sides are told to be patient.
      setHidden: (isHidden) => {
        session.setLoading(isHidden);
        session.flush(performance.now());
      },
      unload: () => {
        session.abort();
        // The browser may bring the page back from its cache, and the client should then reconnect.
        this.#reason ??= new DisconnectReason("transport-closed", "the page was put away");
      },
    });
  }

  get link(): Link {
    return this.#link;
  }

  stepSoon(): void {
    this.#pacer.stepSoon();
  }

  step(isFrame: boolean): void {
    // A listener may call `update`.
    if (this.#isStepping) return;
    this.#isStepping = true;
    try {
      const nowMs = performance.now();
      this.#session.receive(nowMs);
      if (!this.#dispatch()) return;
      if (this.#session.needsTransport()) this.#attempt?.fail();
      if (this.#session.isCurrent()) this.link.endDrain();
      if (isFrame || nowMs - this.#shownAtMs > IDLE_DISPLAY_MS) {
        this.#shownAtMs = nowMs;
        this.#observer.show();
      }
      this.#session.flush(performance.now());
    } finally {
      this.#isStepping = false;
    }
  }

  #watch(link: Link): Link {
    link.onActivity = () => {
      this.#pacer.stepSoon();
    };
    return link;
  }

  /** Tries until the session has resumed or stopped. A link in a browser does not outlive its address. */
  #comeBack(): void {
    const { signal } = (this.#suspension = new AbortController());
    const connect = (): Promise<void> => dial(this.#options, signal, (link) => this.#resumeOver(link, signal));
    retry(Infinity, signal, connect).catch(() => undefined);
  }

  #resumeOver(link: Link, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.#session.resumeOver(link, Math.random() * 2 ** 32);
    this.#link.close();
    this.#link = this.#watch(link);
    this.stepSoon();
    return new Promise((resolve, reject) => {
      const fail = (): void => {
        reject(new DisconnectReason("no-answer", "the server did not answer"));
      };
      this.#attempt = { succeed: resolve, fail };
      AbortSignal.any([signal, AbortSignal.timeout(this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS)]).onabort = fail;
    });
  }

  /** Returns whether the session is still running. */
  #dispatch(): boolean {
    for (let event; (event = this.#session.poll() as ServiceEvent | undefined);) {
      switch (event.kind) {
        case "connected":
          this.#observer.joined(event.id);
          break;
        case "message":
          this.#observer.message(event);
          break;
        case "suspended":
          this.#comeBack();
          this.#observer.setSuspended(true);
          break;
        case "resumed":
          this.#attempt?.succeed();
          this.#suspension?.abort();
          this.#observer.setSuspended(false);
          break;
        case "ended": {
          const redirect = this.#session.redirection() as Redirect | undefined;
          this.#reason ??= new DisconnectReason(event.code, event.message, event.text, redirect);
          break;
        }
        case "stopped":
          this.#suspension?.abort();
          this.#pacer.stop();
          this.link.close();
          this.#observer.ended(this.#reason ?? new DisconnectReason("unknown", "the connection ended"));
          return false;
      }
    }
    return true;
  }
}

import type { ServiceEvent, Session } from "../core.js";
import { DisconnectReason } from "../reason.js";
import type { Link } from "./link.js";
import { Pacer } from "./pacer.js";

/** Without frames for this long, the display is moved on regardless, so that no backlog builds up. */
const IDLE_DISPLAY_MS = 250;

/** Hears of what happens on a connection, in order. */
export interface Observer {
  joined(id: bigint): void;
  message(event: ServiceEvent & { kind: "message" }): void;
  /** The display is to move on. */
  show(): void;
  /** Comes last. The session may be started again. */
  ended(reason: DisconnectReason): void;
}

/** Runs a started session over its link, until it has stopped. */
export class Connection {
  readonly link: Link;
  readonly #session: Session;
  readonly #observer: Observer;
  readonly #pacer: Pacer;
  #reason: DisconnectReason | undefined;
  #shownAtMs = performance.now();
  #isStepping = false;

  constructor(session: Session, link: Link, observer: Observer) {
    this.link = link;
    this.#session = session;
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
    link.onActivity = () => {
      this.#pacer.stepSoon();
    };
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
        case "ended":
          this.#reason ??= new DisconnectReason(event.code, event.message, event.text);
          break;
        case "stopped":
          this.#pacer.stop();
          this.link.close();
          this.#observer.ended(this.#reason ?? new DisconnectReason("unknown", "the connection ended"));
          return false;
      }
    }
    return true;
  }
}

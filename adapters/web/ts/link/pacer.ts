const TIMER_MS = 25;

/** What a pacer drives. */
export interface Paced {
  /** Reads, dispatches and sends. */
  step(): void;
  setHidden(isHidden: boolean): void;
  /** The page is going away. */
  unload(): void;
}

/**
 * Keeps a connection going whatever the page is doing.
 *
 * A hidden page gets no animation frames, and its timers may fire once a minute. But its sockets
 * still raise events, so every arrival leads to a step too.
 */
export class Pacer {
  // A message to oneself is a task that is never throttled, and runs after a burst of arrivals.
  readonly #wakeUp = new MessageChannel();
  readonly #stopped = new AbortController();
  readonly #timer: ReturnType<typeof setInterval>;
  #isDue = false;

  constructor(paced: Paced) {
    const step = (): void => {
      this.#isDue = false;
      paced.step();
    };
    this.#wakeUp.port1.onmessage = step;
    this.#timer = setInterval(step, TIMER_MS);
    this.stepSoon();

    // A worker has no document.
    if (typeof document === "undefined") return;
    const { signal } = this.#stopped;
    const noteVisibility = (): void => {
      paced.setHidden(document.hidden);
    };
    const noteFreeze = (): void => {
      paced.setHidden(true);
    };
    const noteUnload = (): void => {
      paced.unload();
    };
    document.addEventListener("visibilitychange", noteVisibility, { signal });
    document.addEventListener("freeze", noteFreeze, { signal });
    document.addEventListener("resume", noteVisibility, { signal });
    addEventListener("pagehide", noteUnload, { signal });
    noteVisibility();
  }

  stepSoon(): void {
    if (!this.#isDue) this.#wakeUp.port2.postMessage(undefined);
    this.#isDue = true;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#wakeUp.port1.close();
    this.#stopped.abort();
  }
}

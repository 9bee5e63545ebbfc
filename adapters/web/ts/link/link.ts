/** The browser's means of carrying datagrams. */
export type TransportName = "webrtc" | "websocket";

/** What a data channel and a WebSocket have in common. */
interface Socket extends EventTarget {
  readonly bufferedAmount: number;
  readonly readyState: RTCDataChannelState | number;
  send(datagram: Uint8Array<ArrayBuffer>): void;
}

export interface LinkDescription {
  readonly name: TransportName;
  readonly maxDatagramBytes: number;
  readonly isEncrypted: boolean;
  /** How much may wait in the browser until the core holds back. */
  readonly backlogBytes: number;
}

/** What `take` returns in place of a length. */
const NOTHING = -1;
const CLOSED = -2;

const MAX_WAITING_DATAGRAMS = 4096;
/** The core sends acknowledgements whatever the backlog, so even those need a limit. */
const MAX_BUFFERED_BYTES = 256 << 10;

/** A page that has not run for this long finds only stale datagrams waiting. */
const STALL_MS = 2000;
/** While those are dropped, one is let through this often, so that the core can tell its age. */
const SAMPLE_INTERVAL_MS = 50;
/** A server that sends no messages gives nothing to tell the age by. */
const MAX_DRAIN_MS = 3000;

/** An open data channel or WebSocket, as the core's transport sees it. */
export class Link {
  readonly description: LinkDescription;
  /** Called when there is something to take, or room to send again. */
  onActivity: () => void = () => undefined;
  /** Datagrams that were thrown away because the page was not running when they came. */
  staleDatagrams = 0;

  readonly #socket: Socket;
  readonly #release: () => void;
  #waiting: Uint8Array[] = [];
  #isClosed = false;
  #lastRanAtMs = performance.now();
  #drain: { untilMs: number; nextSampleAtMs: number } | undefined;

  constructor(socket: Socket, description: LinkDescription, release: () => void) {
    this.description = description;
    this.#socket = socket;
    this.#release = release;
    socket.addEventListener("message", (event) => {
      const { data } = event as MessageEvent<unknown>;
      if (data instanceof ArrayBuffer) this.#arrive(new Uint8Array(data));
    });
    socket.addEventListener("bufferedamountlow", () => {
      this.onActivity();
    });
    socket.addEventListener("close", () => {
      this.fail();
    });
  }

  /** Moves the next datagram into the core's buffer, and returns its length. */
  take(into: Uint8Array): number {
    this.#noteRunning();
    const datagram = this.#waiting.shift();
    if (datagram === undefined) return this.#isClosed ? CLOSED : NOTHING;
    into.set(datagram);
    return datagram.length;
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    const { readyState, bufferedAmount } = this.#socket;
    if ((readyState !== "open" && readyState !== WebSocket.OPEN) || bufferedAmount > MAX_BUFFERED_BYTES) return;
    try {
      this.#socket.send(datagram);
    } catch {
      // A datagram may be lost, and an exception must not unwind through the core.
    }
  }

  capacityBytes(): number {
    return Math.max(this.description.backlogBytes - this.#socket.bufferedAmount, 0);
  }

  /** Has the core find the link closed, after what has arrived. */
  fail(): void {
    this.#isClosed = true;
    this.onActivity();
  }

  close(): void {
    this.onActivity = () => undefined;
    this.#isClosed = true;
    this.#release();
  }

  /** The core has had a recent message, so the browser's backlog is over. */
  endDrain(): void {
    this.#drain = undefined;
  }

  #arrive(datagram: Uint8Array): void {
    const nowMs = this.#noteRunning();
    if (this.#drain) {
      if (nowMs < this.#drain.nextSampleAtMs) {
        this.staleDatagrams++;
        return;
      }
      this.#drain.nextSampleAtMs = nowMs + SAMPLE_INTERVAL_MS;
    }
    if (datagram.length <= this.description.maxDatagramBytes && this.#waiting.length < MAX_WAITING_DATAGRAMS) {
      this.#waiting.push(datagram);
      this.onActivity();
    }
  }

  /**
   * A browser keeps what arrives for a frozen page, and hands it all over when the page wakes. The
   * server has long counted that as lost, and resends whatever still matters, so it is dropped.
   */
  #noteRunning(): number {
    const nowMs = performance.now();
    if (nowMs - this.#lastRanAtMs > STALL_MS) {
      this.staleDatagrams += this.#waiting.length;
      this.#waiting = [];
      this.#drain = { untilMs: nowMs + MAX_DRAIN_MS, nextSampleAtMs: nowMs + SAMPLE_INTERVAL_MS };
    } else if (this.#drain && nowMs > this.#drain.untilMs) {
      this.endDrain();
    }
    return (this.#lastRanAtMs = nowMs);
  }
}

/** Waits for a socket to open. It fails if the socket closes first, or when `signal` fires. */
export function opening(socket: EventTarget, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    socket.addEventListener("open", () => {
      resolve();
    });
    socket.addEventListener("close", () => {
      reject(new Error("the server is out of reach"));
    });
    signal.addEventListener("abort", () => {
      reject(signal.reason as Error);
    });
  });
}

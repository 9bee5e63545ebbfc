/** Why a connection ended, or never began. More codes may come. */
export type DisconnectCode =
  | "left"
  | "server-stopped"
  | "kicked"
  | "redirected"
  | "no-answer"
  | "timed-out"
  | "transport-closed"
  | "backlog"
  | "unknown-session"
  | "server-full"
  | "not-admitting"
  | "rejected"
  | "incompatible"
  | "bad-ticket"
  | "already-logged-in"
  | "logged-in-elsewhere"
  | "replaced"
  | "wrong-server-key"
  | "violation"
  | "unknown";

const NETWORK_FAULTS: readonly DisconnectCode[] = [
  "no-answer",
  "timed-out",
  "transport-closed",
  "backlog",
  "unknown-session",
];

/** Where a server sends a client next. The ticket and the key are options of `connect`. */
export interface Redirect {
  /** Whatever the server's game wrote, such as a URL. */
  readonly address: string;
  readonly ticket: Uint8Array | undefined;
  readonly pinnedKey: Uint8Array | undefined;
}

/** Why a connection ended, or never began. Its `message` is a sentence for a log. */
export class DisconnectReason extends Error {
  override readonly name = "DisconnectReason";
  readonly code: DisconnectCode;
  /** What the other side said, if anything. Escape it before showing it. */
  readonly text: string;
  /** Where to go next, if the server said so. */
  readonly redirect: Redirect | undefined;

  constructor(code: DisconnectCode, message: string, text = "", redirect?: Redirect) {
    super(message);
    this.code = code;
    this.text = text;
    this.redirect = redirect;
  }

  /** Whether nobody chose this, so that another try may succeed. */
  get isNetworkFault(): boolean {
    return NETWORK_FAULTS.includes(this.code);
  }
}

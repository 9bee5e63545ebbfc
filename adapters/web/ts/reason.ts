/** Why a connection ended, or never began. More codes may come. */
export type DisconnectCode =
  | "left"
  | "server-stopped"
  | "kicked"
  | "unreachable"
  | "timed-out"
  | "transport-closed"
  | "fell-behind"
  | "full"
  | "refused"
  | "incompatible"
  | "bad-ticket"
  | "already-logged-in"
  | "replaced"
  | "wrong-server-key"
  | "violation"
  | "unknown";

const NETWORK_FAULTS: readonly DisconnectCode[] = ["unreachable", "timed-out", "transport-closed", "fell-behind"];

/** Why a connection ended, or never began. Its `message` is a sentence for a log. */
export class DisconnectReason extends Error {
  override readonly name = "DisconnectReason";
  readonly code: DisconnectCode;
  /** What the other side said, if anything. Escape it before showing it. */
  readonly text: string;

  constructor(code: DisconnectCode, message: string, text = "") {
    super(message);
    this.code = code;
    this.text = text;
  }

  /** Whether nobody chose this, so that another try may succeed. */
  get isNetworkFault(): boolean {
    return NETWORK_FAULTS.includes(this.code);
  }
}

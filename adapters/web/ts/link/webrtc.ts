import { Link, opening } from "./link.js";

/** Takes an offer to the server by the game's own means, and returns its answer. Both are SDP. */
export type Signaller = (offer: string, signal: AbortSignal) => Promise<string>;

const BACKLOG_BYTES = 4096;

function overHttp(url: string | URL): Signaller {
  return async (offer, signal) => {
    // As plain text it needs no preflight, which saves a round trip.
    const response = await fetch(url, { method: "POST", body: offer, signal });
    const text = await response.text();
    if (!response.ok) throw new Error(`the server answered ${String(response.status)}: ${text.trim()}`);
    return text;
  };
}

/** Opens the data channel of protocol/webrtc.md. It contacts no STUN server. */
export async function openChannel(
  server: string | URL | Signaller,
  signal: AbortSignal,
): Promise<[RTCDataChannel, RTCPeerConnection]> {
  const connection = new RTCPeerConnection({ iceServers: [] });
  const channel = connection.createDataChannel("netcore", { ordered: false, maxRetransmits: 0 });
  channel.binaryType = "arraybuffer";
  channel.bufferedAmountLowThreshold = BACKLOG_BYTES / 2;
  const signaller = typeof server === "function" ? server : overHttp(server);
  const negotiate = async (): Promise<void> => {
    const offer = await connection.createOffer();
    await connection.setLocalDescription(offer);
    await connection.setRemoteDescription({ type: "answer", sdp: await signaller(offer.sdp ?? "", signal) });
  };
  try {
    await Promise.all([opening(channel, signal), negotiate()]);
  } catch (error) {
    connection.close();
    throw error;
  }
  return [channel, connection];
}

export async function openWebRtc(server: string | URL | Signaller, signal: AbortSignal): Promise<Link> {
  const [channel, connection] = await openChannel(server, signal);
  const description = {
    name: "webrtc",
    maxDatagramBytes: 1160,
    isEncrypted: true,
    backlogBytes: BACKLOG_BYTES,
  } as const;
  const link = new Link(channel, description, () => {
    // Closing the channel first lets a goodbye leave. Closing the connection would drop it.
    channel.close();
    setTimeout(() => {
      connection.close();
    }, 1000);
  });
  connection.addEventListener("connectionstatechange", () => {
    if (connection.connectionState === "failed") link.fail();
  });
  return link;
}

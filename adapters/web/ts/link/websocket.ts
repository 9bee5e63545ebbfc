import { Link, opening } from "./link.js";

/** Opens the WebSocket of protocol/streams.md. */
export async function openWebSocket(url: string | URL, signal: AbortSignal): Promise<Link> {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const close = (): void => {
    socket.close(1000);
  };
  try {
    await opening(socket, signal);
  } catch (error) {
    close();
    throw error;
  }
  const isEncrypted = socket.url.startsWith("wss:");
  // A WebSocket reports its backlog late, so it is allowed more than a data channel.
  return new Link(socket, { name: "websocket", maxDatagramBytes: 1200, isEncrypted, backlogBytes: 16 << 10 }, close);
}

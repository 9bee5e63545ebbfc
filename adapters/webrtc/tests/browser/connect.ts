export async function connect(url: string): Promise<RTCDataChannel> {
  const connection = new RTCPeerConnection({ iceServers: [] });
  const channel = connection.createDataChannel("netcore", { ordered: false, maxRetransmits: 0 });
  channel.binaryType = "arraybuffer";
  channel.addEventListener("close", () => { connection.close(); });

  const offer = await connection.createOffer();
  await connection.setLocalDescription(offer);
  const headers = { "Content-Type": "application/sdp" };
  const response = await fetch(url, { method: "POST", headers, body: offer.sdp });
  if (!response.ok) throw new Error(await response.text());
  await connection.setRemoteDescription({ type: "answer", sdp: await response.text() });

  return new Promise((resolve, reject) => {
    channel.onopen = () => { resolve(channel); };
    connection.onconnectionstatechange = () => {
      if (connection.connectionState === "failed") reject(new Error("the server is out of reach"));
    };
  });
}

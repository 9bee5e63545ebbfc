import type { Client, ConnectionStats } from "@netcore/web";
import { element, freshPen, show } from "./dom.js";
import { ACCENT, AMBER } from "./draw/palette.js";
import { ChangeView } from "./protocol.js";

const SAMPLE_MS = 500;
const SAMPLES = 60;
const TRANSPORTS = { webrtc: "WebRTC", websocket: "WebSocket" } as const;

interface Sample {
  down: number;
  up: number;
}

/** The figures, the chart of bandwidth, and the sliders. */
export class Panel {
  /** The interest radius. At the slider's end it has no limit. */
  radiusMetres = Infinity;
  readonly #client: Client;
  readonly #samples: Sample[] = [];
  #before: { atMs: number; stats: ConnectionStats } | undefined;

  constructor(client: Client) {
    this.#client = client;
    let [loss, delayMs] = [0, 0];
    slider("radius", (metres, isAtEnd) => {
      this.radiusMetres = isAtEnd ? Infinity : metres;
      this.#sendRadius();
      return isAtEnd ? "whole city" : `${String(metres)} m`;
    });
    slider("simulated-loss", (percent) => {
      client.simulate({ loss: (loss = percent / 100), delayMs });
      return `${String(percent)}%`;
    });
    slider("simulated-delay", (roundTripMs) => {
      client.simulate({ loss, delayMs: (delayMs = roundTripMs / 2) });
      return `${String(roundTripMs)} ms`;
    });
    client.on("connect", () => {
      this.#before = undefined;
      this.#sendRadius();
    });
    setInterval(() => {
      this.#refresh();
    }, SAMPLE_MS);
  }

  #sendRadius(): void {
    // The message clamps it.
    if (this.#client.state === "connected") this.#client.send(ChangeView, Math.min(this.radiusMetres, 1e9));
  }

  #refresh(): void {
    const { state, transport, stats, city, world, prediction } = this.#client;
    const isConnected = state === "connected" && transport !== undefined;
    show("status", isConnected ? TRANSPORTS[transport] : state);
    element("status", HTMLElement).classList.toggle("connected", isConnected);
    if (!stats) return;

    const milliseconds = (time: number): string => `${time.toFixed(0)} ms`;
    show("entities", (city.vehicles().count + city.pedestrians().count).toLocaleString("en"));
    show("round-trip", milliseconds(stats.roundTripMs));
    show("loss", `${(stats.loss * 100).toFixed(1)}%`);
    show("players", String(city.players().length));
    show("behind", milliseconds(world.stats.delayMs));
    show("corrections", String(prediction.stats.corrections));

    const [before, atMs] = [this.#before, performance.now()];
    this.#before = { atMs, stats };
    if (!before) return;
    const rate = (key: "receivedBytes" | "sentBytes"): number =>
      ((stats[key] - before.stats[key]) * 8) / (atMs - before.atMs);
    const sample = { down: rate("receivedBytes"), up: rate("sentBytes") };
    if (this.#samples.push(sample) > SAMPLES) this.#samples.shift();
    show("down", sample.down.toFixed(0));
    show("up", sample.up.toFixed(0));
    drawChart(element("chart", HTMLCanvasElement), this.#samples);
  }
}

/** Calls `apply` now and on each change. It returns the text to show. */
function slider(id: string, apply: (value: number, isAtEnd: boolean) => string): void {
  const input = element(id, HTMLInputElement);
  const read = (): void => {
    input.previousElementSibling?.replaceChildren(apply(input.valueAsNumber, input.value === input.max));
  };
  input.addEventListener("input", read);
  // Otherwise the arrow keys would go on moving it, and not the player.
  input.addEventListener("pointerup", () => {
    input.blur();
  });
  read();
}

function drawChart(canvas: HTMLCanvasElement, samples: readonly Sample[]): void {
  const [pen, width, height] = [freshPen(canvas), canvas.clientWidth, canvas.clientHeight];
  const peak = Math.max(...samples.map(({ down, up }) => Math.max(down, up)), 20);
  const step = 10 ** Math.floor(Math.log10(peak));
  const top = Math.ceil((peak * 1.25) / step) * step;

  pen.fillStyle = "#ffffff14";
  for (const share of [0, 0.5, 1]) pen.fillRect(0, Math.round(share * (height - 1)), width, 1);
  pen.fillStyle = "#8c9bb5";
  pen.font = "10px Inter, system-ui, sans-serif";
  pen.fillText(`${String(top)} kbit/s`, 0, 12);

  const left = width * (1 - (samples.length - 1) / (SAMPLES - 1));
  for (const [key, colour] of [
    ["down", ACCENT],
    ["up", AMBER],
  ] as const) {
    pen.beginPath();
    samples.forEach((sample, index) => {
      pen.lineTo(left + (index * width) / (SAMPLES - 1), (height - 1) * (1 - sample[key] / top));
    });
    Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}22`, lineWidth: 1.5, lineJoin: "round" });
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(left, height);
    pen.fill();
  }
}

// The package reads and writes the golden vectors of the city's payloads.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { load, type MessageType, wire } from "@netcore/web";
import * as city from "@netcore/web/city";
import { ROOT } from "./rig.js";

interface Payload {
  library_id: number;
  delivery: string;
  lane: number;
  direction: string;
  layout: string;
  valid: { value: unknown; hex: string }[];
  invalid: { why: string; hex: string }[];
}

const read = (path: string): Promise<Buffer<ArrayBuffer>> => readFile(new URL(path, ROOT));
const payloads = JSON.parse(String(await read("protocol/vectors/payloads.json"))) as Record<string, Payload>;
await load(await read("adapters/web/wasm/netcore_bg.wasm"));

/** The vectors give angles and rotations as their codes. These are from wire.json. */
const ROTATIONS = new Map([
  [0, [0, 0, 0, 1]],
  [3916365098, [-0.1259231, 0.8820471, -0.2518463, -0.3777694]],
]);

function asInJavaScript(value: unknown, key = ""): unknown {
  if (key === "yaw") return (Number(value) * 360) / 256;
  if (key === "rotation") return ROTATIONS.get(Number(value));
  if (Array.isArray(value)) return value.map((item) => asInJavaScript(item));
  if (typeof value !== "object" || value === null) return value;
  const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [camelCase(name), asInJavaScript(part, name)]));
}

function toJson(value: unknown): string {
  const rounded = (parts: unknown): string[] => (parts as number[]).map((part) => part.toFixed(5));
  return JSON.stringify(value, (key, part: unknown) => (key === "rotation" ? rounded(part) : part));
}

const kebabCase = (name: string): string => name.replace(/(?<=.)[A-Z]/g, "-$&").toLowerCase();

await test("the vectors are there", () => {
  assert.ok(Object.keys(payloads).length >= 22);
});

for (const [name, payload] of Object.entries(payloads)) {
  await test(name, () => {
    const type = (city as Record<string, unknown>)[name] as MessageType;
    assert.deepEqual(
      [type.name, type.id, type.delivery, type.lane, type.direction, wire.layoutOf(type.format)],
      [
        name,
        payload.library_id,
        kebabCase(payload.delivery),
        payload.lane,
        kebabCase(payload.direction),
        BigInt(`0x${payload.layout}`),
      ],
    );
    for (const { value, hex } of payload.valid) {
      assert.equal(toJson(wire.decode(type.format, Buffer.from(hex, "hex"))), toJson(asInJavaScript(value)));
      assert.equal(Buffer.from(wire.encode(type.format, asInJavaScript(value))).toString("hex"), hex);
    }
    for (const { why, hex } of payload.invalid) {
      assert.throws(() => wire.decode(type.format, Buffer.from(hex, "hex")), { name: "Error" }, why);
    }
  });
}

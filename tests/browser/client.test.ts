// The package in Chromium, against the `harbour` example.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test, type TestContext } from "node:test";
import type { Redirect } from "@netcore/web";
import type { JSHandle } from "playwright-core";
import { type Harbour, HARBOUR_MODULE, importInto, launch, LIMITS, openPage, serveSite, startHarbour } from "./rig.js";

const BOATS = 5000;

await test("the package", LIMITS, async (suite) => {
  const [browser, origin] = [await launch(suite), await serveSite(suite)];
  const [{ key, ...server }] = await startHarbour(suite, 1);
  const enter = async (context: TestContext): Promise<JSHandle<Harbour>> =>
    importInto(await openPage(context, browser, origin), HARBOUR_MODULE);

  for (const transport of ["webrtc", "websocket"] as const) {
    const address = { [transport]: server[transport], timeoutMs: 60_000 };

    await suite.test(`exchanges messages with Rust over ${transport}`, async (context) => {
      const seen = await (await enter(context)).evaluate(async ({ visit, until, Letter, letter }, to) => {
        const { client, remarks } = await visit(to);
        const echo = new Promise((resolve) => client.on(Letter, resolve));
        client.send(Letter, letter);
        return { transport: client.transport, letter, echo: await echo, remark: await until(() => remarks[0]) };
      }, address);
      assert.equal(seen.transport, transport);
      assert.deepEqual(seen.echo, seen.letter);
      const fields = 'audience: Crew(5), text: "Straße", serial_number: -1152921504606846976, place: Some([12.5, -80.0])';
      assert.equal(seen.remark, `Letter { ${fields}, dice: [1, 6], seal: [0, 255] }`);
    });

    await suite.test(`delivers its last messages and its goodbye over ${transport}`, async (context) => {
      const [own, nextServerLine] = await startHarbour(context, 1);
      const seen = await (await enter(context)).evaluate(async ({ visit, until, Cargo }, to) => {
        const { client, events, remarks } = await visit(to);
        client.send(Cargo, new Uint8Array(300_000));
        await until(() => remarks[0]);
        await client.disconnect("supper");
        return [...remarks, ...events, client.state];
      }, { ...address, [transport]: own[transport] });
      assert.deepEqual(seen, ["300000 bytes", "connect", "left: supper", "disconnected"]);
      assert.equal(await nextServerLine(), "the client left: supper");
    });

    await suite.test(`holds back while bufferedAmount is high on ${transport}`, async (context) => {
      const seen = await (await enter(context)).evaluate(async ({ visit, until, Cargo, Pulse }, to) => {
        const visitor = await visit(to);
        const { client, remarks } = visitor;
        let bufferedAmount = 20_000;
        for (const { prototype } of [RTCDataChannel, WebSocket]) {
          Object.defineProperty(prototype, "bufferedAmount", { get: () => bufferedAmount });
        }
        const before = { bytes: client.stats?.sentBytes ?? NaN, dropped: client.stats?.droppedMessages ?? NaN, counts: visitor.seen.counts };
        client.send(Cargo, new Uint8Array(20_000));
        client.send(Pulse, {});
        await until(() => visitor.seen.counts > before.counts + 10);
        const held = { sentBytes: (client.stats?.sentBytes ?? NaN) - before.bytes, dropped: (client.stats?.droppedMessages ?? NaN) - before.dropped };
        bufferedAmount = 0;
        return { ...held, remark: await until(() => remarks[0]) };
      }, address);
      assert.ok(seen.sentBytes < 10_000, String(seen.sentBytes));
      // The pulse, and the input of each tick meanwhile.
      assert.ok(seen.dropped >= 1);
      assert.equal(seen.remark, "20000 bytes");
    });
  }

  const address = { ...server, fallbackAfterMs: 60_000, timeoutMs: 60_000 };

  await suite.test("prefers WebRTC, and falls back when it is refused, silent or absent", async (context) => {
    const silent = createServer((socket) => socket.on("error", () => undefined).unref()).listen(0, "127.0.0.1").unref();
    await once(silent, "listening");
    const silentUrl = `http://127.0.0.1:${String((silent.address() as AddressInfo).port)}/`;
    const transports = await (await enter(context)).evaluate(async ({ visit }, [to, nobody]) => {
      const post = async (offer: string): Promise<string> => (await fetch(to.webrtc, { method: "POST", body: offer })).text();
      const visitors = [
        await visit(to),
        await visit({ ...to, webrtc: post }),
        await visit({ ...to, webrtc: "/nothing-here" }),
        await visit({ ...to, webrtc: nobody, fallbackAfterMs: 300 }),
      ];
      Reflect.deleteProperty(globalThis, "RTCPeerConnection");
      return [...visitors, await visit(to)].map(({ client }) => client.transport);
    }, [address, silentUrl] as const);
    assert.deepEqual(transports, ["webrtc", "webrtc", "websocket", "websocket", "websocket"]);
  });

  await suite.test("says why it did not get in", async (context) => {
    const failures = await (await enter(context)).evaluate(async ({ netcore, game, visit, failureOf }, [to, pinned]) => {
      const Remark = netcore.defineMessage({ id: 2, name: "Remark", format: netcore.wire.struct({}) });
      const outdated = await netcore.createClient({ ...game, messages: game.messages.with(1, Remark) });
      const impatient = await netcore.createClient(game);
      return [
        await failureOf(() => outdated.connect(to)),
        await failureOf(() => visit({ ...to, pinnedKey: new Uint8Array(32).fill(9) })),
        await failureOf(() => visit({ ...to, pinnedKey: Uint8Array.from(pinned) })),
        await failureOf(() => visit({ websocket: `ws://${location.host}/nothing-here` })),
        await failureOf(() => visit({})),
        await failureOf(() => Promise.all([impatient.connect(to), impatient.disconnect()])),
        await failureOf(() => impatient.connect(to)),
      ];
    }, [address, key] as const);
    assert.deepEqual(failures, [
      "incompatible: rejected: `Remark` (id 2) is defined differently on the server and the client",
      "wrong-server-key: the server's key is not the pinned one",
      "no failure",
      "no-answer: could not connect (WebSocket: the server is out of reach)",
      "TypeError: connect needs a webrtc or a websocket address",
      "left: the client left",
      "no failure",
    ]);
  });

  await suite.test("refuses bad input, carries on, and stays out once it is kicked", async (context) => {
    const seen = await (await enter(context)).evaluate(async ({ netcore, visit, until, failureOf, Letter, letter, KickMe }, to) => {
      const { client, events } = await visit(to);
      const stranger = netcore.defineMessage({ id: 9, name: "Stranger", format: netcore.wire.bool });
      const changes = [{ dice: [7] }, { dice: [1.5] }, { place: [NaN, 0] }, { place: [1] }, { text: 5 }, { seal: undefined }];
      const failures = [];
      for (const change of changes) {
        failures.push(await failureOf(() => { client.send(Letter, { ...letter, ...change } as typeof letter); }));
      }
      failures.push(await failureOf(() => { client.send(stranger, true); }));
      failures.push(await failureOf(() => { client.simulate({ loss: 5 }); }));
      client.send(KickMe, {});
      await until(() => client.state === "disconnected");
      return { failures, events, afterwards: await failureOf(() => { client.send(KickMe, {}); }) };
    }, address);
    const expected = [/Letter.*range/, /Letter.*type/, /Letter.*NaN/, /2 items/, /Letter.*type/, /`seal` is missing/, /Stranger/, /loss/];
    expected.forEach((pattern, index) => { assert.match(seen.failures[index] ?? "", pattern); });
    assert.deepEqual(seen.events, ["connect", "kicked: as you wish"]);
    assert.match(seen.afterwards, /not connected/);
  });

  await suite.test("resumes on a new link when its own closes, and loses nothing", async (context) => {
    const [{ webrtc, websocket }] = await startHarbour(context, 1, 600);
    const seen = await (await enter(context)).evaluate(async ({ visit, until, Cargo }, to) => {
      const sockets: WebSocket[] = [];
      globalThis.WebSocket = class extends WebSocket {
        constructor(url: string | URL) {
          super(url);
          sockets.push(this);
        }
      };
      let offers = 0;
      const thirdTimeLucky = async (offer: string): Promise<string> => {
        if (++offers < 3) throw new Error("not yet");
        return (await fetch(to.webrtc, { method: "POST", body: offer })).text();
      };
      const visitor = await visit({ ...to, webrtc: thirdTimeLucky });
      const { client, events, remarks, seen: counted } = visitor;
      const [id, sailor, states, transports] = [client.id, await visitor.sailor(), [] as string[], [client.transport]];
      client.on("suspend", () => {
        states.push(client.state);
        client.send(Cargo, new Uint8Array(5000));
      });
      for (const round of [1, 2]) {
        sockets.at(-1)?.close();
        await until(() => remarks.length === round);
        transports.push(client.transport);
      }
      const countsBefore = counted.counts;
      await until(() => counted.counts > countsBefore + 5);
      const isSame = client.id === id && (await visitor.sailor()) === sailor;
      return { events, remarks, states: [...states, client.state], transports, isSame, outOfTurn: counted.countsOutOfTurn };
    }, { ...address, webrtc, websocket });
    assert.deepEqual(seen, {
      events: ["connect", "suspend", "resume", "suspend", "resume"],
      remarks: ["5000 bytes", "5000 bytes"],
      states: ["suspended", "suspended", "connected"],
      transports: ["websocket", "websocket", "webrtc"],
      isSame: true,
      outOfTurn: 0,
    });
  });

  await suite.test("follows a redirect", async (context) => {
    const seen = await (await enter(context)).evaluate(async ({ visit, KickMe }, to) => {
      const { client, events } = await visit({ ...to, joinData: new TextEncoder().encode(to.websocket) });
      const ended = new Promise<Redirect | undefined>((resolve) => client.on("disconnect", ({ redirect }) => { resolve(redirect); }));
      client.send(KickMe, {});
      const { address: websocket, ticket, pinnedKey } = (await ended) ?? {};
      await client.connect({ websocket, ticket, pinnedKey, timeoutMs: to.timeoutMs });
      return { events, transport: client.transport, ticket: [...(ticket ?? [])], key: [...(pinnedKey ?? [])] };
    }, address);
    assert.deepEqual(seen, { events: ["connect", "redirected: ", "connect"], transport: "websocket", ticket: [1, 2], key });
  });

  await suite.test("reads components, and shows the owner's fields only to the owner", async (context) => {
    const seen = await (await enter(context)).evaluate(async ({ visit, until, Sailor, Hull }, to) => {
      const [ann, bob] = [await visit({ ...to, joinData: new TextEncoder().encode("Ann") }), await visit(to)];
      const own = await ann.sailor();
      const remote = await until(() => bob.client.world.entities.get(own.id));
      const boat = await until(() => ann.client.world.entities.get(own.get(Sailor)?.boat ?? 0n));
      await until(() => remote.get(Sailor)?.boat === boat.id);
      const owners = [own.isOwner, remote.isOwner, remote.owner === ann.client.id];
      return { own: own.get(Sailor), remote: remote.get(Sailor), boat: boat.id, hulls: [boat.get(Hull), own.get(Hull)], owners };
    }, address);
    const common = { health: 72.5, rank: "Captain", boat: seen.boat, name: "Ann", gaze: 90 };
    assert.deepEqual(seen.own, { ...common, goldCoins: 2n ** 64n - 1n, route: [3, -4] });
    assert.deepEqual(seen.remote, { ...common, goldCoins: 0n, route: [] });
    assert.deepEqual([seen.hulls, seen.owners], [[{ number: 0 }, undefined], [true, false, true]]);
  });

  await suite.test("calls, proposes, and hears the answers", async (context) => {
    const seen = await (await enter(context)).evaluate(async ({ visit, until, Flag, Knock }, to) => {
      const visitor = await visit(to);
      const [sailor, { world }, heard] = [await visitor.sailor(), visitor.client, [] as string[]];
      world.on(Knock, (times, entity) => entity === sailor && heard.push(`knock ${String(times)}`));
      world.on("change", (entity, { name }) => entity === sailor && heard.push(`change ${name}`));
      world.on("refusal", (_, component) => heard.push(`refusal ${String(component?.name)}`));
      sailor.call(Knock, 3);
      sailor.propose(Flag, { colour: [1, 2, 3], tilt: [0, 1, 0, 0], motto: "onward" });
      sailor.propose(Flag, { colour: [255, 0, 0], tilt: [0, 0, 0, 1], motto: "" });
      await until(() => {
        sailor.proposePose([4, 5, 6], [1, 0, 0, 0]);
        return heard.length === 3 && sailor.pose?.position[0] !== 0;
      });
      return { heard: heard.sort(), flag: sailor.get(Flag), pose: sailor.pose };
    }, address);
    assert.deepEqual(seen.heard, ["change Flag", "knock 3", "refusal Flag"]);
    assert.deepEqual(seen.flag, { colour: [1, 2, 3], tilt: [0, 1, 0, 0], motto: "onward" });
    const parts = [seen.pose?.position, seen.pose?.rotation].flat().map((part) => Math.abs(Math.round(part ?? NaN)));
    assert.deepEqual(parts, [4, 5, 6, 1, 0, 0, 0]);
  });

  await suite.test("gives 5,000 true poses in one call, after a spell of simulated loss and delay", async (context) => {
    const [{ webrtc }] = await startHarbour(context, BOATS);
    const seen = await (await enter(context)).evaluate(async ({ visit, until, Hull }, [to, boats]) => {
      const visitor = await visit(to);
      const { client } = visitor;
      client.simulate({ loss: 0.1, delayMs: 100 });
      await until(() => client.stats && client.stats.roundTripMs > 190 && client.stats.lostDatagrams > 0);
      await until(() => visitor.seen.pulses < visitor.seen.counts);
      client.simulate({});
      await visitor.catchUp(boats);
      const poses = client.world.poses();
      const row = poses.column(Hull, "number").indexOf(4321);
      const inColumns = {
        position: [...poses.positions.subarray(3 * row, 3 * row + 3)],
        yawDegrees: poses.yawsDegrees[row],
        rotation: [...poses.rotations.subarray(4 * row, 4 * row + 4)],
      };
      return { count: poses.count, inColumns, alone: poses.entities[row]?.pose, outOfTurn: visitor.seen.countsOutOfTurn };
    }, [{ webrtc, timeoutMs: 60_000 }, BOATS] as const);
    assert.deepEqual([seen.count, seen.outOfTurn], [BOATS + 2, 0]);
    assert.deepEqual(seen.inColumns, seen.alone);
    assert.ok(Math.abs(seen.inColumns.yawDegrees - 90) <= 5);
  });
});

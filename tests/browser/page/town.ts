// Runs in the page: a client of the `harbour` example's town.

import { type ConnectOptions, createClient, defineComponent, type Step, wire } from "@netcore/web";
import { WalkInput } from "@netcore/web/character";
import { game, until, Visitor } from "./harbour.js";

export { failureOf, until } from "./harbour.js";

export const Pedometer = defineComponent({
  id: 1,
  name: "Pedometer",
  strategy: "predicted",
  format: wire.struct({ ticks: wire.u32 }),
});

/** The latest that any client was lent. */
export const lent: { step?: Step } = {};

function countSteps(step: Step): void {
  lent.step = step;
  step.each(Pedometer, (player, pedometer) => {
    pedometer.ticks += Number((step.input(player, WalkInput)?.forward ?? 0) > 0);
  });
}

/** Waits until it has its player, and sees all four cars. */
export async function moveIn(options: ConnectOptions): Promise<Visitor> {
  const { messages } = game;
  const client = await createClient({ messages, components: [Pedometer], city: {}, prediction: { step: countSteps } });
  const visitor = new Visitor(client);
  await client.connect(options);
  client.city.ready();
  await until(() => client.prediction.controlled && client.city.localPlayer && client.city.vehicles().count === 4);
  return visitor;
}

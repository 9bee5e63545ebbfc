/** Removes the listener that it was returned for. */
export type Unsubscribe = () => void;

type Listener = (...values: never) => void;

/** Listeners, by the name or the type that they listen for. */
export class Listeners {
  // A list is replaced and never changed, so a listener may add and remove others.
  readonly #lists = new Map<unknown, readonly { listener: Listener }[]>();

  add(topic: unknown, listener: Listener): Unsubscribe {
    const added = { listener };
    this.#lists.set(topic, [...(this.#lists.get(topic) ?? []), added]);
    return () => {
      this.#lists.set(topic, this.#lists.get(topic)?.filter((entry) => entry !== added) ?? []);
    };
  }

  has(topic: unknown): boolean {
    return Boolean(this.#lists.get(topic)?.length);
  }

  /** As with the browser's own events, a listener that throws is reported, and stops no other. */
  emit(topic: unknown, ...values: unknown[]): void {
    for (const { listener } of this.#lists.get(topic) ?? []) {
      try {
        listener(...(values as never));
      } catch (error) {
        reportError(error);
      }
    }
  }
}

// Steps through the lines of a log that hold a text, forwards and backwards, and around either end.

import { askForJson } from "./ask.js";

export class LogSearch {
  // The service counts all matches, and names the lines of a batch of them, from match number `start` on.
  #batch = { count: 0, start: 0, lines: [] };
  #place = null;
  #work = Promise.resolve();

  constructor(address, text) {
    Object.assign(this, { address, text });
  }

  // Gives the match that is one step on, or null if there is none. Steps take turns, so that no key press is lost.
  step(direction) {
    const onward = () => (this.#place === null ? Math.min(direction, 0) : this.#place + direction);
    const found = this.#work.then(() => this.#goTo(onward()));
    this.#work = found.catch(console.warn);
    return found;
  }

  async #goTo(place) {
    // Past either end it asks again too, as a running job may have logged more.
    if (this.#lineOf(place) === undefined) this.#batch = await askForJson(this.address, { text: this.text, place });
    const { count } = this.#batch;
    if (!count) return null;
    this.#place = (place + count) % count;
    return { place: this.#place, count, line: this.#lineOf(this.#place) };
  }

  #lineOf(place) {
    return this.#batch.lines[place - this.#batch.start];
  }
}

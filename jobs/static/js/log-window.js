// A window on a job's log. Only the lines near the reader are in the page, so a log of any length is quick.

import { askForJson } from "./ask.js";

const STEP = 300;
const MOST = 3 * STEP;
const NEAR_PX = 600;

export class LogWindow {
  // What the service last said of the whole log.
  state = { total: 0, firstError: null, active: true };
  #highlight = "";
  #first = 0;
  #current = null;
  #work = Promise.resolve();

  constructor(element, address, onChange) {
    Object.assign(this, { element, address, onChange });
  }

  get atBottom() {
    return this.#below < 4;
  }

  showEnd() {
    return this.#inTurn(async () => {
      const piece = this.#end ? await this.#fetch(this.#end) : null;
      if (piece && this.#end + piece.lines.length >= piece.total) this.#append(piece);
      else this.#replace(await this.#fetch(-STEP));
      this.element.scrollTop = this.element.scrollHeight;
    });
  }

  showLine(number) {
    this.#current = number;
    return this.#inTurn(async () => {
      // A held key asks for lines faster than they come.
      if (this.#current !== number) return;
      this.#replace(await this.#fetch(Math.max(number - STEP / 2, 0)));
      const line = this.element.querySelector(".current");
      this.element.scrollTop = (line?.offsetTop ?? 0) - this.element.clientHeight / 3;
    });
  }

  highlight(text) {
    this.#highlight = text;
    this.#current = null;
    for (const line of this.element.children) {
      line.classList.remove("current");
      line.replaceChildren(...marked(line.textContent, text));
    }
  }

  // Adds lines on the side that the reader is near.
  extend() {
    return this.#inTurn(async () => {
      if (this.#first > 0 && this.element.scrollTop < NEAR_PX) {
        const start = Math.max(this.#first - STEP, 0);
        this.#prepend(await this.#fetch(start, this.#first - start));
      } else if (this.#end < this.state.total && this.#below < NEAR_PX) {
        this.#append(await this.#fetch(this.#end));
      }
    });
  }

  checkLength() {
    return this.#inTurn(() => this.#fetch(-1, 1));
  }

  get #end() {
    return this.#first + this.element.childElementCount;
  }

  get #below() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight;
  }

  // One change at a time, as each builds on the lines that are shown. One that fails changes nothing.
  #inTurn(change) {
    this.#work = this.#work.then(change).then(this.onChange, console.warn);
    return this.#work;
  }

  async #fetch(start, count = STEP) {
    const piece = await askForJson(this.address, { start, count });
    this.state = piece;
    return piece;
  }

  #replace(piece) {
    this.#first = piece.start;
    this.element.replaceChildren(...this.#lines(piece));
  }

  #append(piece) {
    this.element.append(...this.#lines(piece));
    const surplus = [...this.element.children].slice(0, -MOST);
    this.#keepingPlace(() => surplus.forEach((line) => line.remove()));
    this.#first += surplus.length;
  }

  #prepend(piece) {
    this.#keepingPlace(() => this.element.prepend(...this.#lines(piece)));
    this.#first = piece.start;
    [...this.element.children].slice(MOST).forEach((line) => line.remove());
  }

  #keepingPlace(changeAbove) {
    const { scrollTop, scrollHeight } = this.element;
    changeAbove();
    this.element.scrollTop = scrollTop + this.element.scrollHeight - scrollHeight;
  }

  #lines({ start, lines }) {
    return lines.map((text, offset) => {
      const line = document.createElement("div");
      line.dataset.number = start + offset + 1;
      line.classList.toggle("failed", text.includes(" - ERROR: "));
      line.classList.toggle("current", start + offset === this.#current);
      line.append(...marked(text, this.#highlight));
      return line;
    });
  }
}

function marked(text, wanted) {
  if (!wanted) return [text];
  const pattern = new RegExp(`(${wanted.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  const mark = (textContent) => Object.assign(document.createElement("mark"), { textContent });
  return text.split(pattern).map((piece, place) => (place % 2 ? mark(piece) : piece));
}

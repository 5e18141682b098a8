// The canvas under the keyboard. The focus stays on the canvas, and the selection moves.

import { commands } from "./commands.js";
import { select } from "./drawing.js";
import { beginMove } from "./edits.js";
import { GRID, nextTo, pointOf } from "./geometry.js";
import { aimHop, beginHop, isDrawingHop } from "./hops.js";
import { everything, present, scene } from "./scene.js";
import { reveal, svg } from "./viewport.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = {
  a: "add",
  "/": "add",
  enter: "open",
  m: "menu",
  contextmenu: "menu",
  f10: "menu",
  h: "hop",
  f2: "rename",
  delete: "delete",
  backspace: "delete",
  p: "properties",
  "+": "closer",
  "=": "closer",
  "-": "further",
  0: "fit",
  "?": "keys",
};
const WITH_CONTROL = { a: "all", c: "copy", x: "cut" };
// The move that lasts for as long as its key is held.
let move = null;

function goTo(item, kept = []) {
  if (!item) return;
  select([...kept.filter((other) => other !== item), item]);
  aimHop(item);
  reveal(pointOf(item));
}

function walk(direction, extend) {
  const selected = present();
  const candidates = isDrawingHop() ? scene.steps : extend ? [...scene.steps, ...scene.notes] : everything();
  goTo(selected.length ? nextTo(selected.at(-1), direction, candidates) : candidates[0], extend ? selected : []);
}

// In the file's order, which also reaches what lies under something else.
function leaf(by) {
  const all = isDrawingHop() ? scene.steps : everything();
  goTo(all.at((all.indexOf(present().at(-1)) + by) % all.length));
}

function nudge([across, down]) {
  move ??= beginMove(scene.selected);
  move.by(across * GRID, down * GRID);
  if (present().length) reveal(pointOf(present().at(-1)));
}

function endMove() {
  move?.end();
  move = null;
}

function actionFor({ key, shiftKey, ctrlKey, metaKey, altKey, repeat }) {
  const [direction, control] = [DIRECTIONS[key], ctrlKey || metaKey];
  if (altKey) return null;
  if (direction && shiftKey) return () => nudge(direction);
  endMove();
  if (direction) return () => walk(direction, control);
  if (control) return commands[WITH_CONTROL[key.toLowerCase()]];
  if (key === "PageDown" || key === "PageUp") return () => leaf(key === "PageUp" ? -1 : 1);
  if (key === "Escape") return () => (isDrawingHop() ? beginHop(null) : select([]));
  // An Enter that is still held from the search must not open the new step.
  return repeat && key === "Enter" ? null : commands[KEYS[key.toLowerCase()]];
}

svg.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (action || event.key === " ") event.preventDefault();
  action?.();
});
svg.addEventListener("keyup", endMove);
svg.addEventListener("blur", endMove);

// What the user can ask of the canvas. A key, or a button with `data-command`, names one of these.

import { inTurn } from "../draft.js";
import { copy, cut } from "./clipboard.js";
import { select } from "./drawing.js";
import { addNote, addStep, detach, remove, rename } from "./edits.js";
import { HALF, inFile, pointOf } from "./geometry.js";
import { beginHop, endHop, isDrawingHop, showHopMenu } from "./hops.js";
import { askForType } from "./palette.js";
import { closePopup, showPopup } from "./popups.js";
import { lastStep, present, scene } from "./scene.js";
import { fit, inView, onScreen, zoomBy } from "./viewport.js";

const ZOOM = 1.25;
const menu = document.getElementById("step-menu");
const renaming = document.getElementById("renaming");

function fire(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

// A step that has just been added is selected before it is there.
function isAwaited() {
  return scene.selected === scene.awaited && !scene.selected.size;
}

async function withCurrent(work) {
  const { selected } = scene;
  if (isAwaited()) await inTurn(() => {});
  const item = present(selected).at(-1);
  if (item) work(item);
}

function beside(item) {
  const [x, y] = pointOf(item);
  return onScreen([x + HALF, y - HALF]);
}

export function open(item) {
  if (item.sort === "hop") return showHopMenu(item, beside(item));
  if (item.sort === "step") return fire("editor:open", { step: item.name });
  fire("editor:note", { note: scene.notes.indexOf(item) });
}

// `data-for` lists when an entry is offered, and `data-if` names what must be true of the step.
export function showMenu(item, point = beside(item)) {
  if (item.sort === "hop") return showHopMenu(item, point);
  const sort = present().length > 1 ? "several" : item.sort;
  for (const entry of menu.querySelectorAll("[data-for]")) {
    entry.hidden = !entry.dataset.for.split(" ").includes(sort) || Boolean(entry.dataset.if && !item[entry.dataset.if]);
  }
  showPopup(menu, point);
}

// At a point, or else where there is room.
export function add(point) {
  const place = point && inFile(point);
  askForType(point, (type) => {
    if (type) return addStep(type, place);
    addNote(place);
    withCurrent(open);
  });
}

function askForName(step) {
  const field = renaming.querySelector("input");
  field.value = step.name;
  renaming.onsubmit = (event) => {
    event.preventDefault();
    closePopup();
    rename(step, field.value);
  };
  showPopup(renaming, beside(step));
  field.select();
}

export const commands = {
  add: () => (isDrawingHop() ? endHop() : add()),
  open: () => withCurrent((item) => (isDrawingHop() ? endHop(item) : open(item))),
  menu: () => withCurrent(showMenu),
  more: (point) => withCurrent((item) => showMenu(item, point)),
  hop: () => (lastStep() || isAwaited()) && beginHop(scene.selected),
  rename: () => withCurrent((item) => item.sort === "step" && askForName(item)),
  copy: () => copy(scene.selected),
  cut: () => cut(scene.selected),
  detach: () => detach(scene.selected),
  delete: () => remove(scene.selected),
  all: () => select([...scene.notes, ...scene.steps]),
  properties: () => document.getElementById("open-properties").click(),
  closer: () => zoomBy(ZOOM),
  further: () => zoomBy(1 / ZOOM),
  fit: () => fit(),
  keys: () => showPopup(document.getElementById("keys"), onScreen(inView(0, 1))),
};

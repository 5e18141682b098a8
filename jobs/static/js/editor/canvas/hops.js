// Drawing a hop, and a hop's menu.

import { drawArrow } from "./drawing.js";
import { addStep, editHop, remove } from "./edits.js";
import { inFile, pointOf } from "./geometry.js";
import { askForType } from "./palette.js";
import { showChoices } from "./popups.js";
import { onScreen, svg } from "./viewport.js";

const isPipeline = document.getElementById("editor").dataset.kind === "pipeline";
const sketch = document.getElementById("sketch");
// The step at which the hop that is being drawn starts.
let source = null;

export function isDrawingHop() {
  return Boolean(source);
}

// With null it ends.
export function beginHop(step) {
  source = step;
  svg.classList.toggle("linking", Boolean(step));
  aimHop(step);
  svg.dispatchEvent(new Event("viewed"));
}

// At a step, or else at a point.
export function aimHop(target, point) {
  const isAimed = source && (point || target) && target !== source;
  sketch.setAttribute("display", isAimed ? "inline" : "none");
  if (isAimed) drawArrow(sketch, target ? { source, target } : { source, point });
}

function kindsOf({ source, target }) {
  return [...source.outlets, ...target.inlets];
}

// In a workflow a hop has its usual kind at first, as in Hop.
function connect(hop) {
  const kinds = kindsOf(hop);
  if (!isPipeline || kinds.length < 2) return editHop(hop, "connect");
  const choices = kinds.map(({ id, label }) => ({ label, run: () => editHop(hop, "connect", { kind: id }) }));
  showChoices(choices, onScreen(pointOf(hop.target)));
}

// Without a target it ends at a new step: at the point, or else beside the step where it starts.
export function endHop(target, point) {
  const from = source;
  beginHop(null);
  if (!from || target === from) return;
  if (target) return connect({ source: from, target });
  async function addTarget(type) {
    const [added] = await addStep(type, point && inFile(point));
    if (added) connect({ source: from, target: added });
  }
  askForType(onScreen(point ?? pointOf(from)), addTarget, true);
}

function insertOn(hop, point) {
  async function insert(type) {
    const [added] = await addStep(type, inFile(pointOf(hop)));
    if (added) editHop(hop, "insert", { step: added.name });
  }
  askForType(point, insert, true);
}

export function showHopMenu(hop, point) {
  const kinds = kindsOf(hop).length > 1 ? kindsOf(hop) : [];
  const entries = [
    ...kinds.map(({ id, label }) => ({ label, holds: hop.kinds.includes(id), run: () => editHop(hop, "set_kind", { kind: id }) })),
    { label: hop.enabled ? "Disable hop" : "Enable hop", run: () => editHop(hop, "enable", { enabled: !hop.enabled }) },
    { label: `Insert ${isPipeline ? "a transform" : "an action"}`, run: () => insertOn(hop, point) },
    { label: "Delete hop", run: () => remove([hop]) },
  ];
  showChoices(entries, point);
}

// Drawing a hop, and a hop's menu.

import { edit } from "../draft.js";
import { drawArrow } from "./drawing.js";
import { addStep, editHop, remove } from "./edits.js";
import { inFile, pointOf } from "./geometry.js";
import { askForType } from "./palette.js";
import { showChoices } from "./popups.js";
import { endsOf, lastStep } from "./scene.js";
import { onScreen, svg } from "./viewport.js";

const isPipeline = document.getElementById("editor").dataset.kind === "pipeline";
const sketch = document.getElementById("sketch");
// The selection at whose last step the hop that is being drawn starts.
let sources = null;

export function isDrawingHop() {
  return Boolean(sources);
}

// With null it ends.
export function beginHop(selected) {
  sources = selected;
  svg.classList.toggle("linking", isDrawingHop());
  aimHop();
}

// At a step, or else at a point.
export function aimHop(target, point) {
  const source = sources && lastStep(sources);
  const isAimed = source && (point || target) && target !== source;
  sketch.setAttribute("display", isAimed ? "inline" : "none");
  if (isAimed) drawArrow(sketch, target ? { source, target } : { source, point });
}

function kindsOf({ source, target }) {
  return [...source.outlets, ...target.inlets];
}

// Either end may still be on its way. In a workflow a hop has its usual kind at first, as in Hop.
function connect(from, to) {
  edit(() => {
    const hop = { source: lastStep(from), target: lastStep(to) };
    if (!hop.source || !hop.target || hop.source === hop.target) return [];
    if (!isPipeline || kindsOf(hop).length < 2) return { do: "connect", ...endsOf(hop) };
    const choices = kindsOf(hop).map(({ id, label }) => ({ label, run: () => editHop(hop, "connect", { kind: id }) }));
    showChoices(choices, onScreen(pointOf(hop.target)));
    return [];
  });
}

// Without a target it ends at a new step: at the point, or else beside the step where it starts.
export function endHop(target, point) {
  const from = sources;
  beginHop(null);
  if (!from) return;
  if (target) return connect(from, [target]);
  const addTarget = (type) => connect(from, addStep(type, point && inFile(point)));
  askForType(point, addTarget, true);
}

function insertOn(hop) {
  function insert(type) {
    const added = addStep(type, inFile(pointOf(hop)));
    edit(() => [...added].map((step) => ({ do: "insert", step: step.name, ...endsOf(hop) })));
  }
  askForType(pointOf(hop), insert, true);
}

export function showHopMenu(hop, point) {
  const kinds = kindsOf(hop).length > 1 ? kindsOf(hop) : [];
  const entries = [
    ...kinds.map(({ id, label }) => ({ label, holds: hop.kinds.includes(id), run: () => editHop(hop, "set_kind", { kind: id }) })),
    { label: hop.enabled ? "Disable hop" : "Enable hop", run: () => editHop(hop, "enable", { enabled: !hop.enabled }) },
    { label: `Insert ${isPipeline ? "a transform" : "an action"}`, run: () => insertOn(hop) },
    { label: "Delete hop", run: () => remove([hop]) },
  ];
  showChoices(entries, point);
}

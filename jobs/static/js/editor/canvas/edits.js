// The edits that the canvas makes. Each takes its place in the draft's queue at once, and is worded when its turn comes.

import { edit } from "../draft.js";
import { draw, place, select } from "./drawing.js";
import { freeSpot, GRID, pointOf } from "./geometry.js";
import { endsOf, lastStep, named, present, scene } from "./scene.js";
import { reveal } from "./viewport.js";

const STEP_APART = 10 * GRID;

// Selects what an edit brings, before it is there, so that the next key already acts on it.
// Gives that selection, which is filled before the next edit's turn.
function bring(worded) {
  select([]);
  const brought = scene.selected;
  scene.awaited = brought;
  let before;
  edit(() => {
    before = new Set([...scene.steps, ...scene.notes]);
    return worded();
  }).then(() => {
    for (const item of [...scene.steps, ...scene.notes]) if (!before.has(item)) brought.add(item);
    draw();
    if (brought === scene.selected && brought.size) reveal(pointOf([...brought][0]));
  });
  return brought;
}

// At a place in the file, or else to the right of the selected step or of the last one.
function spotFor(place, selected) {
  const last = lastStep(selected) ?? scene.steps.at(-1);
  return freeSpot(place ?? (last ? { x: last.x + STEP_APART, y: last.y } : { x: 6 * GRID, y: 6 * GRID }), scene.steps);
}

export function addStep(type, place) {
  const { selected } = scene;
  return bring(() => ({ do: "add", type, ...spotFor(place, selected) }));
}

export function addNote(place) {
  const { selected } = scene;
  return bring(() => ({ do: "add_note", text: "Note", ...spotFor(place, selected) }));
}

export function paste(textOf, place) {
  const { selected } = scene;
  return bring(() => ({ do: "paste", text: textOf(), ...spotFor(place, selected) }));
}

// A move that is shown while it is made, and sent when it ends.
export function beginMove(items) {
  const moving = present(items).filter((item) => item.sort !== "hop");
  const room = (axis) => Math.max(d3.min(moving, (item) => item[axis] + item[`d${axis}`]) ?? Infinity, 0);
  const [left, top] = [-room("x"), -room("y")];
  let [dx, dy] = [0, 0];
  function to(across, down) {
    // Hop cannot show what lies left of 0 or above it.
    const [x, y] = [Math.max(across, left), Math.max(down, top)];
    if (x === dx && y === dy) return;
    for (const item of moving) Object.assign(item, { dx: item.dx + x - dx, dy: item.dy + y - dy });
    [dx, dy] = [x, y];
    place(moving);
  }
  // `onto` is the hop on which a single step was dropped.
  async function end(onto) {
    if (!dx && !dy) return;
    const inserted = () => (onto ? [{ do: "insert", step: moving[0].name, ...endsOf(onto) }] : []);
    await edit(() => [{ do: "move", ...named(items), dx, dy }, ...inserted()]);
    for (const item of moving) Object.assign(item, { dx: item.dx - dx, dy: item.dy - dy });
    place(moving);
  }
  return { to, end, by: (across, down) => to(dx + across, dy + down) };
}

export function remove(items) {
  return edit(() => {
    const hops = present(items).filter((item) => item.sort === "hop");
    const { steps, notes } = named(items);
    const deleted = steps.length || notes.length ? [{ do: "delete", steps, notes }] : [];
    return [...hops.map((hop) => ({ do: "disconnect", ...endsOf(hop) })), ...deleted];
  });
}

export function detach(items) {
  return edit(() => ({ do: "detach", steps: named(items).steps }));
}

export function rename(step, name) {
  return edit(() => ({ do: "rename", step: step.name, name }));
}

// `what` is an edit's name, and `values` the rest of it.
export function editHop(hop, what, values) {
  return edit(() => ({ do: what, ...endsOf(hop), ...values }));
}

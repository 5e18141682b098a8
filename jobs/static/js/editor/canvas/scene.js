// What is on the canvas. Each step, hop and note is one object for as long as it exists, also when it is renamed.
// So an edit that waits for its turn holds the objects, and reads their names when it is sent.

export const scene = {
  steps: [],
  hops: [],
  notes: [],
  // Replaced, never changed, by the user's next choice. Its last item is where the keyboard is.
  selected: new Set(),
  // The selection that an edit on its way will fill.
  awaited: null,
};
let count = 0;

function carryOver(sort, before, after, nameOf) {
  const named = d3.group(before, nameOf);
  const same = after.map((fresh) => named.get(nameOf(fresh))?.shift());
  const kept = new Set(same);
  const renamed = (index) => sort !== "hop" && before.length === after.length && !kept.has(before[index]) && before[index];
  // dx and dy are how far it has been moved beyond what the service has confirmed.
  const made = () => ({ sort, id: `${sort}-${count++}`, dx: 0, dy: 0 });
  return after.map((fresh, index) => Object.assign(same[index] || renamed(index) || made(), fresh));
}

export function takeOutline({ steps, hops, notes }) {
  scene.steps = carryOver("step", scene.steps, steps, (step) => step.name);
  scene.notes = carryOver("note", scene.notes, notes, (note) => note.text);
  const named = new Map(scene.steps.map((step) => [step.name, step]));
  const joined = hops.map((hop) => ({ ...hop, source: named.get(hop.from), target: named.get(hop.to) }));
  const whole = joined.filter((hop) => hop.source && hop.target);
  scene.hops = carryOver("hop", scene.hops, whole, (hop) => hop.source.id + hop.target.id);
  const pairs = new Set(whole.map((hop) => hop.source.id + hop.target.id));
  for (const hop of scene.hops) hop.hasReturn = pairs.has(hop.target.id + hop.source.id);
}

export function everything() {
  return [...scene.steps, ...scene.hops, ...scene.notes];
}

// Those that still exist.
export function present(items = scene.selected) {
  const all = new Set(everything());
  return [...items].filter((item) => all.has(item));
}

export function lastStep(items = scene.selected) {
  return present(items).findLast((item) => item.sort === "step");
}

export function hopsOf(step) {
  return scene.hops.filter((hop) => hop.source === step || hop.target === step);
}

// As an edit names them.
export function named(items) {
  const among = (sort) => present(items).filter((item) => item.sort === sort);
  return { steps: among("step").map((step) => step.name), notes: among("note").map((note) => scene.notes.indexOf(note)) };
}

export function endsOf({ source, target }) {
  return { from: source.name, to: target.name };
}

// Where things are drawn. The measures are those of jobs/graph, so that a file looks the same in every place.

export const HALF = 20;
export const LINE = 14;
// Hop's own, in the file's coordinates.
export const GRID = 16;
const CHARACTER = 6.6;
const SPREAD = 1.25;
const TO_CENTRE = 16;
const SHORTEST_HOP = 14;
const STEEP = 0.6;

export function snap(length) {
  return Math.round(length / GRID) * GRID;
}

// The x and y in the file of a step that is drawn at this point.
export function inFile([x, y]) {
  return { x: x - TO_CENTRE, y: (y - TO_CENTRE) / SPREAD };
}

// A step's centre, a hop's middle, or a note's corner.
export function pointOf(item) {
  if (item.sort === "hop") return d3.interpolate(pointOf(item.source), pointOf(item.target))(0.5);
  const inset = item.sort === "note" ? 0 : TO_CENTRE;
  return [item.x + item.dx + inset, (item.y + item.dy) * SPREAD + inset];
}

function widthOf(lines) {
  return d3.max(lines, (line) => line.length) ?? 0;
}

export function sizeOf(note) {
  const lines = note.text.split("\n");
  return [widthOf(lines) * 6 + 16, lines.length * LINE + 12];
}

// Its left top and its right bottom.
export function boxOf(item) {
  const [x, y] = pointOf(item);
  if (item.sort !== "note") return [[x - HALF, y - HALF], [x + HALF, y + HALF]];
  const [width, height] = sizeOf(item);
  return [[x, y], [x + width, y + height]];
}

export function around(points) {
  return d3.transpose(d3.transpose(points).map((values) => d3.extent(values)));
}

export function overlap([[left, top], [right, bottom]], [from, to]) {
  return left <= to[0] && right >= from[0] && top <= to[1] && bottom >= from[1];
}

// How far a line from the step's centre runs through its tile and the text below it.
function reach(step, across, down) {
  const tile = HALF / Math.max(Math.abs(across), Math.abs(down));
  const lines = step.caption ? [...step.lines, step.caption] : step.lines;
  const side = (widthOf(lines) * CHARACTER) / 2 / Math.max(Math.abs(across), 0.01);
  if (down < STEEP || side < (HALF + 4) / down) return tile;
  return Math.max(tile, Math.min(side, (HALF + lines.length * LINE + 4) / down));
}

// An arrow to a step or a point, measured from the step where it starts. Two hops in opposite directions lie side by side.
export function arrow({ source, target, point = pointOf(target), hasReturn }) {
  const [x, y] = pointOf(source);
  const [angle, length] = [Math.atan2(point[1] - y, point[0] - x), Math.hypot(point[0] - x, point[1] - y)];
  const [across, down] = [Math.cos(angle), Math.sin(angle)];
  let [tail, tip] = [reach(source, across, down) + 3, length - (target ? reach(target, -across, -down) + 4 : 0)];
  if (target && tip - tail < SHORTEST_HOP) [tail, tip] = [HALF + 3, length - HALF - 4];
  const at = (along, aside) => {
    const off = aside + (hasReturn ? 5 : 0);
    return [along * across - off * down, along * down + off * across].map((each) => each.toFixed(1));
  };
  const head = `M${at(tip - 6, -4)}L${at(tip, 0)}L${at(tip - 6, 4)}`;
  return { line: `M${at(tail, 0)}L${at(tip, 0)}`, head, middle: at((tail + tip) / 2, 0) };
}

// The item that an arrow key leads to. One that lies straight ahead goes before a nearer one to the side.
export function nextTo(item, [across, down], candidates) {
  const [x, y] = pointOf(item);
  return d3.least(candidates, (other) => {
    const [dx, dy] = [pointOf(other)[0] - x, pointOf(other)[1] - y];
    const ahead = dx * across + dy * down;
    return ahead > 0 ? ahead + 3 * Math.abs(dx * down + dy * across) : Number.NaN;
  });
}

// On the grid, and further down if a step is there. Hop cannot show what lies left of 0 or above it.
export function freeSpot({ x, y }, steps) {
  const spot = { x: Math.max(snap(x), 0), y: Math.max(snap(y), 0) };
  const isTaken = () => steps.some((step) => Math.abs(step.x - spot.x) < 4 * GRID && Math.abs(step.y - spot.y) < 3 * GRID);
  while (isTaken()) spot.y += 6 * GRID;
  return spot;
}

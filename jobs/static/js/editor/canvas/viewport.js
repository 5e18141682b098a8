// Which part of the drawing is in view: panning and zooming.

import { around, boxOf } from "./geometry.js";
import { everything } from "./scene.js";

// In pixels of the screen, to keep clear of the buttons.
const MARGIN = 80;
// The smallest scale at which a file opens, since its names must be readable.
const READABLE = 0.6;
export const svg = document.getElementById("canvas");
export const world = document.getElementById("world");
const canvas = d3.select(svg);
let isSpaceDown = false;
let corner = [0, 0];

// The canvas begins where the file's coordinates do, and has no end to the right or below.
function bounded({ x, y, k }) {
  return new d3.ZoomTransform(k, Math.min(x, MARGIN - corner[0] * k), Math.min(y, MARGIN - corner[1] * k));
}

// With the space bar, or with the middle button or a finger on the background.
export function pans(event) {
  return isSpaceDown || ((event.button === 1 || Boolean(event.touches)) && !event.target.closest(".node"));
}

const zoom = d3
  .zoom()
  .constrain(bounded)
  .scaleExtent([0.1, 2.5])
  .filter((event) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : pans(event)))
  // A wheel's notch is many times a pinch's.
  .wheelDelta((event) => -Math.max(-25, Math.min(25, event.deltaY)) / 100)
  .on("zoom", ({ transform }) => {
    world.setAttribute("transform", transform);
    document.getElementById("scale").textContent = `${Math.round(transform.k * 100)}%`;
    svg.dispatchEvent(new Event("viewed"));
  });

export function scale() {
  return d3.zoomTransform(svg).k;
}

export function onScreen(point) {
  const [{ left, top }, [x, y]] = [svg.getBoundingClientRect(), d3.zoomTransform(svg).apply(point)];
  return [left + x, top + y];
}

// The point at these fractions of the view's width and height.
export function inView(across, down) {
  return d3.zoomTransform(svg).invert([svg.clientWidth * across, svg.clientHeight * down]);
}

export function zoomBy(factor) {
  zoom.scaleBy(canvas, factor);
}

export function setBounds() {
  [corner] = around([[0, 0], ...everything().flatMap(boxOf)]);
}

export function fit(smallest = 0) {
  const [[left, top], [right, bottom]] = around(everything().length ? everything().flatMap(boxOf) : [[0, 0]]);
  const whole = Math.min(1, (svg.clientWidth - 2 * MARGIN) / (right - left), (svg.clientHeight - 2 * MARGIN) / (bottom - top));
  zoom.scaleTo(canvas, Math.max(whole, smallest));
  if (whole < smallest) zoom.translateTo(canvas, left, top, [MARGIN, MARGIN]);
  else zoom.translateTo(canvas, (left + right) / 2, (top + bottom) / 2);
}

export function fitAtFirst() {
  fit(READABLE);
}

// Pans no further than it takes.
export function reveal(point) {
  const [from, to, margin] = [inView(0, 0), inView(1, 1), MARGIN / scale()];
  const beyond = (axis) => Math.max(from[axis] + margin - point[axis], 0) || Math.min(to[axis] - margin - point[axis], 0);
  zoom.translateBy(canvas, beyond(0), beyond(1));
}

function scroll(event) {
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) return;
  const [across, down] = event.shiftKey ? [event.deltaX + event.deltaY, 0] : [event.deltaX, event.deltaY];
  zoom.translateBy(canvas, -across / scale(), -down / scale());
}

function holdSpace(isDown) {
  isSpaceDown = isDown;
  svg.classList.toggle("panning", isDown);
}

canvas
  .call(zoom)
  .on("dblclick.zoom", null)
  .on("wheel", scroll, { passive: false })
  .on("keydown.space keyup.space", ({ key, type }) => key === " " && holdSpace(type === "keydown"))
  .on("blur.space", () => holdSpace(false));

// Draws the scene, with the classes of jobs/graph, and tells the page what is selected.

import { arrow, HALF, LINE, pointOf, sizeOf } from "./geometry.js";
import { everything, present, scene } from "./scene.js";
import { svg } from "./viewport.js";

// What the page's other parts say of the steps, by name.
export const told = { marks: {}, counters: {}, tags: {} };
const SIGNS = {
  running: "M0-3.5A3.5 3.5 0 1 1-3.5 0",
  paused: "M-1.7-3v6M1.7-3v6",
  completed: "M-3.2 0l2.2 2.4L3.3-2.2",
  failed: "M-2.6-2.6l5.2 5.2M2.6-2.6l-5.2 5.2",
  stopped: "M-3 0h6",
  problem: "M0-3.6v4M0 3.6v0",
  warning: "M0-3.6v4M0 3.6v0",
};
const selectedStep = document.getElementById("selected-step");
let announced = "[]";

function toldOf(subject, step) {
  return Object.hasOwn(told[subject], step.name) ? told[subject][step.name] : undefined;
}

function stateOf(step) {
  const [{ state } = {}, { problems, warnings } = {}] = [toldOf("counters", step), toldOf("marks", step)];
  if (problems?.length) return "problem";
  return state ?? (warnings?.length ? "warning" : "");
}

function titleOf(step) {
  const { problems = [], warnings = [] } = toldOf("marks", step) ?? {};
  return [`${step.name} (${step.title})`, step.description, ...problems, ...warnings].filter(Boolean).join("\n");
}

// The few words above a tile.
function remarkOn(step) {
  const forks = () => scene.hops.filter((hop) => hop.source === step && hop.enabled && hop.style === "main").length > 1;
  const remarks = [
    step.copies !== "1" && `${step.copies} copies`,
    step.partitioned && "partitioned",
    step.parallel && "parallel",
    step.copies_rows && forks() && "copy rows",
  ];
  return toldOf("tags", step) ?? remarks.filter(Boolean).join(", ");
}

// A new item starts as a copy of its sort's shape in the template. Gives only the items whose look has changed,
// since laying all text out again would hold a large file up.
function join(sort, items, lookOf) {
  function hasChanged(item) {
    const before = item.drawn;
    item.drawn = JSON.stringify(lookOf(item));
    return item.drawn !== before;
  }
  const shape = document.getElementById("shapes").content.querySelector(`[data-sort=${sort}]`);
  return d3
    .select(`#${sort}s`)
    .selectChildren()
    .data(items, (item) => item.id)
    .join((enter) => enter.append(() => shape.cloneNode(true)).attr("id", (item) => item.id))
    .filter(hasChanged);
}

function writeLines(text, linesOf, x) {
  const lines = text.selectChildren().data(linesOf).join("tspan");
  lines.attr("x", x).attr("y", (_, row) => (row + 1) * LINE).text((line) => line);
}

function drawSteps() {
  for (const step of scene.steps) step.caption = toldOf("counters", step)?.caption;
  const lookOf = (step) => [step.icon, step.lines, stateOf(step), titleOf(step), remarkOn(step), step.caption];
  const steps = join("step", scene.steps, lookOf)
    .attr("class", (step) => `node ${stateOf(step)}${step.known ? "" : " unknown"}`)
    .attr("data-name", (step) => step.name)
    .attr("aria-label", (step) => step.name);
  steps.select("title").text(titleOf);
  steps.select(".icon").attr("d", (step) => step.icon);
  steps.select(".label").call(writeLines, (step) => step.lines, 0);
  steps.select(".copies").text(remarkOn);
  steps.select(".caption").attr("y", (step) => HALF + 2 + (step.lines.length + 1) * LINE).text((step) => step.caption);
  steps.select(".mark").attr("display", (step) => (SIGNS[stateOf(step)] ? null : "none")).select("path").attr("d", (step) => SIGNS[stateOf(step)]);
}

function drawHops() {
  const kindOf = (hop) => (hop.enabled ? hop.style : "disabled");
  const hops = join("hop", scene.hops, (hop) => [hop.from, hop.to, kindOf(hop), hop.caption])
    .attr("class", (hop) => `hop ${kindOf(hop)}`)
    .attr("aria-label", (hop) => `${hop.from} to ${hop.to}: ${kindOf(hop)}`);
  hops.select("text").text((hop) => hop.caption);
}

function drawNotes() {
  const notes = join("note", scene.notes, (note) => note.text).attr("aria-label", (note) => `Note: ${note.text}`);
  notes.select("rect").attr("width", (note) => sizeOf(note)[0]).attr("height", (note) => sizeOf(note)[1]);
  notes.select("text").call(writeLines, (note) => note.text.split("\n"), 8);
}

function set(element, name, value) {
  if (element && element.getAttribute(name) !== value) element.setAttribute(name, value);
}

export function drawArrow(element, hop) {
  const { line, head, middle } = arrow(hop);
  set(element, "transform", `translate(${pointOf(hop.source)})`);
  set(element.querySelector("text"), "transform", `translate(${middle})`);
  for (const path of element.querySelectorAll("path")) set(path, "d", path.matches(".head") ? head : line);
}

// Only these and their hops, as it runs for each move of the mouse.
export function place(items) {
  const moved = new Set(items);
  for (const item of moved) set(document.getElementById(item.id), "transform", `translate(${pointOf(item)})`);
  for (const hop of scene.hops) if (moved.has(hop.source) || moved.has(hop.target)) drawArrow(document.getElementById(hop.id), hop);
}

function drawSelection() {
  const selected = present();
  d3.select(svg).attr("aria-activedescendant", selected.at(-1)?.id);
  for (const item of everything()) set(document.getElementById(item.id), "aria-current", String(scene.selected.has(item)));
  const steps = selected.filter((item) => item.sort === "step").map((step) => step.name);
  selectedStep.value = steps.length === 1 ? steps[0] : "";
  svg.dispatchEvent(new Event("viewed"));
  if (announced === JSON.stringify(steps)) return;
  announced = JSON.stringify(steps);
  document.dispatchEvent(new CustomEvent("editor:selected", { detail: { steps } }));
}

export function select(items) {
  scene.selected = new Set(items);
  drawSelection();
}

export function draw() {
  drawSteps();
  drawHops();
  drawNotes();
  place([...scene.steps, ...scene.notes]);
  drawSelection();
}

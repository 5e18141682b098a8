// The canvas under the mouse.

import { showBar } from "./bar.js";
import { add, commands, open, showMenu } from "./commands.js";
import { select } from "./drawing.js";
import { beginMove } from "./edits.js";
import { around, boxOf, inFile, overlap, pointOf, snap } from "./geometry.js";
import { aimHop, beginHop, endHop, isDrawingHop } from "./hops.js";
import { closePopup, isPopupOpen } from "./popups.js";
import { hopsOf, present, scene } from "./scene.js";
import { onScreen, pans, scale, svg, world } from "./viewport.js";

// A hand that moves less than this, in pixels, has clicked.
const TREMBLE = 4;
// Where the mouse is, while it is over the canvas.
export let mouse = null;
let closedPopup = false;

function itemOf(element) {
  const drawn = element.closest("[data-sort]");
  return drawn && d3.select(drawn).datum();
}

function itemAt(point, sort) {
  return document.elementsFromPoint(...onScreen(point)).map(itemOf).find((item) => item?.sort === sort);
}

// Each of these three gives what to do as the mouse moves to a point, and when it lets go.
function drawHop(step) {
  select([step]);
  beginHop([step]);
  return { move: (point) => aimHop(itemAt(point, "step"), point), end: (point) => endHop(itemAt(point, "step"), point) };
}

function moveSelected(item, start) {
  if (!scene.selected.has(item)) select([item]);
  const [move, from, x, y] = [beginMove(scene.selected), inFile(start), item.x + item.dx, item.y + item.dy];
  const isLoose = item.sort === "step" && present().length === 1 && !hopsOf(item).length;
  let onto;
  function aimAt(hop) {
    onto = hop;
    d3.selectAll("#hops > *").classed("aimed", (each) => each === hop);
  }
  return {
    move(point) {
      move.to(snap(x + inFile(point).x - from.x) - x, snap(y + inFile(point).y - from.y) - y);
      if (isLoose) aimAt(itemAt(pointOf(item), "hop"));
    },
    end() {
      move.end(onto);
      aimAt(undefined);
    },
  };
}

function selectWithin(start, kept) {
  const band = d3.select("#band");
  return {
    move(point) {
      const box = around([start, point]);
      band.attr("d", `M${box[0]}H${box[1][0]}V${box[1][1]}H${box[0][0]}z`);
      select([...kept, ...[...scene.notes, ...scene.steps].filter((item) => overlap(boxOf(item), box))]);
    },
    end: () => band.attr("d", null),
  };
}

function gestureFor({ target, shiftKey, ctrlKey, metaKey, button }, start) {
  const item = itemOf(target);
  if (item?.sort === "step" && (shiftKey || button === 1 || target.closest(".handle"))) return drawHop(item);
  if (item && item.sort !== "hop") return moveSelected(item, start);
  return selectWithin(start, shiftKey || ctrlKey || metaKey ? present() : []);
}

function press(event) {
  const start = [event.x, event.y];
  let gesture = null;
  event.on("drag", ({ x, y }) => {
    if (!gesture && Math.hypot(x - start[0], y - start[1]) * scale() <= TREMBLE) return;
    gesture ??= gestureFor(event.sourceEvent, start);
    gesture.move([x, y]);
  });
  event.on("end", ({ x, y }) => gesture?.end([x, y]));
}

function click(event) {
  const [item, point] = [itemOf(event.target), d3.pointer(event, world)];
  if (event.detail > 1) return;
  if (isDrawingHop()) return endHop(item?.sort === "step" ? item : null, point);
  if (event.shiftKey || event.ctrlKey || event.metaKey) {
    return item && select(scene.selected.has(item) ? present().filter((other) => other !== item) : [...present(), item]);
  }
  const onlyLetsGo = closedPopup || present().length > 1;
  select(item ? [item] : []);
  if (!item && !onlyLetsGo) add(point);
  if (item?.sort === "hop") showMenu(item, [event.clientX, event.clientY]);
  if (!event.target.closest(".handle")) return showBar(true);
  beginHop([item]);
  endHop();
}

function doubleClick({ target }) {
  const item = itemOf(target);
  if (item?.sort === "hop" || target.closest(".handle")) return;
  closePopup();
  if (item) open(item);
  else commands.properties();
}

function rightClick(event) {
  event.preventDefault();
  const item = itemOf(event.target);
  beginHop(null);
  if (!item) return add(d3.pointer(event, world));
  if (item.sort === "hop" || !scene.selected.has(item)) select([item]);
  showMenu(item, [event.clientX, event.clientY]);
}

function hover(event) {
  mouse = d3.pointer(event, world);
  const item = itemOf(event.target);
  if (isDrawingHop()) aimHop(item?.sort === "step" ? item : null, mouse);
}

const drag = d3
  .drag()
  .container(world)
  .clickDistance(TREMBLE)
  .filter((event) => event.button !== 2 && !pans(event))
  .on("start", press);

d3.select(svg)
  .on("pointerdown", () => {
    closedPopup = isPopupOpen();
  })
  // The middle button would start the browser's own scrolling.
  .on("mousedown", (event) => event.button === 1 && event.preventDefault(), true)
  .call(drag)
  .on("click", click)
  .on("dblclick", doubleClick)
  .on("contextmenu", rightClick)
  .on("mousemove", hover)
  .on("mouseleave", () => {
    mouse = null;
  });

// The buttons above a step that was clicked. They go with that selection, as they cover what lies there.

import { HALF, pointOf } from "./geometry.js";
import { lastStep, scene } from "./scene.js";
import { onScreen, svg } from "./viewport.js";

const bar = document.getElementById("step-bar");
let clicked = null;

function place() {
  const step = clicked === scene.selected && lastStep();
  bar.hidden = !step;
  if (!step) return;
  const [[x, y], stage] = [onScreen([pointOf(step)[0], pointOf(step)[1] - HALF]), svg.getBoundingClientRect()];
  Object.assign(bar.style, { left: `${x - stage.left}px`, top: `${y - stage.top}px` });
}

export function showBar(isShown) {
  clicked = isShown ? scene.selected : null;
  place();
}

svg.addEventListener("viewed", place);
svg.addEventListener("pointerdown", () => showBar(false));
svg.addEventListener("keydown", () => showBar(false));
bar.addEventListener("click", () => showBar(false));

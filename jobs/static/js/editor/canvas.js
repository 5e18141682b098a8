// The canvas, and how it meets the rest of the page.

import "./canvas/keyboard.js";
import { pasteText } from "./canvas/clipboard.js";
import { commands } from "./canvas/commands.js";
import { draw, select, told } from "./canvas/drawing.js";
import { inFile, pointOf } from "./canvas/geometry.js";
import { loadTypes } from "./canvas/palette.js";
import { mouse } from "./canvas/pointer.js";
import { closePopup } from "./canvas/popups.js";
import { present, scene, takeOutline } from "./canvas/scene.js";
import { fitAtFirst, reveal, setBounds, svg } from "./canvas/viewport.js";
import { load } from "./draft.js";

function show({ detail: { outline } }) {
  if (!outline) return;
  takeOutline(outline);
  draw();
  setBounds();
  document.getElementById("first-step").hidden = scene.steps.some((step) => !step.is_start);
  if (svg.ariaBusy) fitAtFirst();
  svg.ariaBusy = null;
}

function revealSelected() {
  const item = present().at(-1);
  if (item) reveal(pointOf(item));
}

// Also when a finding is clicked, and not the step.
function followForm({ detail }) {
  select(scene.steps.filter((step) => step.name === detail.step));
  revealSelected();
}

// A click on the canvas opens the search, where nobody means to paste XML.
function paste(event) {
  const text = event.clipboardData.getData("text/plain");
  const isMeantForField = document.activeElement.closest("input, dialog, #side, #drawer");
  if (isMeantForField && !(document.activeElement.closest("#palette") && /^\s*</.test(text))) return;
  event.preventDefault();
  closePopup();
  svg.focus();
  pasteText(text, mouse && inFile(mouse));
}

function closePanel(panel) {
  svg.focus();
  panel.replaceChildren();
}

document.addEventListener("editor:changed", show);
document.addEventListener("editor:open", followForm);
for (const subject of Object.keys(told)) {
  document.addEventListener(`editor:${subject}`, ({ detail }) => {
    told[subject] = detail.steps;
    draw();
  });
}

// A panel that opens takes room from the canvas.
new ResizeObserver(revealSelected).observe(svg.parentElement);

document.addEventListener("paste", paste);

document.addEventListener("click", ({ target, clientX, clientY }) => {
  const [button, panel] = [target.closest("[data-command]"), target.closest("#side, #drawer")];
  if (panel && target.closest("[data-close]")) closePanel(panel);
  if (!button) return;
  svg.focus();
  commands[button.dataset.command]([clientX, clientY]);
});

document.addEventListener("keydown", ({ key, target, defaultPrevented }) => {
  const panel = target.closest("#side, #drawer");
  if (key === "Escape" && panel && !defaultPrevented) closePanel(panel);
});

svg.focus();
load();
loadTypes();

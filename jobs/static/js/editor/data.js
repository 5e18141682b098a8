// The drawer under the canvas: the canvas is told of the job or unit test that it shows.

import { notify } from "../notices.js";
import "../sniff.js";

const drawer = document.getElementById("drawer");
// What the canvas was last told, by the name of the event.
const told = {};

function tell(name, steps = "{}") {
  if (steps === (told[name] ?? "{}")) return;
  told[name] = steps;
  document.dispatchEvent(new CustomEvent(`editor:${name}`, { detail: { steps: JSON.parse(steps) } }));
}

function follow() {
  const { counters, tags, test } = drawer.firstElementChild?.dataset ?? {};
  if (counters) document.getElementById("last-job").hidden = false;
  if (test !== undefined) document.getElementById("unit-test").value = test;
  if (counters !== told.counters) drawer.querySelector(".found")?.scrollIntoView({ block: "nearest" });
  tell("counters", counters);
  tell("tags", tags);
}

function sniff() {
  const form = drawer.querySelector("[data-sniff]");
  if (!form) return notify("Rows can be sniffed while the draft runs. Run it first, or preview this step.", "error");
  form.elements.transform.value = document.getElementById("selected-step").value;
  if (form.querySelector("button").ariaPressed !== "true") form.requestSubmit();
}

new MutationObserver(follow).observe(drawer, { childList: true });
document.addEventListener("updated", follow);
document.addEventListener("click", ({ target }) => target.closest("[data-sniff-step]") && sniff());

document.addEventListener("keydown", (event) => {
  if (event.key !== "F8") return;
  event.preventDefault();
  document.getElementById("run").click();
});

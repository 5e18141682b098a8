// The drawer under the canvas: it tells the canvas of the shown job's counters, and remembers the chosen unit test.

import { notify } from "../notices.js";
import "../sniff.js";

const drawer = document.getElementById("drawer");
let told = "{}";

function follow() {
  const counters = drawer.querySelector("[data-counters]")?.dataset.counters;
  const test = drawer.querySelector("[data-test]")?.dataset.test;
  if (counters) document.getElementById("last-job").hidden = false;
  if (test !== undefined) document.getElementById("unit-test").value = test;
  if ((counters ?? "{}") === told) return;
  told = counters ?? "{}";
  document.dispatchEvent(new CustomEvent("editor:counters", { detail: { steps: JSON.parse(told) } }));
  const rows = drawer.querySelector(".rows:has(.found)");
  rows?.scrollTo(0, rows.scrollHeight);
}

function close() {
  drawer.replaceChildren();
  follow();
  document.querySelector("#stage [tabindex='0']")?.focus();
}

function sniff() {
  const form = drawer.querySelector("[data-sniff]");
  if (!form) return notify("Rows can be sniffed while the draft runs. Run it first, or preview this step.", "error");
  form.elements.transform.value = document.getElementById("selected-step").value;
  if (form.querySelector("button").ariaPressed !== "true") form.requestSubmit();
}

drawer.addEventListener("htmx:afterSwap", follow);
drawer.addEventListener("keydown", (event) => event.key === "Escape" && close());
document.addEventListener("updated", follow);

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close-drawer]")) close();
  if (target.closest("[data-sniff-step]")) sniff();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "F8") return;
  event.preventDefault();
  document.getElementById("run").click();
});

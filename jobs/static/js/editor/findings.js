// Has the draft checked after each change, without holding anything up, and tells the canvas what was found.

import { address } from "./draft.js";

// Edits often come in a row, and each check takes a process.
const CALM_MS = 300;
const findings = document.getElementById("findings");
let wanted = null;
let isAsking = false;

async function ask() {
  const asked = wanted;
  const response = await fetch(address("findings"), { headers: { "HX-Request": "true" } }).catch(() => null);
  const found = response?.ok && (await response.json());
  if (asked !== wanted) return setTimeout(ask, CALM_MS);
  isAsking = false;
  findings.ariaBusy = null;
  if (!found) return;
  const wasOpen = findings.querySelector("details[open]");
  findings.innerHTML = found.summary;
  findings.querySelector("details")?.toggleAttribute("open", Boolean(wasOpen));
  document.dispatchEvent(new CustomEvent("editor:marks", { detail: { steps: found.steps } }));
}

document.addEventListener("editor:changed", ({ detail }) => {
  if (detail.version === wanted) return;
  wanted = detail.version;
  findings.ariaBusy = "true";
  if (!isAsking) setTimeout(ask, CALM_MS);
  isAsking = true;
});

findings.addEventListener("click", ({ target }) => {
  const step = target.closest("[data-step]")?.dataset.step;
  if (step === undefined) return;
  findings.querySelector("details").open = false;
  document.dispatchEvent(new CustomEvent("editor:open", { detail: { step } }));
});

// The menu's entries and the forms that do not depend on a step's type.

import { address, edit } from "./draft.js";

const side = document.getElementById("side");
// The form that has been typed in since it was last sent.
let typedIn = null;

// As in a step's form, closing it or turning to anything else applies it. After a refusal it can be closed.
function applyOnLeaving(event) {
  const { type, key, target, ctrlKey, metaKey } = event;
  const closes = type === "click" ? target.closest("#side [data-close]") : key === "Escape" && side.contains(target);
  const turnsAway = target.closest("#stage, #toolbar, #drawer") || key === "F8" || (key === "s" && (ctrlKey || metaKey));
  if (!typedIn?.isConnected || !(closes || turnsAway)) return;
  if (closes) event.stopImmediatePropagation();
  const form = typedIn;
  typedIn = null;
  form.requestSubmit();
}

// They take a process to find, so the form does not wait for them.
async function offerPartitions(form) {
  const response = await fetch(`${address("form/offers")}?${new URLSearchParams({ step: form.elements.about.value })}`);
  if (!response.ok) return;
  const { offers, streams } = await response.json();
  const fields = new Set(streams.flatMap((stream) => stream.fields.map((field) => field.name)));
  form.querySelector("#partition-schemas").append(...(offers.partition ?? []).map((name) => new Option(name)));
  form.querySelector("#partition-fields").append(...[...fields].map((name) => new Option(name)));
}

document.addEventListener("click", ({ target }) => {
  const settings = target.closest("[data-set]")?.dataset.set;
  if (settings) edit({ do: "set", step: document.getElementById("selected-step").value, ...JSON.parse(settings) });
});

document.addEventListener("editor:note", ({ detail }) => {
  htmx.ajax("GET", `${address("settings/note")}?step=${detail.note}`, side);
});

for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, applyOnLeaving, true);
side.addEventListener("input", ({ target }) => (typedIn = target.closest(".general-form")));
side.addEventListener("click", ({ target }) => {
  if (target.closest("[data-remove-pair]")) typedIn = target.closest(".general-form");
});
side.addEventListener("submit", () => (typedIn = null));

document.addEventListener("editor:applied", () => {
  if (side.contains(document.activeElement)) side.querySelector("[data-close]").click();
  else side.replaceChildren();
});

side.addEventListener("htmx:afterSettle", () => {
  side.querySelector(".general-form .body :is(input, select, textarea)")?.focus();
  if (side.querySelector("#partition-schemas")) offerPartitions(side.querySelector("form"));
});

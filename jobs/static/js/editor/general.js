// The menu's entries and the forms that do not depend on a step's type.

import { address, edit } from "./draft.js";

const side = document.getElementById("side");

document.addEventListener("click", ({ target }) => {
  const settings = target.closest("[data-set]")?.dataset.set;
  if (settings) edit({ do: "set", step: document.getElementById("selected-step").value, ...JSON.parse(settings) });
});

document.addEventListener("editor:note", ({ detail }) => {
  htmx.ajax("GET", `${address("settings/note")}?step=${detail.note}`, side);
});

document.addEventListener("editor:applied", () => side.querySelector("[data-close]")?.click());

side.addEventListener("htmx:afterSettle", () => {
  side.querySelector("[data-general] .body :is(input, select, textarea)")?.focus();
});

// The menu's entries and the forms that do not depend on a step's type.

import { address, edit } from "./draft.js";

const side = document.getElementById("side");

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

document.addEventListener("editor:applied", () => side.querySelector("[data-close]")?.click());

side.addEventListener("htmx:afterSettle", () => {
  side.querySelector(".general-form .body :is(input, select, textarea)")?.focus();
  if (side.querySelector("#partition-schemas")) offerPartitions(side.querySelector("form"));
});

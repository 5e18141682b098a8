// The jobs that are ticked in the history. They stay so through live updates, filters, paging, a reload and Back.

import { ask } from "./ask.js";

const selected = new Set(history.state?.ticked);
const bulk = document.getElementById("bulk");
let asking = false;

function boxes() {
  return [...document.querySelectorAll("[data-select]")];
}

function notShown() {
  const shown = [...document.querySelectorAll("tr:not(.outdated) [data-select]")].map((box) => box.value);
  return [...selected].filter((number) => !shown.includes(number));
}

function show() {
  // While the list is not what the filters show, nothing acts on it in bulk.
  const disabled = document.getElementById("history").matches("[aria-busy], :has(#filter-error)");
  for (const box of boxes()) Object.assign(box, { checked: selected.has(box.value), disabled });
  for (const button of bulk.querySelectorAll("[name=action]")) button.disabled = disabled;
  const ticked = boxes().filter((box) => box.checked).length;
  const all = document.getElementById("select-all");
  if (all) Object.assign(all, { checked: ticked === boxes().length, indeterminate: ticked % boxes().length > 0, disabled });
  bulk.hidden = !selected.size;
  bulk.elements.ids.value = [...selected].join();
  bulk.querySelector("output").value = `${selected.size} selected${elsewhere()}`;
}

function elsewhere() {
  return notShown().length ? `, ${notShown().length} not shown` : "";
}

function change(how, numbers) {
  for (const number of numbers) selected[how](number);
  if (numbers.length) store();
  show();
}

function store() {
  history.replaceState({ ticked: [...selected] }, "");
}

function tick({ target }) {
  const chosen = target.id === "select-all" ? boxes() : boxes().filter((box) => box === target);
  change(target.checked ? "add" : "delete", chosen.map((box) => box.value));
}

function clear() {
  change("delete", [...selected]);
}

// A ticked job that is not in the list may be on another page, or be no more.
async function forgetDeleted() {
  if (asking || !notShown().length) return;
  asking = true;
  const response = await ask(bulk.dataset.deleted, { method: "POST", body: new FormData(bulk) }).catch(() => null);
  change("delete", response?.ok ? await response.json().catch(() => []) : []);
  asking = false;
}

function confirmAction(event) {
  const button = event.target.closest("[name=action]");
  const question = `${button?.textContent} ${selected.size} job${selected.size === 1 ? "" : "s"}${elsewhere()}?`;
  if (button && !confirm(question)) event.preventDefault();
}

if (bulk) {
  document.addEventListener("change", tick);
  document.addEventListener("updated", show);
  document.addEventListener("updated", forgetDeleted);
  addEventListener("hashchange", store);
  bulk.addEventListener("click", confirmAction);
  bulk.addEventListener("reset", clear);
  bulk.addEventListener("done", clear);
  show();
  forgetDeleted();
}

// A step's form in the side panel: it opens, applies what was changed, and follows the draft.

import { notify, notifyOfFailure } from "../notices.js";
import { address, edit } from "./draft.js";
import { element, entries } from "./form-controls.js";
import { setOffers } from "./form-picker.js";

const side = document.getElementById("side");
const template = document.getElementById("step-form");
// What the service told of the open step. The controls change its `values` and `newName` in place.
let form = null;
let applying = null;
let wanted = null;
let marks = {};
let offersWanted = 0;

const shown = () => side.querySelector(".step-form");
const snapshot = ({ name, newName = name, values }) => JSON.stringify([newName, values]);
const isChanged = () => Boolean(shown()) && snapshot(form) !== form.applied;

async function ask(name, query, options) {
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
  return fetch(`${address(name)}?${new URLSearchParams(query)}`, { headers, ...options }).catch(() => {
    notify("The service is not answering.", "error");
  });
}

async function open(step) {
  wanted = step;
  if (!(await settle())) return;
  const response = await ask("form", { step });
  if (!response?.ok) return response && notifyOfFailure(response);
  const told = await response.json();
  // The form that was there may have been typed in meanwhile.
  if (wanted !== step) return;
  if (isChanged()) return open(step);
  draw(told);
  shown().elements.namedItem("step-name").select();
  shown().elements.namedItem("step-name").focus();
}

function draw(told) {
  const known = { offers: form?.offers, streams: form?.name === told.name ? form.streams : [] };
  form = Object.assign(told, known, { newName: told.name, applied: snapshot(told), suggest, watchers: [] });
  side.replaceChildren(template.content.cloneNode(true));
  side.querySelector("h2").textContent = form.title;
  const name = side.querySelector('[name="step-name"]');
  name.value = form.name;
  name.addEventListener("input", () => (form.newName = name.value));
  const failure = form.failure && `Its settings cannot be edited here and stay as they are, since ${form.failure}.`;
  const notes = [failure, ...form.unreadable.map((text) => `The ${text}. Applying this form clears it.`)];
  const callouts = notes.filter(Boolean).map((textContent) => element("p", { className: "callout paused", textContent }));
  side.querySelector(".options").append(...callouts, ...(form.failure ? [] : entries(form, form.root, form.values)));
  showState();
  showFindings();
  loadOffers();
}

// It keeps the user's place.
function redraw(told) {
  const focused = side.contains(document.activeElement) && document.activeElement.name;
  const [top, isOpen] = [side.querySelector(".body").scrollTop, side.querySelector("details[open]")];
  draw(told);
  side.querySelector("details")?.toggleAttribute("open", Boolean(isOpen));
  side.querySelector(".body").scrollTop = top;
  if (focused) side.querySelector(`[name="${CSS.escape(focused)}"]`)?.focus();
}

async function refresh({ reverts = false } = {}) {
  const asked = form;
  const response = await ask("form", { step: form.name });
  const told = response?.ok && (await response.json());
  if (!response || form !== asked || !shown()) return;
  if (!told) {
    if (reverts || !isChanged()) side.replaceChildren();
  } else if (reverts || (snapshot(told) !== form.applied && !isChanged()) || form.unreadable.length > told.unreadable.length) {
    redraw(told);
  } else if (snapshot(told) === form.applied) {
    Object.assign(form, { seen: told.seen, steps: told.steps });
  }
}

// One request at a time, as each may take a process, and would hold one of the browser's few connections.
async function loadOffers() {
  setOffers(form);
  if (offersWanted++) return;
  const step = form.name;
  const response = await ask("form/offers", { step });
  const told = response?.ok && (await response.json());
  if (told) Object.assign(form, form.name === step ? told : { offers: told.offers });
  const isBehind = offersWanted > 1;
  offersWanted = 0;
  setOffers(form);
  showState();
  if (isBehind && shown()) loadOffers();
}

// The service knows a row by its place at the last apply.
function renumber(value) {
  if (Array.isArray(value)) value.forEach((row, place) => (row["@"] = place));
  if (value && typeof value === "object") Object.values(value).forEach(renumber);
  return value;
}

async function apply() {
  const [applied, { name: step, newName: name, seen }] = [form, form];
  if (!shown().reportValidity()) return false;
  const values = structuredClone(form.values);
  if (!(await edit({ do: "configure", step, name, values, seen }))) return false;
  renumber(applied.values);
  Object.assign(applied, { name: name === step ? step : name.trim(), applied: snapshot({ name, values: renumber(values) }) });
  if (form === applied && shown()) await refresh();
  showState();
  return true;
}

// Whether the draft has all that the form shows.
async function settle({ always = false } = {}) {
  while (applying) if (!(await applying)) return false;
  if (!always && !isChanged()) return true;
  applying = apply().finally(() => (applying = null));
  return applying;
}

// Gives the rows for Get fields, or null once the user has been told why not.
async function suggest(path) {
  if (!(await settle())) return null;
  const response = await ask("form/rows", { step: form.name, path }, { method: "POST" });
  if (!response?.ok) return response && notifyOfFailure(response);
  side.querySelector(`[data-list="${path}"]`)?.dispatchEvent(new CustomEvent("rows", { detail: await response.json() }));
}

function showState() {
  if (!shown()) return;
  form.watchers.forEach((watcher) => watcher());
  side.querySelector("[data-revert]").disabled = !isChanged();
  side.querySelector("[data-state]").textContent = isChanged() ? "Not applied yet" : "";
}

function showFindings() {
  if (!shown()) return;
  const { problems = [], warnings = [] } = marks[form.name] ?? {};
  const callouts = (texts, state) => texts.map((textContent) => element("p", { className: `callout ${state}`, textContent }));
  side.querySelector(".findings").replaceChildren(...callouts(problems, "failed"), ...callouts(warnings, "paused"));
}

// Closing applies what was typed, so the panel stays until that has worked.
async function closeOnceApplied(event) {
  const closes = event.type === "click" ? event.target.closest("#side [data-close]") : event.key === "Escape";
  if (!closes || !isChanged() || event.target.closest('.script, [aria-expanded="true"]')) return;
  event.stopImmediatePropagation();
  if (await settle()) side.querySelector(".step-form [data-close]")?.click();
}

document.addEventListener("editor:open", ({ detail }) => open(detail.step));
document.addEventListener("editor:changed", ({ detail }) => detail.outline && shown() && !applying && refresh());
document.addEventListener("editor:marks", ({ detail }) => {
  marks = detail.steps;
  showFindings();
  if (shown()) loadOffers();
});
for (const type of ["click", "keydown"]) window.addEventListener(type, closeOnceApplied, true);
// Whatever the user does next, such as a preview or a save, it is with what they have typed.
for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => target.closest("#stage, #toolbar, #drawer") && !applying && settle(), true);
}
window.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key.toLowerCase() === "s" && (ctrlKey || metaKey) && settle(), true);
document.addEventListener("htmx:confirm", async (event) => {
  if (event.defaultPrevented || !isChanged()) return;
  event.preventDefault();
  if (await settle()) event.detail.issueRequest();
});
window.addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());

side.addEventListener("input", showState);
side.addEventListener("click", ({ target }) => target.closest("[data-revert]") && refresh({ reverts: true }));
side.addEventListener("submit", (event) => {
  if (event.target !== shown()) return;
  event.preventDefault();
  settle({ always: form.unreadable.length > 0 });
});
side.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && shown()?.requestSubmit());

// Keeps parts of a page up to date, changing only what differs. aim.js says which changes wait for the user.
//
//   data-live="URL"      on an element with an id: is fetched again every second, and after each action
//   data-query="a=b"     on that element: the query that it shows. It is busy until that is the one in the address
//   data-keys="a b"      on that element: its share of the address's query, where the page has another such part
//   data-every="15"      on that element: so many seconds apart, where each second would cost too much
//   data-settled         on that element: will not change by itself
//   data-in-place        on or around links within it: their query is shown without leaving the page
//   data-filters="ID"    on a form: its values become the query of that live element
//   data-reveal          on an element within it: is scrolled into view when the query changes
//   data-keep            on an element with an id within it: is left as it is
//   data-keep-edits      on a form within it: is left while it holds something unsaved, until that is sent

import { heldRows, hold, steadily } from "./aim.js";
import { ask } from "./ask.js";
import { notifyOfFailure } from "./notices.js";
import { markUnreadable } from "./unreadable.js";

const EVERY_MS = 1000;
const PATIENCE_MS = 15000;
const offline = document.getElementById("offline");
// The newest request of each live element, by its id, while it is under way.
const requests = new Map();
let chosenQuery = location.search;
let seconds = 0;

Idiomorph.defaults.callbacks.beforeNodeMorphed = (shown, fresh) => {
  if (shown.matches?.("[data-keep]")) return shown.id !== fresh.id;
  if (shown.matches?.("[data-keep-edits]")) return !isEdited(shown);
  return true;
};
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, _, change) => name !== "open" || change !== "remove";

function isEdited(form) {
  return [...form.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
}

function pairsOf(query, isWanted) {
  return [...new URLSearchParams(query)].filter(([key, value]) => value && isWanted(key));
}

function owns(part, key) {
  return part.dataset.keys?.split(" ").includes(key) ?? true;
}

function shareOf(part, query) {
  return new URLSearchParams(pairsOf(query, (key) => owns(part, key))).toString();
}

function isBehind(part) {
  return "query" in part.dataset && shareOf(part, part.dataset.query) !== shareOf(part, location.search);
}

// The address changes at once, and the part as soon as the service answers.
function go(part, query) {
  const others = pairsOf(location.search, (key) => !owns(part, key));
  const whole = new URLSearchParams([...others, ...pairsOf(query, (key) => owns(part, key))]).toString();
  history.replaceState(history.state, "", whole ? `?${whole}` : location.pathname);
  chosenQuery = location.search;
  delete part.dataset.settled;
  part.ariaBusy = isBehind(part) || null;
  document.dispatchEvent(new Event("updated"));
  update(part, true);
}

// A part `follows` the user's own action, and then holds nothing back.
async function update(part, follows = isBehind(part)) {
  const held = follows ? "" : heldRows(part);
  const request = ask(`${part.dataset.live}?${shareOf(part, location.search)}`, {
    headers: { "Held-Rows": held },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  requests.set(part.id, request);
  const response = await request.catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (requests.get(part.id) !== request) return;
  requests.delete(part.id);
  if (html && !follows && held !== heldRows(part)) return update(part);
  steadily(part, follows, () => {
    offline.hidden = Boolean(response) && response.status < 500;
    if (html) show(part, html, follows);
  });
  if (offline.hidden && !response.ok) giveUp(part, response);
}

function show(part, html, follows) {
  const moved = isBehind(part);
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html });
  // What is held back has yet to be fetched.
  if (!follows && hold(part, fresh.content)) delete fresh.content.getElementById(part.id).dataset.settled;
  htmx.swap(part, fresh.innerHTML, { swapStyle: "morph", swapDelay: 0, settleDelay: 0 }, { contextElement: part });
  if (moved) part.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  document.dispatchEvent(new Event("updated"));
}

function giveUp(part, response) {
  part.dataset.settled = "";
  notifyOfFailure(response);
}

function changing() {
  return [...document.querySelectorAll("[data-live]:not([data-settled])")];
}

function poll(isDue) {
  if (!document.hidden) changing().filter((part) => isDue(part) && !requests.has(part.id)).forEach((part) => update(part));
}

function tick() {
  seconds += 1;
  poll((part) => seconds % (part.dataset.every ?? 1) === 0 || isBehind(part));
}

function filter(form) {
  const values = markUnreadable(form, new FormData(form));
  const asked = new URLSearchParams(location.search);
  const differs = [...form.elements].some(({ name }) => (values.get(name) ?? "") !== (asked.get(name) ?? ""));
  if (differs) go(document.getElementById(form.dataset.filters), values);
}

setInterval(tick, EVERY_MS);
document.addEventListener("visibilitychange", () => poll(() => true));
// Back from a link within the page leads to an earlier query, which the filters do not show.
addEventListener("popstate", () => location.search !== chosenQuery && location.reload());
document.addEventListener("done", () => changing().forEach((part) => update(part, true)));

document.addEventListener("htmx:afterRequest", ({ target }) => target.matches("[data-keep-edits]") && target.reset());

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const part = link?.closest("[data-in-place]")?.closest("[data-live]");
  if (part && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(part, link.getAttribute("href"));
  }
});

for (const form of document.querySelectorAll("[data-filters]")) {
  // A date that is left half typed makes no change event.
  for (const field of form.elements) for (const type of ["change", "focusout"]) field.addEventListener(type, () => filter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
}

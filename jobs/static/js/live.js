// Keeps parts of a page up to date, changing only what differs.
//
//   data-live="URL"      on an element with an id: is fetched again every second, and after each action
//   data-query="a=b"     on that element: is sent along, and becomes the page's own query
//   data-settled         on that element: will not change by itself
//   data-in-place        on or around links within it: their query is shown without leaving the page
//   data-filters="ID"    on a form: its values become the query of that live element
//   data-reveal          on an element within it: is scrolled into view when the query changes
//   data-keep            on an element with an id within it: is left as it is
//   data-keep-edits      on a form within it: is left while it holds something unsaved, until that is sent

import { notifyOfFailure } from "./notices.js";

const EVERY_MS = 1000;
const PATIENCE_MS = 15000;
const offline = document.getElementById("offline");
// The newest request of each live element, by its id, while it is under way.
const requests = new Map();

Idiomorph.defaults.callbacks.beforeNodeMorphed = (shown, fresh) => {
  if (shown.matches?.("[data-keep]")) return shown.id !== fresh.id;
  if (shown.matches?.("[data-keep-edits]")) return !isEdited(shown);
  return true;
};
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, _, change) => name !== "open" || change !== "remove";

function isEdited(form) {
  return [...form.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
}

async function update(part, query = part.dataset.query ?? "") {
  const request = fetch(`${part.dataset.live}?${query}`, {
    headers: { "HX-Request": "true", "HX-Current-URL": location.href },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  requests.set(part.id, request);
  const response = await request.catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (requests.get(part.id) !== request) return;
  requests.delete(part.id);
  offline.hidden = Boolean(response) && response.status < 500;
  if (html) show(part, html, query);
  else if (response?.headers.has("HX-Redirect")) location.assign(response.headers.get("HX-Redirect"));
  else if (offline.hidden && !response.ok) giveUp(part, response);
}

function show(part, html, query) {
  const moved = "query" in part.dataset && query !== part.dataset.query;
  htmx.swap(part, html, { swapStyle: "morph", swapDelay: 0, settleDelay: 0 }, { contextElement: part });
  if (moved) {
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
    part.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  }
  document.dispatchEvent(new Event("updated"));
}

function giveUp(part, response) {
  part.dataset.settled = "";
  notifyOfFailure(response);
}

function changing() {
  return [...document.querySelectorAll("[data-live]:not([data-settled])")];
}

function poll() {
  if (!document.hidden) changing().filter((part) => !requests.has(part.id)).forEach((part) => update(part));
}

function filter(form) {
  const given = [...new FormData(form)].filter(([, value]) => value);
  update(document.getElementById(form.dataset.filters), new URLSearchParams(given).toString());
}

setInterval(poll, EVERY_MS);
document.addEventListener("visibilitychange", poll);
document.addEventListener("done", () => changing().forEach((part) => update(part)));

document.addEventListener("htmx:afterRequest", ({ target }) => target.matches("[data-keep-edits]") && target.reset());

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const part = link?.closest("[data-in-place]")?.closest("[data-live]");
  if (part && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    update(part, link.getAttribute("href").slice(1));
  }
});

for (const form of document.querySelectorAll("[data-filters]")) {
  form.addEventListener("change", () => filter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
}

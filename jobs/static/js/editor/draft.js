// The page's line to its draft: it sends one change at a time, keeps the version, and does undo and redo.

import { notify, notifyOfFailure } from "../notices.js";

const editor = document.getElementById("editor");
const version = document.getElementById("draft-version");
const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
let latest = Promise.resolve();
let unsent = 0;
// The latest request of a form or a button, which may bring a new version.
let formAnswered = Promise.resolve();

// Of what lies under /drafts/ID/.
export function address(name) {
  return new URL(`../${name}/`, new URL(editor.dataset.outline, location));
}

// The answer, or null once the user has been told why not.
export async function request(name, options, as = "json") {
  try {
    const response = await fetch(address(name), { headers, ...options });
    if (response.ok) return await response[as]();
    await notifyOfFailure(response);
  } catch {
    notify("The service is not answering.", "error");
  }
  return null;
}

function announce(detail) {
  if (detail) document.dispatchEvent(new CustomEvent("editor:changed", { detail }));
  return detail;
}

export function inTurn(work) {
  const afterForm = () => formAnswered.then(work);
  latest = latest.then(afterForm, afterForm);
  return latest;
}

// After a refusal the page is told how the draft really is.
function post(name, valuesOf = () => ({})) {
  unsent += 1;
  return inTurn(async () => {
    const body = new URLSearchParams({ ...valuesOf(), version: version.value });
    const isEmpty = body.get("edit") === "[]";
    const state = isEmpty ? null : await request(name, { method: "POST", body });
    unsent -= 1;
    if (!isEmpty) announce(state ?? (await request("outline")));
    return state;
  });
}

// Takes one edit, or a list that is undone as one, or a function that gives either when its turn has come.
export function edit(edits) {
  return post("edit", () => ({ edit: JSON.stringify(typeof edits === "function" ? edits() : edits) }));
}

export function load() {
  return inTurn(async () => announce(await request("outline")));
}

function show({ detail }) {
  version.value = detail.version;
  document.getElementById("undo").disabled = !detail.can_undo;
  document.getElementById("redo").disabled = !detail.can_redo;
  document.getElementById("unsaved").hidden = !detail.is_unsaved;
  Object.assign(document.getElementById("branch"), { hidden: !detail.branch, textContent: `On ${detail.branch}` });
  // A form's answer has no room for the outline.
  if (!detail.outline) load();
}

function takeShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.target.closest("input, textarea, [contenteditable], dialog")) return;
  const name = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  if (!name) return;
  event.preventDefault();
  post(name);
}

// A form waits for the edits before it, and those after it wait for its answer. Else one would have a stale version.
function waitForEdits(event) {
  if (!unsent || event.detail.verb !== "post") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  inTurn(() => event.detail.issueRequest(true));
}

function holdEdits({ target, detail: { xhr, requestConfig } }) {
  if (requestConfig.verb !== "post") return;
  const answered = new Promise((resolve) => xhr.addEventListener("loadend", resolve));
  // A form that has left the page meanwhile cannot tell it of the new version.
  formAnswered = answered.then(async () => target.isConnected || announce(await request("outline")));
}

document.addEventListener("htmx:confirm", waitForEdits);
document.addEventListener("htmx:beforeSend", holdEdits);
document.addEventListener("editor:changed", show);
// A form of a tab that is behind is refused, and the tab catches up.
document.addEventListener("htmx:responseError", ({ detail }) => detail.xhr.status === 409 && load());
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
document.addEventListener("keydown", takeShortcut);
for (const name of ["undo", "redo"]) document.getElementById(name).addEventListener("click", () => post(name));

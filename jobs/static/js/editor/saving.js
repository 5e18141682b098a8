// The dialog that shows a draft's change and saves it.

import { address, inTurn } from "./draft.js";

const dialog = document.getElementById("saving");
const notices = document.getElementById("notices");

// In turn, so that it shows the edits that are still on their way.
function open() {
  inTurn(async () => {
    if (dialog.open) return;
    dialog.replaceChildren();
    await htmx.ajax("GET", address("save").pathname, { source: dialog, target: dialog });
    if (!dialog.firstElementChild) return;
    // Anywhere else, the dialog would cover them.
    dialog.append(notices);
    dialog.showModal();
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-open-saving]")) open();
  if (target.closest("[data-close-saving]")) dialog.close();
});

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  if (!dialog.open) open();
  else if (!event.repeat) dialog.querySelector("form").requestSubmit();
});

// No key that is pressed in the dialog is meant for the canvas.
dialog.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.stopPropagation());

dialog.addEventListener("htmx:afterSwap", () => {
  dialog.querySelector("#review").scrollTo(0, 0);
  if (dialog.open) dialog.querySelector("#review button, .primary").focus();
});

dialog.addEventListener("close", () => document.body.append(notices));
dialog.addEventListener("editor:changed", () => document.getElementById("overtaken")?.remove());
dialog.addEventListener("editor:saved", () => dialog.close());

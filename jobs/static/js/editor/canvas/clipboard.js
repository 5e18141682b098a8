// Copy, cut and paste, in the format of Hop GUI's clipboard.

import { notify } from "../../notices.js";
import { inTurn, request } from "../draft.js";
import { paste, remove } from "./edits.js";
import { named } from "./scene.js";

// The copy that the service has still to word. A paste that comes first means this one.
let awaited = null;

// Unlike navigator.clipboard, this also works on a page that is served without TLS.
function write(text) {
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
  };
  document.addEventListener("copy", fill);
  const isWritten = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isWritten) notify("The browser did not allow the copy.", "error");
  return isWritten;
}

// Gives the set of what has been copied, which is filled when its turn comes.
export function copy(items) {
  const mine = { text: "", items: new Set() };
  awaited = mine;
  inTurn(async () => {
    const { steps, notes } = named(items);
    const body = new URLSearchParams([...steps.map((step) => ["steps", step]), ...notes.map((note) => ["notes", note])]);
    mine.text = body.size ? await request("clipboard", { method: "POST", body }, "text") : "";
    if (mine.text && write(mine.text)) for (const item of items) mine.items.add(item);
    if (awaited === mine) awaited = null;
  });
  return mine.items;
}

export function cut(items) {
  remove(copy(items));
}

export function pasteText(text, place) {
  const own = awaited;
  if (own || text) paste(() => own?.text || text, place);
}

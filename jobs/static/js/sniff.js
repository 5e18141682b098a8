// Asks for the rows that pass a transform, again and again while the button stays pressed and more can come.

import { ask } from "./ask.js";
import { notifyOfFailure } from "./notices.js";

const PAUSE_MS = 500;
let turn = 0;

async function sniff(form, button) {
  const own = turn;
  const rows = form.parentElement.querySelector("[data-sniffed]");
  const output = form.querySelector("output");
  output.value = "Waiting for rows…";
  while (own === turn && form.isConnected) {
    const body = new URLSearchParams(new FormData(form));
    const response = await ask(form.action, { method: "POST", body }).catch(() => null);
    const reply = response?.ok && (await response.json().catch(() => null));
    if (own !== turn) return;
    if (!reply) {
      if (response) notifyOfFailure(response);
      return toggle(form, button);
    }
    if (reply.isLast) toggle(form, button);
    if (reply.table) rows.innerHTML = reply.table;
    output.value = reply.note;
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}

function toggle(form, button) {
  turn += 1;
  button.ariaPressed = button.ariaPressed !== "true";
  form.querySelector("output").value = "";
  if (button.ariaPressed === "true") sniff(form, button);
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-sniff]")) return;
  event.preventDefault();
  toggle(event.target, event.target.querySelector("button"));
});

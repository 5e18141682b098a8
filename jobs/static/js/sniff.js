// Asks for the rows that pass a transform, again and again while the button stays pressed.

import { notifyOfFailure } from "./notices.js";

const PAUSE_MS = 500;
const JOB_HAS_ENDED = 409;
const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true" };
let turn = 0;

async function sniff(form, button) {
  const own = turn;
  const rows = form.parentElement.querySelector("[data-sniffed]");
  const output = form.querySelector("output");
  output.value = "Waiting for rows…";
  while (own === turn && form.isConnected) {
    const body = new URLSearchParams(new FormData(form));
    const response = await fetch(form.action, { method: "POST", headers, body, redirect: "error" }).catch(() => null);
    if (own !== turn) return;
    if (!response?.ok) {
      if (response && response.status !== JOB_HAS_ENDED) notifyOfFailure(response);
      return toggle(form, button);
    }
    const table = await response.text();
    output.value = table ? "" : "Waiting for rows…";
    if (table) rows.innerHTML = table;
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

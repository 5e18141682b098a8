// The menus, the search and the field for a name. One is open at a time, and it has the focus.

import { svg } from "./viewport.js";

const EDGE = 8;
let open = null;

export function closePopup() {
  if (!open) return;
  const popup = open;
  open = null;
  if (popup.contains(document.activeElement)) svg.focus();
  popup.hidden = true;
}

export function isPopupOpen() {
  return Boolean(open);
}

function entriesOf(menu) {
  return [...menu.querySelectorAll("button:enabled")].filter((entry) => entry.checkVisibility());
}

// Beside the point and never over it, where the second click of a double click lands.
export function showPopup(popup, [x, y]) {
  closePopup();
  open = popup;
  popup.hidden = false;
  const { width, height } = popup.getBoundingClientRect();
  popup.style.left = `${Math.max(x + width + 2 * EDGE < innerWidth ? x + EDGE : x - width - EDGE, EDGE)}px`;
  popup.style.top = `${Math.max(Math.min(y, innerHeight - height - EDGE), EDGE)}px`;
  (popup.querySelector("input") ?? entriesOf(popup)[0] ?? popup).focus();
}

// Each entry has its `label`, the function to `run`, and perhaps whether it `holds`.
export function showChoices(entries, point) {
  const menu = document.getElementById("choices");
  d3.select(menu)
    .selectChildren()
    .data(entries)
    .join("button")
    .attr("aria-pressed", (entry) => entry.holds)
    .text((entry) => entry.label)
    .on("click", (_, entry) => entry.run());
  showPopup(menu, point);
}

// A letter leads to the next entry that begins with it.
function entryFor(key, entries) {
  const at = entries.indexOf(document.activeElement);
  const next = [...entries.slice(at + 1), ...entries.slice(0, at + 1)];
  const byKey = { ArrowDown: next[0], ArrowUp: entries.at(at - 1), Home: entries[0], End: entries.at(-1) };
  return byKey[key] ?? (/^\w$/.test(key) && next.find((entry) => entry.textContent.trim().toLowerCase().startsWith(key)));
}

function takeKey(event) {
  if (event.ctrlKey || event.metaKey) return;
  const entry = open?.matches(".menu") && entryFor(event.key, entriesOf(open));
  if (entry) entry.focus();
  else if (event.key === "Escape" || event.key === "Tab") closePopup();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

for (const popup of document.querySelectorAll(".popup")) {
  popup.addEventListener("keydown", takeKey);
  popup.addEventListener("contextmenu", (event) => event.target.matches("input") || event.preventDefault());
  // Before the entry acts, which may open another.
  popup.addEventListener("click", ({ target }) => target.closest(".menu button") && closePopup(), true);
}
document.addEventListener("pointerdown", ({ target }) => open?.contains(target) || closePopup());
svg.addEventListener("wheel", closePopup, { passive: true });

// What every page does: its theme and time zone, a shortcut to its search field, and its rows of values.

import "./forms.js";
import "./live.js";
import "./notices.js";
import "./parameters.js";

const YEAR = 365 * 24 * 3600;

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/; max-age=${YEAR}; samesite=lax`;
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

function addPair(pairs) {
  const template = pairs.querySelector("template");
  template.before(template.content.cloneNode(true));
  template.previousElementSibling.querySelector("input").focus();
}

function removePair(pair) {
  pair.closest(".pairs").querySelector("[data-add-pair]").focus();
  pair.remove();
}

remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-toggle-theme]")) toggleTheme();
  if (target.closest("[data-add-pair]")) addPair(target.closest(".pairs"));
  if (target.closest("[data-remove-pair]")) removePair(target.closest(".pair"));
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector('[aria-keyshortcuts="/"]');
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
  // A value is a text area so that it can wrap, but Enter sends its form as in any field. Shift+Enter breaks the line.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches(".pair textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

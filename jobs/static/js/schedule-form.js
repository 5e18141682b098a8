// Choosing another file brings its options. What the user has chosen or typed goes over to them, within the browser.

const form = document.getElementById("schedule-form");
const SETTINGS = "#options [data-field]:not(.pairs) > :is(input, select)";
// By name. They are remembered past a file to which they do not apply.
const settings = new Map();
const typedValues = new Map();
const removed = new Set();
// The rows that the user has named.
let ownRows = [];
let unfolded = false;
let pools = null;

function rows() {
  return [...form.querySelectorAll(".pair")];
}

function nameOf(row) {
  return row.querySelector("input");
}

function valueField(row) {
  return row.querySelector("textarea");
}

function isOwn(row) {
  return !nameOf(row).defaultValue || nameOf(row).value !== nameOf(row).defaultValue;
}

function remember() {
  if (!form.querySelector(".pairs")) return;
  unfolded = form.querySelector("#options details").open;
  pools = form.querySelector('[data-field="pools"]');
  ownRows = rows().filter(isOwn);
  for (const row of ownRows) removed.add(nameOf(row).defaultValue);
}

function restore() {
  if (!form.querySelector(".pairs")) return;
  form.querySelector("#options details").open = unfolded;
  if (pools) form.querySelector('[data-field="pools"]')?.replaceWith(pools);
  for (const control of form.querySelectorAll(SETTINGS)) {
    const value = settings.get(control.name);
    const applies = control.options ? [...control.options].some((option) => option.value === value) : value !== undefined;
    if (!applies) continue;
    control.value = value;
    // The parameters that the user has left alone follow the run configuration.
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }
  for (const row of rows()) {
    const name = nameOf(row).value;
    if (removed.has(name) || ownRows.some((own) => nameOf(own).value.trim() === name)) row.remove();
    else if (typedValues.has(name)) valueField(row).value = typedValues.get(name);
  }
  form.querySelector(".pairs template").before(...ownRows);
}

form.addEventListener("input", ({ target }) => {
  const row = target.closest(".pair");
  if (row) typedValues.set(nameOf(row).defaultValue, valueField(row).value);
  else if (target.matches(SETTINGS)) settings.set(target.name, target.value);
});
form.addEventListener("click", ({ target }) => {
  if (target.closest("[data-remove-pair]")) removed.add(nameOf(target.closest(".pair")).defaultValue);
});
form.addEventListener("htmx:beforeSwap", ({ target }) => target.id === "options" && remember());
form.addEventListener("htmx:afterSwap", ({ target }) => target.id === "options" && restore());

// A date or a file does not come again, so a schedule that waits for them skips none.
function offerOverlaps() {
  const { overlap, kind } = form.elements;
  const skip = overlap.querySelector('[value="skip"]');
  const wasReplaced = skip.disabled && overlap.value === "queue" && skip.defaultSelected;
  skip.disabled = ["after", "on_file"].includes(kind.value);
  if (skip.disabled && skip.selected) overlap.value = "queue";
  else if (!skip.disabled && wasReplaced) overlap.value = "skip";
}

form.addEventListener("change", ({ target }) => target.name === "kind" && offerOverlaps());
offerOverlaps();

// The jobs that are ticked in the history. They stay so through live updates, filters and paging.

const selected = new Set();
const bulk = document.getElementById("bulk");

function boxes() {
  return [...document.querySelectorAll("[data-select]")];
}

function show() {
  for (const box of boxes()) box.checked = selected.has(box.value);
  const ticked = boxes().filter((box) => box.checked).length;
  const all = document.getElementById("select-all");
  if (all) Object.assign(all, { checked: ticked === boxes().length, indeterminate: ticked % boxes().length > 0 });
  const elsewhere = selected.size - ticked;
  bulk.hidden = !selected.size;
  bulk.elements.ids.value = [...selected].join();
  bulk.querySelector("output").value = `${selected.size} selected${elsewhere ? `, ${elsewhere} not shown` : ""}`;
}

function clear() {
  selected.clear();
  show();
}

function tick({ target }) {
  const chosen = target.id === "select-all" ? boxes() : boxes().filter((box) => box === target);
  for (const box of chosen) selected[target.checked ? "add" : "delete"](box.value);
  show();
}

function confirmAction(event) {
  const button = event.target.closest("[name=action]");
  const question = `${button?.textContent} ${selected.size} job${selected.size === 1 ? "" : "s"}?`;
  if (button && !confirm(question)) event.preventDefault();
}

if (bulk) {
  document.addEventListener("change", tick);
  document.addEventListener("updated", show);
  bulk.addEventListener("click", confirmAction);
  bulk.addEventListener("reset", clear);
  bulk.addEventListener("done", clear);
}

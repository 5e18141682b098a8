// The list that opens under a text: fields, steps, metadata, files or fixed choices, and variables after "${".

const MOST = 200;
const OPEN_VARIABLE = /\$\{([^${}]*)$/;
const picker = document.getElementById("picker");
// The open form. The service's `offers` and `streams` come a moment after it.
let form = {};
let current = null;

export function setOffers(told) {
  form = told;
  if (current && current.input === document.activeElement) show(current.input, current.sort, current.filters);
}

// Each with a hint. `source` is the option that names the one step whose fields are wanted.
export function fields(source) {
  const step = form.values?.[source]?.toLowerCase();
  const streams = (form.streams ?? []).filter((stream) => !step || stream.step.toLowerCase() === step);
  return streams.flatMap(({ step, fields }) => fields.map(({ name, type }) => [name, [type, streams[1] && step].filter(Boolean).join(" · ")]));
}

export function variables() {
  return (form.offers?.variable ?? []).map((name) => [`\${${name}}`, ""]);
}

export function typeOfField(wanted) {
  const field = form.streams?.flatMap((stream) => stream.fields).find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return field?.type?.toUpperCase().replace(" ", "_").replace("BIGN", "BIG_N");
}

function choices(sort) {
  if (Array.isArray(sort)) return sort;
  const [name, source] = (sort ?? "").split(":");
  if (name === "field" || name === "column") return fields(source);
  return (form.steps?.[name] ?? form.offers?.[name] ?? []).map((text) => [text, ""]);
}

function show(input, sort, filters) {
  const variable = OPEN_VARIABLE.exec(input.value.slice(0, input.selectionStart));
  const typed = (variable?.[1] ?? (filters ? input.value : "")).toLowerCase();
  const found = (variable ? variables() : choices(sort)).filter((choice) => choice.join(" ").toLowerCase().includes(typed));
  const items = found.slice(0, MOST).map(([text, hint], place) => {
    const item = Object.assign(document.createElement("li"), { id: `picked-${place}`, role: "option", textContent: text });
    item.append(Object.assign(document.createElement("span"), { className: "muted", textContent: hint }));
    return Object.assign(item, { choice: text });
  });
  current = { input, sort, filters, variable };
  picker.replaceChildren(...items);
  // What is typed in full needs no list.
  const isOpen = items.length > 1 || (items.length === 1 && items[0].choice !== input.value);
  picker.togglePopover(isOpen);
  input.ariaExpanded = String(isOpen);
  input.removeAttribute("aria-activedescendant");
  if (isOpen) place(input.getBoundingClientRect());
}

function place({ left, top, bottom, width }) {
  picker.style.minWidth = `${width}px`;
  picker.style.left = `${Math.min(left, innerWidth - picker.offsetWidth - 8)}px`;
  picker.style.top = `${bottom + picker.offsetHeight > innerHeight ? top - picker.offsetHeight - 2 : bottom + 2}px`;
}

function close() {
  if (current) current.input.ariaExpanded = "false";
  current = null;
  picker.togglePopover(false);
}

function pick({ choice }) {
  const { input, variable } = current;
  if (variable) input.setRangeText(choice, variable.index, input.selectionStart, "end");
  else input.value = choice;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  close();
}

function step(by) {
  const items = [...picker.children];
  const place = items.findIndex((item) => item.ariaSelected);
  const next = items.at(place < 0 ? Math.min(by, 0) : (place + by) % items.length);
  for (const item of items) item.ariaSelected = item === next ? "true" : null;
  next?.scrollIntoView({ block: "nearest" });
  if (next) current.input.setAttribute("aria-activedescendant", next.id);
}

function takeKey(event, sort) {
  const [input, isOpen] = [event.target, picker.matches(":popover-open")];
  const selected = isOpen && picker.querySelector("[aria-selected]");
  const by = !event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === " " && event.ctrlKey) {
    input.setRangeText("${", input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (by && (isOpen || input.matches("input"))) {
    if (!isOpen) show(input, sort, false);
    step(by);
  } else if (event.key === "Enter" && selected) {
    pick(selected);
  } else if (event.key === "Escape" && isOpen) {
    close();
  } else {
    if (event.key === "Tab" && selected) pick(selected);
    if (event.key === "Enter") close();
    return;
  }
  event.preventDefault();
  event.stopPropagation();
}

export function addPicker(input, sort) {
  if (sort?.length) Object.assign(input, { role: "combobox", ariaExpanded: "false" }).setAttribute("aria-controls", "picker");
  input.addEventListener("click", () => show(input, sort, false));
  input.addEventListener("input", () => show(input, sort, true));
  input.addEventListener("keydown", (event) => takeKey(event, sort));
  input.addEventListener("blur", close);
}

// The text keeps the focus.
picker.addEventListener("mousedown", (event) => event.preventDefault());
picker.addEventListener("click", ({ target }) => target.closest("li") && pick(target.closest("li")));
document.getElementById("side").addEventListener("scroll", () => current && place(current.input.getBoundingClientRect()), true);

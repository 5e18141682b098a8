// A list in a form: a grid, or a card for each row where rows hold more than fits a cell.

import { notify } from "../notices.js";
import { button, control, element, entries, isSet, tellOfChange } from "./form-controls.js";

// So that a form with thousands of rows opens at once.
const FIRST_ROWS = 30;

export function list(form, option, owner, path) {
  const [rows, shape] = [owner[option.name], form.shapes[option.shape]];
  const hasCellPerField = shape.options.length === 1 && shape.options[0].kind === "list" && owner.fields;
  const isGrid = hasCellPerField || shape.options.every(({ kind }) => kind !== "list" && kind !== "group");
  const asCards = !isGrid || shape.look === "cards";
  const holder = element("div", { className: asCards ? "cards" : "scroll" });
  const made = element("fieldset", { className: "list wide" }, element("legend", { textContent: option.label }), holder);
  let [most, hasAllColumns] = [FIRST_ROWS, false];

  function change(work, focused) {
    work();
    if (focused >= most) most = Infinity;
    draw();
    const row = holder.querySelectorAll(":scope > .card, :scope > table > tbody > tr")[focused];
    (row?.querySelector("input, select, textarea") ?? add).focus();
    tellOfChange(made);
  }

  function move(place, by) {
    if (rows[place + by]) change(() => rows.splice(place + by, 0, ...rows.splice(place, 1)), place + by);
  }

  function tools(place) {
    const tool = (sign, what, work) => button(sign, work, { className: "quiet tool", title: what, ariaLabel: `${what} row ${place + 1}` });
    const moves = [tool("↑", "Move up", () => move(place, -1)), tool("↓", "Move down", () => move(place, 1))];
    // The keyboard has Alt with an arrow, and need not pass these in every row.
    for (const each of moves) each.tabIndex = -1;
    return [...moves, tool("×", "Remove", () => change(() => rows.splice(place, 1), Math.min(place, rows.length - 2)))];
  }

  function columns() {
    if (hasCellPerField) return owner.fields.map(({ name }) => ({ name: "value", kind: "text", label: name }));
    if (!shape.first) return shape.options;
    const first = shape.first.map((name) => shape.options.find((each) => each.name === name));
    const isShown = (each) => !first.includes(each) && (hasAllColumns || rows.some((row) => isSet(shape, row, each.name)));
    return [...first, ...shape.options.filter(isShown)];
  }

  function line(row, place, shownColumns) {
    const cells = shownColumns.map((column, at) => {
      const cell = hasCellPerField ? cellOf(row[shape.options[0].name], at) : row;
      const name = `${path}.${place}.${hasCellPerField ? at : column.name}`;
      return element("td", {}, control(column, cell, name, `${column.label}, row ${place + 1}`));
    });
    const onkeydown = (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by || !event.altKey) return;
      event.preventDefault();
      move(place, by);
    };
    return element("tr", { onkeydown }, ...cells, element("td", { className: "row-tools" }, ...tools(place)));
  }

  function card(row, place) {
    const options = element("div", { className: "options" }, ...entries(form, option.shape, row, `${path}.${place}.`));
    return element("div", { className: "card" }, element("div", { className: "row-tools" }, ...tools(place)), options);
  }

  function draw() {
    const shownColumns = asCards ? [] : columns();
    const heads = shownColumns.map(({ label, kind }) => element("th", { textContent: label, className: kind }));
    const drawnRows = rows.slice(0, most).map((row, place) => (asCards ? card(row, place) : line(row, place, shownColumns)));
    const head = element("thead", {}, element("tr", {}, ...heads, element("th", { className: "row-tools" })));
    holder.replaceChildren(...(asCards ? drawnRows : [element("table", {}, head, element("tbody", {}, ...drawnRows))]));
    holder.hidden = clear.hidden = !rows.length;
    Object.assign(all, { hidden: rows.length <= most, textContent: `Show all ${rows.length} rows` });
    wider.hidden = asCards || !rows.length || shownColumns.length >= shape.options.length;
  }

  function take({ detail }) {
    const known = new Set(rows.map((row) => row[detail.key]?.toLowerCase()));
    const fresh = detail.rows.filter((row) => !known.has(row[detail.key]?.toLowerCase()));
    if (fresh.length) change(() => rows.push(...fresh), Math.min(rows.length, most - 1));
    else notify(detail.rows.length ? "All of them are in the list already." : "None were found.");
  }

  async function getFields() {
    get.ariaBusy = "true";
    await form.suggest(path);
    get.ariaBusy = null;
  }

  const quiet = { className: "small quiet" };
  const add = button("Add row", () => change(() => rows.push(structuredClone(shape.new)), rows.length));
  const get = button(option.name === "parameters" ? "Get parameters" : "Get fields", () => get.ariaBusy || getFields());
  const all = button("", () => change(() => (most = Infinity), most), quiet);
  const wider = button("All columns", () => change(() => (hasAllColumns = true), 0), quiet);
  const clear = button("Remove all", () => change(() => rows.splice(0)), quiet);
  // The service finds only a list that lies in no other.
  get.hidden = !option.suggests || /\.\d/.test(path);
  made.append(element("div", { className: "row" }, add, get, all, element("span", { className: "fill" }), wider, clear));
  made.dataset.list = path;
  made.addEventListener("rows", take);
  if (hasCellPerField) form.watchers.push(following(owner.fields, rows, shape.options[0].name, draw));
  draw();
  return made;
}

// A short row gets the cell only when it is filled in.
function cellOf(cells, at) {
  return {
    get value() {
      return cells[at]?.value ?? "";
    },
    set value(text) {
      while (cells.length <= at) cells.push({ value: "" });
      cells[at].value = text;
    },
  };
}

// Keeps each cell under its field when fields are added, moved, renamed or removed.
function following(fields, rows, key, draw) {
  let [known, names] = [[...fields], fields.map(({ name }) => name).join()];
  return () => {
    const places = fields.map((field) => known.indexOf(field));
    const hasMoved = places.length !== known.length || places.some((place, at) => place !== at);
    if (hasMoved) for (const row of rows) row[key] = places.map((place) => row[key][place] ?? { value: "" });
    const before = names;
    [known, names] = [[...fields], fields.map(({ name }) => name).join()];
    if (hasMoved || names !== before) draw();
  };
}

// The search for a type of step.

import { request } from "../draft.js";
import { closePopup, showPopup } from "./popups.js";
import { inView, onScreen } from "./viewport.js";

const NOTE = { type: "", title: "Note", category: "Canvas", icon: "M4 4h16v10l-6 6H4zM14 20v-6h6M8 9h8" };
const palette = document.getElementById("palette");
const search = palette.querySelector("input");
let types = null;
let found = [];
let at = 0;
let wanted = {};

function plain(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

// Those whose name is, begins with, or holds the words go first, in that order.
function matching(all, text) {
  const [words, whole] = [text.split(/\s+/).map(plain), plain(text)];
  const rank = (title) => [title === whole, title.startsWith(whole), title.includes(whole), true].indexOf(true);
  const fits = ({ title, type, category }) => words.every((word) => plain(title + type + category).includes(word));
  return whole ? d3.sort(all.filter(fits), ({ title }) => rank(plain(title)), ({ title }) => title.length) : all;
}

function highlight(index) {
  at = (index + found.length) % found.length;
  const rows = d3.select("#types").selectChildren().attr("aria-selected", (_, row) => row === at);
  d3.select(search).attr("aria-activedescendant", rows.nodes()[at]?.id);
  rows.nodes()[at]?.scrollIntoView({ block: "nearest" });
}

function list() {
  found = types ? matching(wanted.isStepOnly ? types : [...types, NOTE], search.value) : [];
  const row = document.getElementById("type").content.firstElementChild;
  const rows = d3
    .select("#types")
    .selectChildren()
    .data(found)
    .join((enter) => enter.append(() => row.cloneNode(true)))
    .attr("id", (_, index) => `type-${index}`)
    .on("click", (_, type) => pick(type));
  rows.select("path").attr("d", (type) => type.icon);
  rows.select(".fill").text((type) => type.title);
  rows.select(".help").text((type) => type.category);
  palette.querySelector("p").hidden = !types || found.length > 0;
  highlight(0);
}

function pick(type) {
  if (!type || palette.hidden) return;
  closePopup();
  wanted.run(type.type);
}

export async function loadTypes() {
  if (types) return;
  types = (await request("palette"))?.types;
  if (!palette.hidden) list();
}

// At a point of the drawing, if there is one. `run` gets the chosen type, which is empty for a note.
export function askForType(point, run, isStepOnly = false) {
  wanted = { run, isStepOnly };
  search.value = "";
  showPopup(palette, onScreen(point ?? inView(0.35, 0.02)));
  list();
  loadTypes();
}

search.addEventListener("input", list);
search.addEventListener("keydown", async (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by && (event.key !== "Enter" || event.isComposing)) return;
  event.preventDefault();
  if (by) return highlight(at + by);
  if (!types) await loadTypes();
  pick(found[at]);
});
// The keys keep going to the search field.
palette.addEventListener("mousedown", (event) => event.target === search || event.preventDefault());

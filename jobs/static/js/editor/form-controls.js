// Draws options from their shapes (engine/editing/forms.py). A control changes its value in place, and only when it is used.

import { codeEditor } from "./form-code.js";
import { condition } from "./form-condition.js";
import { list } from "./form-lists.js";
import { addPicker } from "./form-picker.js";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(textContent, onclick, properties) {
  return element("button", { type: "button", className: "small", textContent, onclick, ...properties });
}

export function tellOfChange(within) {
  within.dispatchEvent(new Event("input", { bubbles: true }));
}

// For one text, number, switch or choice. `name` is its path.
export function control(option, owner, name, ariaLabel = option.label) {
  const value = owner[option.name];
  let made;
  if (option.kind === "switch") {
    made = element("input", { type: "checkbox", checked: value });
  } else if (option.kind === "choice") {
    made = element("select", {}, ...option.choices.map(([code, words]) => new Option(words, code, false, code === value)));
  } else {
    // An input would drop line breaks.
    made = element(option.language || value?.includes("\n") ? "textarea" : "input", { value: value ?? "", spellcheck: false });
    made.autocomplete = "off";
    if (option.secret) made.placeholder = "Best a variable: the file keeps what you type";
    if (value === null) made.placeholder = "Hidden. Type to replace it";
    if (option.kind === "number") Object.assign(made, { pattern: "\\s*([+\\-]?[0-9][0-9.eE\\-]*)?\\s*", title: "A number" });
    addPicker(made, option.offers);
  }
  made.addEventListener("input", () => (owner[option.name] = option.kind === "switch" ? made.checked : made.value));
  return Object.assign(made, { name, ariaLabel, className: option.kind });
}

function entry(form, { option, owner, path }) {
  if (option.kind === "list") return list(form, option, owner, path);
  if (option.kind === "group") return condition(form, option, owner[option.name], path);
  const label = element("label", { textContent: option.label, htmlFor: `option-${path}` });
  if (option.language && owner[option.name] !== null) {
    return element("div", { className: "field wide" }, label, ...codeEditor(option, owner, path));
  }
  const made = Object.assign(control(option, owner, path), { id: label.htmlFor });
  const isWide = ["path", "input", "definition"].includes(option.offers) || made.matches("textarea");
  return element("div", { className: `field ${option.kind === "switch" ? "checkbox" : isWide ? "wide" : ""}` }, label, made);
}

// The options of groups stand among the others, each with its group's label.
function flattened(form, key, owner, prefix, group = "") {
  const shape = form.shapes[key];
  return shape.options.flatMap((option) => {
    const path = prefix + option.name;
    if (option.kind === "group" && !form.shapes[option.shape].look) {
      return owner[option.name] ? flattened(form, option.shape, owner[option.name], `${path}.`, option.label) : [];
    }
    return { option, owner, path, group, isSet: isSet(shape, owner, option.name) };
  });
}

export function isSet(shape, owner, name) {
  return [shape.new, shape.defaults].every((plain) => JSON.stringify(plain[name]) !== JSON.stringify(owner[name]));
}

function drawn(form, items) {
  return items.flatMap((item, place) => {
    const made = entry(form, item);
    const [, not, switchName] = /^(not )?(.*)$/.exec(item.option.when ?? "");
    if (switchName) form.watchers.push(() => (made.hidden = Boolean(item.owner[switchName]) === Boolean(not)));
    if (item.group === (items[place - 1]?.group ?? "")) return made;
    return [element("h3", { className: "wide", textContent: item.group }), made];
  });
}

// What matters first, and the rest folded.
export function entries(form, key, owner, prefix = "") {
  const all = flattened(form, key, owner, prefix);
  const names = form.shapes[key].first;
  if (!names) return drawn(form, all);
  const first = names.map((name) => all.find(({ path }) => path === prefix + name));
  const rest = all.filter((item) => !first.includes(item));
  const set = rest.filter((item) => item.isSet).map(({ option }) => option.label);
  const summary = element("summary", { className: "clip", textContent: "More options" });
  if (set.length) summary.append(element("span", { className: "help", textContent: ` · Set: ${set.join(", ")}` }));
  const more = element("details", { className: "wide" }, summary, element("div", { className: "options" }, ...drawn(form, rest)));
  return [...drawn(form, first.map((item) => ({ ...item, group: "" }))), ...(rest.length ? [more] : [])];
}

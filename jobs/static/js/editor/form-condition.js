// A condition (engine/kernels/condition.py): tests of fields, joined from left to right, and groups of such tests.

import { button, control, element, tellOfChange } from "./form-controls.js";
import { typeOfField } from "./form-picker.js";

const WITHOUT_VALUE = ["IS NULL", "IS NOT NULL", "TRUE"];
const ON_TEXT = ["REGEXP", "IN LIST", "CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE"];
const MASKS = { DATE: "yyyy-MM-dd", TIMESTAMP: "yyyy-MM-dd HH:mm:ss" };
// The constants whose type follows their field's, until the user sets it.
const following = new WeakSet();

export function condition(form, option, root, path) {
  const shape = form.shapes[option.shape];
  const optionIn = ({ options }, wanted) => options.find(({ name }) => name === wanted);
  const constantShape = form.shapes[optionIn(shape, "constant").shape];
  const holder = element("div");
  const blank = (more) => ({ ...structuredClone(shape.new), ...more });

  function change(work, focused) {
    work();
    holder.replaceChildren(group(root, path));
    holder.querySelector(`[name="${focused}"]`)?.focus();
    tellOfChange(holder);
  }

  function newConstant(test) {
    const type = ON_TEXT.includes(test.function_code) ? "STRING" : (typeOfField(test.left) ?? "STRING");
    return { ...constantShape.new, type, mask: MASKS[type] ?? "" };
  }

  function comparison(test, at) {
    const of = (name) => control(optionIn(shape, name), test, `${at}.${name}`);
    const constant = test.constant ?? newConstant(test);
    const [text, type, mask] = ["text", "type", "mask"].map((name) => control(optionIn(constantShape, name), constant, `${at}.${name}`));
    const [left, operation, right] = ["left", "function_code", "right"].map(of);
    const against = element("select", { ariaLabel: "Compared with" }, new Option("value"), new Option("field", "field", false, test.right));

    function show() {
      const hasNone = WITHOUT_VALUE.includes(test.function_code.toUpperCase());
      against.hidden = hasNone;
      right.hidden = hasNone || against.value !== "field";
      text.hidden = type.hidden = hasNone || against.value === "field";
      mask.hidden = type.hidden || !(constant.type in MASKS || constant.mask);
    }

    function retype() {
      if (!following.has(constant) || !text.isConnected) return;
      ({ type: constant.type, mask: constant.mask } = newConstant(test));
      [type.value, mask.value] = [constant.type, constant.mask];
      show();
    }

    function oninput({ target }) {
      if (target === type || target === mask) following.delete(constant);
      if (target === operation && ON_TEXT.includes(test.function_code)) following.add(constant);
      if (target === text) constant.is_null = false;
      if (target === against) test.right = right.value = "";
      show();
      if (![left, right].includes(target)) test.constant = text.hidden ? null : constant;
    }

    if (!test.constant) following.add(constant);
    // Also when the fields' types have arrived.
    form.watchers.push(retype);
    show();
    for (const each of [left, text, right, mask]) each.placeholder = each.ariaLabel;
    operation.classList.add("function");
    return element("div", { className: "test", oninput }, left, operation, against, right, text, type, mask);
  }

  function part(test, at, parent) {
    const place = parent?.children.indexOf(test);
    const not = element("label", { className: "nowrap" }, control(optionIn(shape, "negated"), test, `${at}.negated`, "Not"), " Not");
    const joint = place > 0 ? [control(optionIn(shape, "operator"), test, `${at}.operator`)] : [];
    const remove = () => (parent ? parent.children.splice(place, 1) : Object.assign(test, blank()));
    const tool = button("×", () => change(remove, `${path}.add`), { className: "quiet tool", ariaLabel: "Remove condition" });
    const body = test.children.length ? group(test, at) : comparison(test, at);
    return element("div", { className: "part" }, ...joint, not, body, tool);
  }

  function group(test, at) {
    function add(added, within) {
      // A single test becomes the first of several.
      if (!test.children.length) Object.assign(test, blank({ children: [{ ...test }] }));
      change(() => test.children.push(added), `${at}.${test.children.length}${within}.left`);
    }
    const parts = test.children.map((child, place) => part(child, `${at}.${place}`, test));
    const adders = [
      button("Add condition", () => add(blank({ operator: "AND" }), ""), { name: `${at}.add` }),
      button("Add group", () => add(blank({ operator: "AND", children: [blank()] }), ".0"), { className: "small quiet" }),
    ];
    if (test === root && parts.length) {
      adders.push(element("label", {}, control(optionIn(shape, "negated"), test, `${at}.negated`, "Negate all"), " Negate all"));
    }
    return element("div", { className: "group" }, ...(parts.length ? parts : [part(test, at)]), element("div", { className: "row" }, ...adders));
  }

  holder.append(group(root, path));
  return element("fieldset", { className: "condition wide" }, element("legend", { textContent: option.label }), holder);
}

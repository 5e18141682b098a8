// The editor for SQL and scripts, which is Ace.

import { element, tellOfChange } from "./form-controls.js";
import { fields, variables } from "./form-picker.js";

const MODES = { sql: "sql", javascript: "javascript", java: "java", shell: "sh" };
const editors = new Set();

ace.config.set("useStrictCSP", true);

const completer = {
  identifierRegexps: [/[\w$#{]/],
  triggerCharacters: ["{"],
  getCompletions: (_editor, _session, _position, _prefix, answer) =>
    answer(null, [...fields(), ...variables()].map(([value, meta]) => ({ value, meta, score: 1000 }))),
};

export function codeEditor(option, owner, path) {
  for (const old of editors) if (old.wasShown && !old.container.isConnected) editors.delete(old) && old.destroy();
  const isCode = option.language in MODES;
  const holder = element("div", { className: isCode ? "ace script" : "ace" });
  const editor = ace.edit(holder, {
    value: owner[option.name],
    // Before the mode, which would start one. The pages' policy allows none.
    useWorker: false,
    mode: `ace/mode/${MODES[option.language] ?? "text"}`,
    minLines: isCode ? 10 : 3,
    maxLines: 28,
    wrap: !isCode,
    showGutter: isCode,
    newLineMode: "unix",
    tabSize: 2,
    showFoldWidgets: false,
    showPrintMargin: false,
    displayIndentGuides: false,
    // Only what is typed goes into the text.
    behavioursEnabled: false,
    enableBasicAutocompletion: [completer, ace.require("ace/ext/language_tools").keyWordCompleter],
  });
  editors.add(editor);
  requestAnimationFrame(() => (editor.wasShown = true));
  const input = Object.assign(editor.textInput.getElement(), { id: `option-${path}`, name: path, ariaLabel: option.label });
  input.addEventListener("input", (event) => event.stopPropagation());
  editor.on("change", () => {
    owner[option.name] = editor.getValue();
    tellOfChange(holder);
  });
  if (!isCode) {
    editor.commands.removeCommands(["indent", "outdent"]);
    return [holder];
  }
  const textContent = "Ctrl+Space completes fields and variables. Ctrl+F finds. Escape leaves the editor.";
  const help = element("p", { className: "help", tabIndex: -1, textContent });
  editor.commands.addCommand({ name: "leave", bindKey: "Escape", exec: () => help.focus() });
  return [holder, help];
}

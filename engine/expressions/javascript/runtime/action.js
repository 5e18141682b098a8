// Runs the JavaScript action's script.

class ResultRow {
  #meta;
  #values;
  constructor(meta, values) { [this.#meta, this.#values] = [meta, values]; }
  getRowMeta() { return this.#meta; }
  getData() { return this.#values; }
  size() { return this.#values.length; }
}
for (const getter of GETTERS) {
  ResultRow.prototype[getter] = function (which, fallback) {
    return this.getRowMeta()[getter](this.getData(), which) ?? stored(fallback);
  };
}

function resultFile(file) {
  const name = {
    getBaseName: () => javaString(file.name),
    getExtension: () => javaString(/\.([^.]*)$/.exec(file.name)?.[1] ?? ""),
    getPath: () => javaString(file.path),
    getURI: () => javaString(file.uri),
    toString: () => file.uri,
  };
  return {
    getFile: () => ({getName: () => name, exists: () => host("exists", file.uri), toString: () => file.uri}),
    getComment: () => javaString(file.comment),
    getOrigin: () => javaString(file.origin),
    getTypeCode: () => javaString(file.kind),
    toString: () => `${file.uri} - ${file.kind}`,
  };
}

// The rows or files of the result. Emptying them reaches the workflow. Any other change would not, so it is an error.
function linkedToResult(collection, part) {
  const refuse = () => fail(`A script can read or clear the result's ${part}, but not change them`);
  const empty = collection.clear.bind(collection);
  addHidden(collection, {add: refuse, set: refuse, put: refuse, remove: refuse});
  addHidden(collection, {clear: () => (empty(), host("clearResult", part))});
  return collection;
}

class Result {
  #facts;
  #rows;
  constructor(facts) { this.#facts = facts; }
  getResult() { return this.#facts.success; }
  isStopped() { return this.#facts.stopped; }
  getNrErrors() { return this.#facts.errors; }
  getExitStatus() { return this.#facts.exit_status; }
  setExitStatus(status) { host("setExitStatus", (this.#facts.exit_status = Math.trunc(status))); }
  getEntryNr() { return this.#facts.number; }
  getNrLinesInput() { return this.#facts.lines.input; }
  getNrLinesOutput() { return this.#facts.lines.output; }
  getNrLinesRead() { return this.#facts.lines.read; }
  getNrLinesWritten() { return this.#facts.lines.written; }
  getNrLinesUpdated() { return this.#facts.lines.updated; }
  getNrLinesRejected() { return this.#facts.lines.rejected; }
  getNrLinesDeleted() { return this.#facts.lines.deleted; }
  getLogText() { return javaString(host("logText")); }
  getRows() {
    const fetch = () => javaRows(host("resultRows"), (row, meta) => new ResultRow(meta, row));
    return (this.#rows ??= linkedToResult(new ArrayList(fetch()), "rows"));
  }
  getResultFilesList() { return new ArrayList(host("resultFiles").map(resultFile)); }
  getResultFiles() {
    const files = new HashMap();
    for (const file of this.getResultFilesList()) files.put(String(file.getFile()), file);
    return linkedToResult(files, "files");
  }
}
addBeanProperties(Result);

entryPoints.evaluate = (source, facts) => {
  const [action, workflow, result] = [new Variables(-1), new Run(0), new Result(facts)];
  for (const [name, lines] of Object.entries(facts.lines)) globalThis[`lines_${name}`] = lines;
  Object.assign(globalThis, {
    errors: facts.errors,
    exit_status: facts.exit_status,
    nr: facts.number,
    files_retrieved: 0,
    is_windows: false,
    action,
    _action_: action,
    _entry_: action,
    parent_workflow: workflow,
    parent_job: workflow,
    previous_result: result,
    log: new Log(),
  });
  if (/\brows\b/.test(source)) globalThis.rows = result.getRows().toArray();
  return Boolean(runScript(source, "the script"));
};

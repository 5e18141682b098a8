// Runs the JavaScript action's script.

entryPoints.evaluate = (source, facts) => {
  const [action, workflow, result] = [new Variables(-1), new Run(0), new Result(facts)];
  for (const [name, lines] of Object.entries(facts.lines)) globalThis[`lines_${name}`] = lines;
  Object.assign(globalThis, {
    errors: facts.errors,
    exit_status: facts.exit_status,
    nr: facts.number,
    files_retrieved: facts.files_retrieved,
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
  try {
    return Boolean(runScript(source, "the script") ?? __hop.lastValue);
  } finally {
    Result.save(result);
  }
};

// Runs the JavaScript transform's script over a batch.

const STATUSES = {CONTINUE_PIPELINE: 0, SKIP_PIPELINE: 1, ABORT_PIPELINE: -1, ERROR_PIPELINE: -2};
const PLAIN_TYPES = {String: "string", Integer: "number", Number: "number"};
// What a value takes besides its text.
const VALUE_UNITS = 4;
const counts = {read: 0, written: 0, rejected: 0};
// The layouts, the scripts and the fields that they use: see ScriptValues._start.
let plan;
let columns;
let count = 0;
let position = 0;
let currentRow = [];
let output;
let status = STATUSES.CONTINUE_PIPELINE;
let isPaused = false;
let heedsStatus;
let bindFields;
let keepResults;
let outputMakers;

// With whole rows, `columns` has every output field. Otherwise it has the script's, and `sources` their input rows.
function takeOutput() {
  const taken = output;
  held.output = 0;
  output = {columns: (plan.wholeRows ? plan.output : plan.results).map(() => []), sources: [], errors: {}};
  // No list is needed where every row passes.
  return !plan.wholeRows && taken?.sources.length === count ? {...taken, sources: null} : taken;
}

function putRow(row) {
  const items = row[ITEMS] ?? row;
  outputMakers.map((make, n) => make(items[n])).forEach((value, n) => output.columns[n].push(counted(value)));
  countRow();
}

// A script may make any number of rows of one, so these cannot wait for the loop to pause.
function putRowOfScript(row) {
  if (held.output >= plan.mostUnits) beforeWaiting();
  putRow(row);
  if (output.sources.length >= plan.mostRows) beforeWaiting();
}

function counted(value) {
  held.output += typeof value === "string" ? value.length + VALUE_UNITS : VALUE_UNITS;
  return value;
}

function countRow() {
  output.sources.push(position);
  counts.written++;
}

function bindRow() {
  bindFields(columns, position);
  if (plan.wholeRows) globalThis.row = javaRow((currentRow = rowItems(plan.input, columns, position)));
}

// The script is the body of a loop that calls these, so that V8 compiles it once and its variables stay global.
Object.assign(__hop, {
  nextRow() {
    isPaused = status >= 0 && position + 1 < count && held.output + held.javaUnits >= plan.mostUnits;
    if (isPaused || status < 0 || ++position >= count) return false;
    counts.read++;
    bindRow();
    return true;
  },
  rowDone() {
    // Hop looks for a status only if the first row set one.
    heedsStatus ??= "pipeline_Status" in globalThis;
    status = heedsStatus ? Math.trunc(globalThis.pipeline_Status) || 0 : 0;
    if (status !== STATUSES.CONTINUE_PIPELINE) return;
    if (!plan.wholeRows) {
      keepResults(output.columns);
      return countRow();
    }
    const row = [...currentRow];
    for (const result of plan.results) row[result.position] = globalThis[result.variable];
    putRow(row);
  },
  rowFailed(error) {
    if (error === FATAL) throw error;
    // The loop's own line, where results are read, is no line of the script.
    output.errors[position] = counted(describeError(error, plan.each.source.split("\n").length));
    counts.rejected++;
    if (!plan.hasErrorHop) position = count;
  },
});

// Written out for these very fields, which is several times quicker than looping over them for each row.
function compileFieldAccess() {
  const variable = (name) => `globalThis[${JSON.stringify(name)}]`;
  const bindings = plan.used.map(({position: n, boxed}) => {
    const value = `columns[${n}][row]`;
    const isPlain = boxed ? "false" : `typeof ${value} === "${PLAIN_TYPES[plan.input[n].type]}"`;
    return `${variable(plan.input[n].name)} = ${isPlain} || ${value} === null ? ${value} : makers[${n}](${value});`;
  });
  bindFields = new Function("makers", `return (columns, row) => { ${bindings.join("\n")} }`)(
    plan.input.map(variableMaker),
  );
  outputMakers = plan.output.map(valueMaker);
  // All are converted before any is kept, since one may fail.
  const reads = plan.results.map((each, n) => `const v${n} = makers[${each.position}](${variable(each.variable)});`);
  const pushes = plan.results.map((_, n) => `columns[${n}].push(counted(v${n}));`);
  const body = [...reads, ...pushes].join("\n");
  keepResults = new Function("makers", "counted", `return (columns) => { ${body} }`)(outputMakers, counted);
}

class Transform extends Variables {
  #input = new RowMeta(plan.input);
  #output = new RowMeta(plan.output);
  getTransformName() { return this.getName(); }
  getTransformMeta() { return this; }
  getCopy() { return plan.copy; }
  getPipeline() { return new Run(0); }
  getPipelineMeta() { return new Run(0); }
  getInputRowMeta() { return this.#input; }
  getOutputRowMeta() { return this.#output; }
  getLinesRead() { return counts.read; }
  getLinesWritten() { return counts.written; }
  getLinesRejected() { return counts.rejected; }
  putRow(rowMeta, row) { putRowOfScript(row); }
  stopAll() { this.getPipeline().stopAll(); }
}
addBeanProperties(Transform);

function fillScope() {
  const transform = new Transform(-1);
  addHidden(globalThis, {
    ...specialFunctions,
    putRow: putRowOfScript,
    getInputRowMeta: () => transform.getInputRowMeta(),
    getOutputRowMeta: () => transform.getOutputRowMeta(),
    createRowCopy: (size) => javaRow([...currentRow, ...Array(Math.max(Math.round(size) - currentRow.length, 0))]),
    getProcessCount: (kind) =>
      ({r: counts.read, w: counts.written, e: counts.rejected})[String(kind).toLowerCase()] ?? 0,
  });
  const names = {_transform_: transform, _PipelineName_: String(new Run(0)), rowMeta: transform.getInputRowMeta()};
  Object.assign(globalThis, STATUSES, names);
}

Object.assign(entryPoints, {
  // Returns the loop that runs after `beginBatch`, and again for as long as `collect` says that it paused.
  prepare(given) {
    plan = given;
    takeOutput();
    compileFieldAccess();
    fillScope();
    beforeWaiting = () => host("emit", takeOutput());
    // Alone, since inside the loop a stray brace or `break` could pass.
    for (const {source, name} of [plan.start, plan.each, plan.end]) {
      try {
        new Function(source);
      } catch (error) {
        fail(`${name} cannot be compiled: ${error.message}`);
      }
    }
    const body = `{ ${plan.each.source}\n} __hop.rowDone();`;
    return named(`while (__hop.nextRow()) try { ${body} } catch (error) { __hop.rowFailed(error); } 0`, plan.each.name);
  },
  beginBatch(...given) {
    [columns, count] = given;
    if (counts.read === 0) {
      bindRow();
      runScript(plan.start.source, plan.start.name);
    }
    position = -1;
  },
  collect() {
    forgetUnusedJavaStrings();
    held.javaUnits = 0;
    return {...takeOutput(), status, isPaused};
  },
  finish() {
    runScript(plan.end.source, plan.end.name);
    return takeOutput();
  },
});

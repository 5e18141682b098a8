// The result of the actions before the JavaScript action.

// Where a result row is in Python's list: its batch, and its position in that.
const PLACE = Symbol();

class ResultRow {
  #meta;
  #values;
  constructor(values, meta, place) { [this.#values, this.#meta, this[PLACE]] = [values, meta, place]; }
  getRowMeta() { return this.#meta; }
  getValueMeta(position) { return this.#meta.getValueMeta(position); }
  getData() { return this.#values; }
  size() { return this.#values.length; }
  isEmptyValue(name) { return this.getString(name, null) === null; }
  toString() { return String(this.#meta.getString(this.#values)); }
}
for (const getter of GETTERS) {
  ResultRow.prototype[getter] = function (which, fallback) {
    if (!isNumber(which) && this.getRowMeta().indexOfValue(which) < 0) fail(`The row has no field '${which}'`);
    return this.getRowMeta()[getter](this.getData(), which) ?? stored(fallback);
  };
}
addBeanProperties(ResultRow);

class FileName {
  #uri;
  constructor(uri) { this.#uri = uri; }
  getBaseName() { return javaString(hostOnce("fileName", this.#uri).name); }
  getExtension() { return javaString(/.\.([^.]*)$/.exec(this.getBaseName())?.[1] ?? ""); }
  getPath() { return javaString(hostOnce("fileName", this.#uri).path); }
  getURI() { return javaString(this.#uri); }
  getParent() { return new FileName(hostOnce("fileName", this.#uri).parent); }
  toString() { return this.#uri; }
}
addBeanProperties(FileName);

class FileObject {
  #uri;
  constructor(uri) { this.#uri = uri; }
  getName() { return new FileName(this.#uri); }
  getParent() { return new FileObject(String(this.getName().getParent())); }
  getContent() {
    return {getSize: () => host("getFileSize", this.#uri), getLastModifiedTime: () => host("modified", this.#uri)};
  }
  exists() { return host("exists", this.#uri); }
  isFile() { return host("isFile", this.#uri); }
  isFolder() { return host("isFolder", this.#uri); }
  toString() { return this.#uri; }
}
addBeanProperties(FileObject);

const FILE_KINDS = {GENERAL: "General", LOG: "Log", ERRORLINE: "Error line", ERROR: "Error", WARNING: "Warning"};

class ResultFile {
  #facts;
  constructor(facts) { this.#facts = facts; }
  getFile() { return new FileObject(this.#facts.uri); }
  getComment() { return javaString(this.#facts.comment); }
  getOrigin() { return javaString(this.#facts.origin); }
  getOriginParent() { return javaString(this.#facts.parentOrigin); }
  getTimestamp() { return new JavaDate(this.#facts.added); }
  getType() { return Object.keys(FILE_KINDS).indexOf(this.#facts.kind); }
  getTypeCode() { return javaString(this.#facts.kind); }
  getTypeDesc() { return javaString(FILE_KINDS[this.#facts.kind]); }
  toString() {
    const added = formatDate(this.#facts.added, "yyyy/MM/dd HH:mm:ss.SSS");
    return [this.getFile(), this.getTypeDesc(), added, this.getOrigin(), this.getOriginParent()].join(" - ");
  }
}
addBeanProperties(ResultFile);

class Result {
  #facts;
  // These two are fetched when the script first asks for them.
  #rows;
  #files;
  constructor(facts) { this.#facts = facts; }
  getResult() { return this.#facts.success; }
  isResult() { return this.#facts.success; }
  setResult(success) { this.#facts.success = Boolean(success); }
  isStopped() { return this.#facts.stopped; }
  getNrErrors() { return this.#facts.errors; }
  setNrErrors(count) { this.#facts.errors = Math.trunc(count); }
  getExitStatus() { return this.#facts.exit_status; }
  setExitStatus(status) { this.#facts.exit_status = Math.trunc(status); }
  getEntryNr() { return this.#facts.number; }
  // Only actions that we do not have, such as FTP, retrieve any.
  getNrFilesRetrieved() { return this.#facts.files_retrieved; }
  getLogText() { return javaString(host("logText")); }
  getRows() { return (this.#rows ??= new ArrayList(javaRows(host("resultRows"), (...row) => new ResultRow(...row)))); }
  setRows(rows) { this.#rows = rows instanceof ArrayList ? rows : new ArrayList(rows); }
  getResultFilesList() { return this.getResultFiles().values(); }
  getResultFiles() {
    if (!this.#files) {
      this.#files = new LinkedHashMap();
      for (const facts of host("resultFiles")) this.#files.put(facts.uri, new ResultFile(facts));
    }
    return this.#files;
  }
  clear() {
    this.#facts.errors = 0;
    for (const kind in this.#facts.lines) this.#facts.lines[kind] = 0;
  }
  // Hands the workflow what the script has changed. Success and errors follow from the script's value alone.
  static save(result) {
    const own = (items, kind) => items?.toArray().map((item) =>
      item instanceof kind ? item : fail(`'${item}' cannot be added to the result`));
    const places = own(result.#rows, ResultRow)?.map((row) => row[PLACE]);
    const uris = own(result.#files?.values(), ResultFile)?.map((file) => String(file.getFile()));
    host("saveResult", result.#facts.exit_status, result.#facts.lines, places, uris);
  }
  static {
    for (const kind of ["Input", "Output", "Read", "Written", "Updated", "Rejected", "Deleted"]) {
      addHidden(this.prototype, {
        [`getNrLines${kind}`]() { return this.#facts.lines[kind.toLowerCase()]; },
        [`setNrLines${kind}`](count) { this.#facts.lines[kind.toLowerCase()] = Math.trunc(count); },
      });
    }
  }
}
addBeanProperties(Result);

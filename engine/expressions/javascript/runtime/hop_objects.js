// The Java objects through which a script reaches the run that it is part of.

class Log {
  logMinimal(text) { host("log", "Minimal", String(text)); }
  logBasic(text) { host("log", "Basic", String(text)); }
  logDetailed(text) { host("log", "Detailed", String(text)); }
  logDebug(text) { host("log", "Debug", String(text)); }
  logRowlevel(text) { host("log", "Rowlevel", String(text)); }
  logError(text) { host("log", "Error", String(text)); }
  isBasic() { return host("logs", "Basic"); }
  isDetailed() { return host("logs", "Detailed"); }
  isDebug() { return host("logs", "Debug"); }
  isRowLevel() { return host("logs", "Rowlevel"); }
}

// Counts how many runs up from the script its owner is: -1 for the transform or action, 0 for the run it is in.
class Variables extends Log {
  constructor(height) { super(); this.height = height; }
  getVariable(name, fallback) { return javaString(host("variable", this.height, String(name)) ?? fallback); }
  getVariableBoolean(name, fallback) {
    const text = String(this.getVariable(name, ""));
    return text ? /^(y|yes|true|1)$/i.test(text) : fallback;
  }
  setVariable(name, value) {
    remembered.clear();
    host("setOwnVariable", this.height, String(name), value == null ? null : String(value));
  }
  resolve(text) { return javaString(text == null ? null : host("resolve", this.height, String(text))); }
  getVariableNames() { return host("variableNames", this.height).map(javaString); }
  getName() { return javaString(hostOnce("name", this.height)); }
  getLogChannelId() { return javaString(hostOnce("id", this.height)); }
  getLogChannel() { return new Log(); }
  getLogLevel() {
    const code = host("logLevel", this.height);
    return {getCode: () => javaString(code), toString: () => code.toUpperCase()};
  }
  getParentWorkflow() { return this.#enclosing("workflow"); }
  getParentPipeline() { return this.#enclosing("pipeline"); }
  toString() { return String(this.getName()); }
  #enclosing(kind) { return hostOnce("kind", this.height + 1) === kind ? new Run(this.height + 1) : null; }
}
addBeanProperties(Variables);

// A pipeline or a workflow, which also stands in for its definition.
class Run extends Variables {
  getWorkflowName() { return this.getName(); }
  getWorkflowMeta() { return this; }
  getPipelineMeta() { return this; }
  listParameters() { return Object.keys(host("parameters", this.height)).map(javaString); }
  getParameterValue(name) { return javaString(host("parameters", this.height)[name]?.value); }
  getParameterDefault(name) { return javaString(host("parameters", this.height)[name]?.default); }
  setParameterValue(name, value) { host("setParameter", this.height, String(name), String(value ?? "")); }
  activateParameters() {
    remembered.clear();
    host("activateParameters", this.height);
  }
  getExecutionStartDate() { return new JavaDate(hostOnce("startedAt", this.height)); }
  getFilename() { return javaString(hostOnce("filename", this.height)); }
  stopAll() { host("stop", this.height); }
  stopExecution() { this.stopAll(); }
  isStopped() { return host("isStopped", this.height); }
}
addBeanProperties(Run);

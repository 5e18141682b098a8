// The Java classes that Python implements, for expressions and scripts alike. library_services.py is the other side.

const JAVA_TYPE = Symbol();
const JAVA_VALUE = Symbol();

function typed(value) {
  if (value == null) return ["null", null];
  if (value[JAVA_TYPE]) return [value[JAVA_TYPE], value[JAVA_VALUE]];
  if (value instanceof Int8Array) return ["byte[]", hexOf(value)];
  return isNumber(value) ? ["number", String(Number(value))] : ["String", String(value).toWellFormed()];
}

function fromTyped([type, value]) {
  if (type === "byte[]") return bytesOf(value);
  if (type === "String") return javaString(value);
  if (type === "BigDecimal") return javaDecimal(value);
  return /^[a-z]/.test(type) ? value : libraryObject({}, OBJECT_METHODS, type, value);
}

const callLibrary = (name, given) => fromTyped(hostOnce("javaCall", name, given.map(typed)));

// A prototype that takes any name which `parent` lacks for a method of the library.
function methodsOver(parent) {
  return new Proxy(Object.create(parent), {
    get: (known, name, object) =>
      name in known || typeof name !== "string" || name === "toJSON"
        ? known[name]
        : (...given) => callLibrary(`#${name}`, [object, ...given]),
  });
}

const OBJECT_METHODS = methodsOver(Object.prototype);
const NUMBER_METHODS = methodsOver(Number.prototype);

function libraryObject(object, methods, type, value) {
  return Object.setPrototypeOf(Object.assign(object, {[JAVA_TYPE]: type, [JAVA_VALUE]: value}), methods);
}

const javaDecimal = (digits) => libraryObject(exactNumber(digits), NUMBER_METHODS, "BigDecimal", digits);

function libraryClass(name) {
  return new Proxy(function () {}, {
    construct: (_, given) => callLibrary(`${name}.new`, given),
    get(_, member) {
      if (typeof member !== "string") return undefined;
      const path = `${name}.${member}`;
      if (/^[A-Z][a-z]/.test(member)) return libraryClass(path);
      const constant = hostOnce("javaConstant", path);
      return constant ? fromTyped(constant) : (...given) => callLibrary(path, given);
    },
  });
}

class MessageDigest {
  #algorithm;
  #content = "";
  constructor(algorithm) { this.#algorithm = String(algorithm); }
  static getInstance(algorithm) { return new MessageDigest(algorithm); }
  reset() { this.#content = ""; }
  update(bytes, start = 0, count = bytes.length) { this.#content += hexOf(bytes.slice(start, start + count)); }
  digest(bytes = []) {
    const digits = host("digest", this.#algorithm, this.#content + hexOf(bytes));
    this.reset();
    return bytesOf(digits);
  }
}

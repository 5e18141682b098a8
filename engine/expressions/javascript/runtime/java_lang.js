// java.lang, and the methods that Rhino adds to JavaScript's own strings.

const isNumber = (value) => typeof value === "number" || value instanceof Number;
const isText = (value) => typeof value === "string" || value instanceof String;
const patterns = new Map();

// V8's own engine where it matches what Java does, else null. Its groups differ, so Python fills those.
function nativePattern(javaPattern) {
  if (!patterns.has(javaPattern)) {
    if (patterns.size >= MAX_REMEMBERED) patterns.clear();
    const source = host("v8Pattern", javaPattern);
    try {
      patterns.set(javaPattern, source && {all: new RegExp(source, "gv"), whole: new RegExp(`^(?:${source})$`, "v")});
    } catch {
      patterns.set(javaPattern, null);
    }
  }
  return patterns.get(javaPattern);
}

function javaMatches(text, javaPattern) {
  const pattern = nativePattern(javaPattern);
  return pattern ? pattern.whole.test(text) : host("groups", text, javaPattern) !== null;
}

function javaReplaceAll(text, javaPattern, replacement) {
  const pattern = !/[$\\]/.test(replacement) && nativePattern(javaPattern);
  return pattern ? text.replace(pattern.all, replacement) : host("replace", text, javaPattern, replacement, false);
}

function javaSubstring(text, start, end = text.length) {
  if (!(start >= 0 && start <= end && end <= text.length)) {
    fail(`There is no part from ${start} to ${end} in a text of length ${text.length}`);
  }
  return text.slice(start, end);
}

function javaHash(text) {
  let hash = 0;
  for (let n = 0; n < text.length; n++) hash = (Math.imul(hash, 31) + text.charCodeAt(n)) | 0;
  return hash;
}

// A text that a Java method returned. What Java's String lacks, it takes from JavaScript's.
class JavaString {
  #text;
  constructor(text) { this.#text = text; }
  toString() { return this.#text; }
  valueOf() { return this.#text; }
  toJSON() { return this.#text; }
  length() { return this.#text.length; }
  isEmpty() { return this.#text === ""; }
  isBlank() { return this.#text.trim() === ""; }
  equals(other) { return isText(other) && this.#text === String(other); }
  contains(part) { return this.#text.includes(part); }
  charAt(position) { return javaSubstring(this.#text, position, position + 1).charCodeAt(0); }
  substring(start, end) { return javaString(javaSubstring(this.#text, start, end)); }
  concat(other) { return javaString(this.#text + other); }
  trim() { return javaString(this.#text.replace(/^[\0- ]+|[\0- ]+$/g, "")); }
  toUpperCase() { return javaString(this.#text.toUpperCase()); }
  toLowerCase() { return javaString(this.#text.toLowerCase()); }
  matches(pattern) { return javaMatches(this.#text, String(pattern)); }
  replace(part, by) {
    if (part instanceof RegExp) fail("The replace of a Java string takes a text. Write String(text).replace(...)");
    return javaString(this.#text.replaceAll(String(part), () => by));
  }
  replaceAll(pattern, by) { return javaString(javaReplaceAll(this.#text, String(pattern), String(by))); }
  replaceFirst(pattern, by) { return javaString(host("replace", this.#text, String(pattern), String(by), true)); }
  split(pattern, limit = 0) { return host("split", this.#text, String(pattern), limit).map(javaString); }
  getBytes(encoding = "") { return bytesOf(host("encode", this.#text, typed(encoding)[1])); }
  hashCode() { return javaHash(this.#text); }
  compareTo(other) {
    const [own, theirs] = [this.#text, String(other)];
    for (let n = 0; n < own.length && n < theirs.length; n++) {
      if (own[n] !== theirs[n]) return own.charCodeAt(n) - theirs.charCodeAt(n);
    }
    return own.length - theirs.length;
  }
}
Object.setPrototypeOf(JavaString.prototype, String.prototype);

// Rhino's == compares two Java strings by their text, and V8's by identity, so each text has one object.
// They are found by their hash, since a text as the key would stay in memory.
const javaStrings = new Map();
let javaStringsAfterSweep = 0;

// Between runs of the loop, since V8 keeps whatever a WeakRef gave out until the running script ends.
function forgetUnusedJavaStrings() {
  if (javaStrings.size < MAX_REMEMBERED + 1.25 * javaStringsAfterSweep) return;
  for (const [hash, alike] of javaStrings) if (!alike.some((known) => known.deref())) javaStrings.delete(hash);
  javaStringsAfterSweep = javaStrings.size;
}

function javaString(value) {
  if (value == null) return null;
  const text = String(value);
  const hash = javaHash(text);
  const alike = javaStrings.get(hash) ?? [];
  for (const each of alike) {
    const known = each.deref();
    if (known && String(known) === text) return known;
  }
  const made = new JavaString(detached(text));
  javaStrings.set(hash, [...alike.filter((each) => each.deref()), new WeakRef(made)]);
  held.javaUnits += text.length;
  return made;
}

function bytesOf(hex) {
  return Int8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

function hexOf(bytes) {
  return Array.from(bytes, (byte) => (byte & 255).toString(16).padStart(2, "0")).join("");
}

// A number that remembers the digits which a double would lose, for when it leaves the script unchanged.
function exactNumber(digits) {
  const number = new Number(digits);
  addHidden(number, {digits, toString: () => digits});
  return number;
}

// A value as Java's string concatenation shows it, where every JavaScript number is a double.
function javaText(value) {
  return typeof value === "number" ? hostOnce("doubleText", String(value)) : String(value);
}

function wholeNumberClass(bits) {
  const limit = 2n ** BigInt(bits - 1);
  const parse = (value, radix = 10) => {
    const text = String(value);
    if (radix !== 10 && !Number.isNaN(parseInt(text, radix))) return parseInt(text, radix);
    if (!/^[+-]?\d+$/.test(text) || BigInt(text) < -limit || BigInt(text) >= limit) {
      fail(`'${text}' is not a whole number of ${bits} bits`);
    }
    return Number(text);
  };
  const valueOf = function (value) {
    const text = value?.digits ?? String(isNumber(value) ? Math.trunc(value) : value);
    parse(text);
    return exactNumber(String(BigInt(text)));
  };
  return Object.assign(valueOf, {
    valueOf,
    [bits === 32 ? "parseInt" : "parseLong"]: parse,
    toString: (value, radix) => javaString(Math.trunc(value).toString(radix)),
    toHexString: (value) => javaString(BigInt.asUintN(bits, BigInt(Math.trunc(value))).toString(16)),
    toBinaryString: (value) => javaString(BigInt.asUintN(bits, BigInt(Math.trunc(value))).toString(2)),
    MAX_VALUE: Number(limit - 1n),
    MIN_VALUE: Number(-limit),
  });
}

function parseDouble(value) {
  const text = String(value).trim();
  if (!/^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?[df]?)$/i.test(text)) fail(`'${value}' is not a number`);
  return parseFloat(text);
}

const parseBoolean = (value) => String(value).toLowerCase() === "true";

class StringBuilder {
  #text;
  constructor(start) { this.#text = start == null || typeof start === "number" ? "" : String(start); }
  append(value) { this.#text += javaText(value); return this; }
  insert(at, value) { return this.replace(at, at, javaText(value)); }
  delete(start, end) { return this.replace(start, end, ""); }
  deleteCharAt(at) { return this.replace(at, at + 1, ""); }
  replace(start, end, by) {
    this.#text = javaSubstring(this.#text, 0, start) + by + this.#text.slice(end);
    return this;
  }
  reverse() { this.#text = [...this.#text].reverse().join(""); return this; }
  setLength(length) { this.#text = this.#text.slice(0, length).padEnd(length, "\0"); }
  indexOf(part) { return this.#text.indexOf(part); }
  length() { return this.#text.length; }
  toString() { return javaString(this.#text); }
  [Symbol.toPrimitive]() { return this.#text; }
}

function printStream(stream) {
  return {
    print: (value) => host("print", stream, javaText(value)),
    println: (value = "") => host("print", stream, `${javaText(value)}\n`),
  };
}

// Whatever has been made so far leaves before the script waits.
let beforeWaiting = () => {};

const javaLang = {
  Integer: wholeNumberClass(32),
  Long: wholeNumberClass(64),
  Double: Object.assign(function (value) { return exactNumber(javaText(parseDouble(value))); }, {
    parseDouble,
    valueOf: parseDouble,
    toString: (value) => javaString(javaText(Number(value))),
    isNaN: (value) => Number.isNaN(Number(value)),
    MAX_VALUE: Number.MAX_VALUE,
    MIN_VALUE: Number.MIN_VALUE,
  }),
  Boolean: Object.assign(function (value) { return new Boolean(parseBoolean(value)); }, {
    parseBoolean,
    valueOf: parseBoolean,
    TRUE: true,
    FALSE: false,
  }),
  String: Object.assign(
    function (value = "", encoding = "") {
      return javaString(value instanceof Int8Array ? host("decode", hexOf(value), typed(encoding)[1]) : value);
    },
    {
      valueOf: (value) => javaString(javaText(value)),
      join: (separator, ...parts) => javaString((parts[0]?.toArray?.() ?? parts.flat()).join(separator)),
      format: (template, ...values) => javaString(host("formatText", String(template), values.map(formatArgument))),
    },
  ),
  StringBuilder,
  StringBuffer: StringBuilder,
  Math: Object.assign(Object.create(Math), {
    signum: Math.sign,
    rint: (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value)),
    floorMod: (value, by) => ((value % by) + by) % by,
    floorDiv: (value, by) => Math.floor(value / by),
    toRadians: (degrees) => degrees * (Math.PI / 180),
    toDegrees: (radians) => radians * (180 / Math.PI),
  }),
  System: {
    getenv: (name) => javaString(host("environment", String(name))),
    getProperty: (name, fallback) => javaString(host("property", String(name)) ?? fallback),
    setProperty: (name, value) => host("setProperty", String(name), String(value)),
    currentTimeMillis: Date.now,
    nanoTime: () => Date.now() * 1e6,
    lineSeparator: () => javaString("\n"),
    out: printStream("stdout"),
    err: printStream("stderr"),
  },
  Thread: {
    sleep(milliseconds) {
      beforeWaiting();
      host("sleep", milliseconds / 1000);
    },
  },
};

function formatArgument(value) {
  return isNumber(value) ? [value.digits ?? javaText(Number(value))] : String(value);
}

addHidden(String.prototype, {
  equals(other) { return String(this) === String(other); },
  equalsIgnoreCase(other) {
    return String(this).toUpperCase().toLowerCase() === String(other).toUpperCase().toLowerCase();
  },
});
// Numbers that come back from Java are plain numbers here.
addHidden(Number.prototype, {
  intValue() { return Math.trunc(this); },
  longValue() { return Math.trunc(this); },
  doubleValue() { return Number(this); },
  toLocaleString: Number.prototype.toString,
});

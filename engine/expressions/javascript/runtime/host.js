// The way in from Python, and the way out to it. v8.py is the other side, and supplies `ring`.

// A field or variable of the script may take any of these names.
const {Array, BigInt, Boolean, Date, Error, Function, JSON, Map, Math, Number, Object, RegExp, String} = globalThis;
const runGlobally = eval;

const MAILBOX_UNITS = 32768;
const MAX_REMEMBERED = 50000;
const MAX_REMEMBERED_UNITS = 1 << 23;
// The code units of text that V8 cannot let go of yet.
const held = {remembered: 0, javaUnits: 0, output: 0};
const mailbox = new ArrayBuffer(4 + 2 * MAILBOX_UNITS);
const unitsToCome = new Int32Array(mailbox, 0, 1);
const units = new Uint16Array(mailbox, 4);
// Thrown when the run must end, whatever the script thinks of it.
const FATAL = new Error("The run has ended");

function host(...request) {
  const text = JSON.stringify(request);
  for (let start = 0; start < text.length; start += MAILBOX_UNITS) {
    unitsToCome[0] = text.length - start;
    const count = Math.min(unitsToCome[0], MAILBOX_UNITS);
    for (let n = 0; n < count; n++) units[n] = text.charCodeAt(start + n);
    ring();
  }
  let received = "";
  while (true) {
    received += String.fromCharCode.apply(null, units.subarray(0, unitsToCome[0]));
    if (unitsToCome[0] <= MAILBOX_UNITS) break;
    ring();
  }
  const reply = JSON.parse(received);
  if (reply.fatal) throw FATAL;
  if ("error" in reply) fail(reply.error);
  return reply.value;
}

const remembered = new Map();

// For questions whose answer stays the same. Asking Python costs a hundred times more than looking it up.
function hostOnce(...request) {
  const key = JSON.stringify(request);
  if (!remembered.has(key)) {
    if (remembered.size >= MAX_REMEMBERED || held.remembered > MAX_REMEMBERED_UNITS) {
      remembered.clear();
      held.remembered = 0;
    }
    const answer = host(...request);
    remembered.set(key, answer);
    held.remembered += key.length + (typeof answer === "string" ? answer.length : 0);
  }
  return remembered.get(key);
}

// A part of a text, from 13 code units on, keeps the whole text in memory. This copy does not.
const detached = (text) => (text.length < 13 ? text : ` ${text}`.slice(1));

function fail(message) {
  throw new Error(message);
}

function describeError(error, lastLine = Infinity) {
  const place = /[( ]script:(\S*):(\d+):\d+\)?$/m.exec(error?.stack ?? "");
  const text = error instanceof Error && error.name === "Error" ? error.message : String(error);
  return (place && place[2] <= lastLine ? `${text} (line ${place[2]} of ${decodeURI(place[1])})` : text).toWellFormed();
}

function named(source, name) {
  return `${source}\n//# sourceURL=script:${encodeURI(name)}`;
}

function runScript(source, name) {
  return runGlobally(named(source, name));
}

// Hop has none of these, and here they would silently do nothing.
for (const name of ["console", "setTimeout", "clearTimeout"]) globalThis[name] = undefined;

const entryPoints = {};

Object.defineProperty(globalThis, "__hop", {
  value: {
    enter(name) {
      const given = JSON.parse(this.arguments);
      this.arguments = null;
      try {
        return JSON.stringify({value: entryPoints[name](...given)});
      } catch (error) {
        return JSON.stringify({error: describeError(error)});
      }
    },
    valuesOf: (items) => (items == null ? [] : (items[Symbol.iterator] ? Array.from(items) : Object.values(items))),
  },
});

// Without showing up in a script's for...in.
function addHidden(target, members) {
  for (const [name, value] of Object.entries(members)) {
    Object.defineProperty(target, name, {value, writable: true, configurable: true});
  }
}

// Rhino lets a script write `day.time` for `day.getTime()`.
function addBeanProperties(javaClass) {
  const members = javaClass.prototype;
  for (const method of Object.getOwnPropertyNames(members)) {
    const [, initial, rest] = /^(?:get|is)([A-Z])(\w*)$/.exec(method) ?? [];
    if (!initial || members[method].length || initial.toLowerCase() + rest in members) continue;
    Object.defineProperty(members, initial.toLowerCase() + rest, {
      get() { return this[method](); },
      set(value) { this[`set${initial}${rest}`](value); },
    });
  }
}

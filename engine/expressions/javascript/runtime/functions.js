// Hop's special functions.

// One whose first `count` arguments must be there: with a null it gives `ifNull`, and undefined passes through.
function needing(count, ifNull, compute) {
  if (count === 1) return (a, b, c, d) => (a === null ? ifNull : a === undefined ? undefined : compute(a, b, c, d));
  return (...given) => {
    if (given.length < count) fail(`The function needs ${count} arguments, but got ${given.length}`);
    const needed = given.slice(0, count);
    return needed.includes(null) ? ifNull : needed.includes(undefined) ? undefined : compute(...given);
  };
}

const ofText = (compute) => needing(1, null, (text, a, b) => compute(String(text), a, b));
// These take null for the word "null", as Hop's do.
const byHost = (service) => (text) => hostOnce("changeText", service, String(text));

function calendarAt(date) {
  const calendar = new Calendar();
  calendar.setTime(date);
  return calendar;
}

const datePart = (field) => needing(1, NaN, (date) => calendarAt(date).get(field));
const isWeekday = (calendar) => calendar.get(DAY_OF_WEEK) !== 1 && calendar.get(DAY_OF_WEEK) !== 7;
const UNITS = {
  y: YEAR, m: MONTH, d: DAY_OF_MONTH, w: WEEK_OF_YEAR, hh: HOUR_OF_DAY, mi: MINUTE, ss: SECOND, ms: MILLISECOND,
};
const DAY_NUMBERS = {m: DAY_OF_MONTH, w: DAY_OF_WEEK, wm: DAY_OF_WEEK_IN_MONTH};
const WIDE_SPACE = /[\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]/;
const LOG_LEVELS = {m: "Minimal", b: "Basic", l: "Detailed", d: "Debug", r: "Rowlevel", e: "Error"};

function isSpace(code) {
  if (code <= 32) return code >= 28 || (code >= 9 && code <= 13);
  return code >= 0x1680 && WIDE_SPACE.test(String.fromCharCode(code));
}

// JavaScript's own also takes away no-break spaces.
function trim(text) {
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (start < end && isSpace(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

function dateAdd(date, unitName, amount) {
  const [calendar, unit] = [calendarAt(date), String(unitName).toLowerCase()];
  if (unit in UNITS) calendar.add(UNITS[unit], amount);
  for (let left = unit === "wd" ? Math.trunc(amount) : 0; left > 0; left -= isWeekday(calendar)) {
    calendar.add(DAY_OF_MONTH, 1);
  }
  return calendar.getTime();
}

function dateDiff(from, to, unitName) {
  const [start, end] = [from, to].map((date) => wallClock(millisecondsOf(date)));
  const [unit, years] = [String(unitName).toLowerCase(), end.getUTCFullYear() - start.getUTCFullYear()];
  if (unit === "y") return years;
  if (unit === "m") return 12 * years + end.getUTCMonth() - start.getUTCMonth();
  if (unit !== "wd") return Math.trunc((end - start) / (STEPS[UNITS[unit]] ?? DAY)) + 0;
  // Counted from the end towards the start, and never negative.
  const direction = Math.sign(start - end);
  let count = 0;
  for (let day = Number(end); direction * (start - day) > 0; day += direction * DAY) {
    count += new Date(day).getUTCDay() % 6 !== 0;
  }
  return count;
}

function dateFormat(mask, locale, zone) {
  return [String(mask ?? hostOnce("shortDateMask")), String(locale ?? "").toLowerCase(), String(zone ?? "")];
}

function padded(value, filler, size, join) {
  const [text, piece] = [String(value), String(filler)];
  const missing = Math.trunc(size) - text.length;
  if (missing > 0 && !piece) fail("The padding is empty");
  return missing > 0 ? join(text, piece.repeat(Math.ceil(missing / piece.length))) : text;
}

function setVariable(name, value, scope) {
  remembered.clear();
  host("setVariable", String(name), String(value), String(scope));
}

const specialFunctions = {
  upper: needing(1, null, (text) => text.toString().toUpperCase()),
  lower: needing(1, null, (text) => text.toString().toLowerCase()),
  trim: ofText(trim),
  ltrim: ofText((text) => text.replace(/^[ \t-\r]+/, "")),
  rtrim: ofText((text) => text.replace(/[ \t-\r]+$/, "")),
  lpad: needing(3, null, (...given) => padded(...given, (text, padding) => padding + text)),
  rpad: needing(3, null, (...given) => padded(...given, (text, padding) => text + padding)),
  fillString: needing(2, null, (letter, count) =>
    String(letter).length === 1 ? String(letter).repeat(count) : fail("fillString takes one character")),
  substr: ofText((text, from, count) => {
    const start = Math.round(from);
    const end = count === undefined ? text.length : Math.min(start + Math.max(Math.round(count), 0), text.length);
    return javaSubstring(text, start, end);
  }),
  indexOf: needing(2, -1, (text, part, from = 0) => String(text).indexOf(part, Math.round(from))),
  replace: needing(2, null, (value, ...pairs) => {
    if (pairs.length % 2) fail("replace takes a text, and then pairs of a pattern and its replacement");
    let text = String(value);
    for (let n = 0; n < pairs.length; n += 2) text = javaReplaceAll(text, String(pairs[n]), String(pairs[n + 1]));
    return text;
  }),
  removeCRLF: ofText((text) => text.replace(/[\r\n]/g, "")),
  getDigitsOnly: (text) => (String(text) ? String(text).replace(/\P{Nd}/gu, "") : null),
  removeDigits: (text) => (String(text) ? String(text).replace(/\p{Nd}/gu, "") : null),
  getOcuranceString: needing(2, 0, (text, pattern) =>
    String(text) ? host("countMatches", String(text), String(pattern)) : 0),
  str2RegExp: needing(2, null, (text, pattern) => {
    const groups = host("groups", String(text), String(pattern));
    return groups?.length ? groups.map(javaString) : null;
  }),
  initCap: (text) => String(text).toLowerCase().replace(/(?<=^|[ _,:;-])[^ _,:;-]/gu, (first) =>
    first < "\x80" ? first.toUpperCase() : byHost("initCap")(first)),
  ...Object.fromEntries(
    ["escapeXml", "unEscapeXml", "escapeHtml", "unEscapeHtml", "escapeSql", "protectXmlCdata"]
      .map((name) => [name, byHost(name)]),
  ),

  abs: needing(1, NaN, Math.abs),
  ceil: needing(1, NaN, Math.ceil),
  floor: needing(1, NaN, Math.floor),
  trunc: needing(1, null, Math.floor),
  num2str: needing(1, null, (number, mask, locale = "") => {
    if (Number.isNaN(Number(number))) fail(`num2str takes a number, not '${number}'`);
    return mask === null ? null : String(new DecimalFormat(mask, String(locale).toLowerCase()).format(number));
  }),
  str2num: needing(1, NaN, (text, mask, locale = "") =>
    new DecimalFormat(mask, String(locale).toLowerCase()).parse(mask === undefined ? String(text).trimStart() : text)),

  year: datePart(YEAR),
  month: datePart(MONTH),
  week: datePart(WEEK_OF_YEAR),
  quarter: needing(1, NaN, (date) => Math.floor(calendarAt(date).get(MONTH) / 3) + 1),
  getDayNumber: needing(1, NaN, (date, kind) =>
    calendarAt(date).get(DAY_NUMBERS[String(kind).toLowerCase()] ?? DAY_OF_YEAR)),
  isWorkingDay: needing(1, null, (date) => isWeekday(calendarAt(date))),
  getNextWorkingDay: needing(1, null, (date) => dateAdd(date, "wd", 1)),
  dateAdd: needing(3, null, dateAdd),
  dateDiff: needing(3, NaN, dateDiff),
  getFiscalDate: needing(2, null, (date, firstDay) => {
    const year = calendarAt(date).get(YEAR);
    const days = Math.trunc((millisecondsOf(date) - parseDate(`${firstDay}${year}`, "dd.MM.yyyy")) / DAY);
    return dateAdd(new JavaDate(year + 1 - 1900, 0, 1), "d", days);
  }),
  truncDate: needing(1, null, (date, level) => {
    if (!(level >= 0 && level <= 5)) fail(`truncDate takes a level from 0 to 5, not ${level}`);
    const [year, month = 0, day = 1, ...time] = fieldsOf(wallClock(millisecondsOf(date))).slice(0, 6 - level);
    return new JavaDate(year - 1900, month, day, ...time);
  }),
  date2str: needing(1, null, (date, ...style) =>
    style.includes(null) ? null : formatDate(millisecondsOf(date), ...dateFormat(...style))),
  str2date: needing(1, null, (text, ...style) =>
    style.includes(null) ? null : new JavaDate(parseDate(String(text), ...dateFormat(...style)))),

  isNum: needing(1, null, (value) => !Number.isNaN(Number(value))),
  isDate: needing(1, null, (value) => value instanceof JavaDate || value instanceof Date),
  isEmpty: (value) => (value === undefined ? fail("isEmpty got an undefined value") : String(value ?? "") === ""),
  isMailValid: (text) => text != null && String(text).includes("@") && String(text).includes("."),
  isRegExp: needing(2, null, (text, ...patterns) =>
    patterns.findIndex((pattern) => javaMatches(String(text), String(pattern))) + 1 || -1),
  isCodepage: needing(2, null, (text, encoding) => host("isCodepage", String(text), String(encoding))),
  LuhnCheck(number) {
    const digits = [...String(number)].reverse().map((digit) => parseInt(digit));
    return digits.reduce((sum, digit, n) => sum + (n % 2 ? 2 * digit - 9 * (digit > 4) : digit), 0) % 10 === 0;
  },
  decode: needing(2, null, (value, ...choices) => {
    for (let n = 0; n + 1 < choices.length; n += 2) if (choices[n] === value) return choices[n + 1];
    return choices.length % 2 ? choices.at(-1) : value;
  }),

  getVariable(name, fallback) {
    if (arguments.length !== 2) fail("getVariable takes a name and a default value");
    return hostOnce("variable", -1, String(name)) ?? String(fallback);
  },
  resolveVariable: (text) => hostOnce("resolve", -1, String(text)),
  setVariable,
  getEnvironmentVar: (name) => hostOnce("variable", -1, String(name)) ?? "",
  setEnvironmentVar: javaLang.System.setProperty,
  getPipelineName: () => String(globalThis._PipelineName_),
  writeToLog(...given) {
    const level = given.length > 1 ? LOG_LEVELS[String(given[0]).toLowerCase()] : "Debug";
    if (level && given.at(-1) != null && hostOnce("logs", level)) host("log", level, String(given.at(-1)));
  },
  print: (...values) => host("print", "stdout", values.map(String).join("")),
  println: (...values) => host("print", "stdout", `${values.map(String).join("")}\n`),
  // It shows a window only in Hop's editor.
  Alert: () => "",
  resolveIP: (address, kind) => host("resolveAddress", String(address), String(kind) === "IP"),
  execProcess: (command) => host("execute", String(command)),
  fireToDB: (connection, sql) => javaRows(host("query", String(connection), String(sql)), (row) => row),
  LoadScriptFile: (...names) => names.map(String).forEach((name) => runScript(host("scriptFile", name), name)),
  LoadScriptFromTab: (...names) => names.map(String).forEach((name) => runScript(host("scriptTab", name), name)),

  appendToFile: (name, text) => host("appendToFile", String(name), String(text)),
  copyFile: (source, target, overwrite) => host("copyFile", String(source), String(target), Boolean(overwrite)),
  moveFile: (source, target, overwrite) => host("moveFile", String(source), String(target), Boolean(overwrite)),
  loadFileContent: ofText((name, encoding) => host("loadFileContent", name, String(encoding ?? ""))),
  getLastModifiedTime: ofText((name, mask) => {
    const instant = host("modified", name);
    return instant === null ? null : formatDate(instant, String(mask ?? "yyyy-MM-dd"));
  }),
};
for (const name of [
  "touch", "deleteFile", "createFolder", "fileExists", "isFile", "isFolder",
  "getFileSize", "getShortFilename", "getFileExtension", "getParentFoldername",
]) specialFunctions[name] = (file) => (file == null ? fail(`${name} needs a file name`) : host(name, String(file)));

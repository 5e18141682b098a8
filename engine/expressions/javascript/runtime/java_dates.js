// Java's dates, calendars and formats. A "wall time" is the moment whose UTC fields are those on the local clock.

const HOUR = 3600000;
const DAY = 24 * HOUR;
const WEEK = 7 * DAY;
const shiftsByZone = {wallTime: new Map(), instant: new Map()};

// Python is asked once for each week in which the clocks do not change.
function shifted(direction, time, zone) {
  const zones = shiftsByZone[direction];
  if (!zones.has(zone)) zones.set(zone, new Map());
  const shifts = zones.get(zone);
  const week = Math.floor(time / WEEK);
  if (!shifts.has(week)) {
    const [first, last] = [week * WEEK, (week + 1) * WEEK].map((edge) => host(direction, edge, zone) - edge);
    shifts.set(week, first === last ? first : null);
  }
  const shift = shifts.get(week);
  return shift === null ? hostOnce(direction, time, zone) : time + shift;
}

const wallClock = (instant, zone = "") => new Date(shifted("wallTime", instant, zone));
const instantOf = (wall, zone = "") => shifted("instant", Number(wall), zone);

function wallTime(year, month, day, hours = 0, minutes = 0, seconds = 0, milliseconds = 0) {
  return new Date(0).setUTCFullYear(year, month, day) + ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds;
}

function fieldsOf(wall) {
  const day = [wall.getUTCFullYear(), wall.getUTCMonth(), wall.getUTCDate()];
  return [...day, wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds(), wall.getUTCMilliseconds()];
}

function millisecondsOf(date) {
  if (!(date instanceof JavaDate || date instanceof Date)) fail(`'${date}' is not a date`);
  return Number.isNaN(date.getTime()) ? fail("The date is invalid") : date.getTime();
}

// Masks of only these parts are common enough to be worth doing here. Python does all others.
const NUMERIC_PARTS = ["yyyy", "MM", "dd", "HH", "mm", "ss", "SSS"];
const numericMasks = new Map();

function numericMask(mask) {
  if (!numericMasks.has(mask)) {
    const parts = mask.match(/([a-zA-Z])\1*|[^]/g) ?? [];
    const slots = parts.map((part) => NUMERIC_PARTS.indexOf(part));
    const isNumeric = parts.every((part, n) => slots[n] >= 0 || /[-/.:_ ]/.test(part));
    const source = parts.map((part, n) => (slots[n] < 0 ? `[${part}]` : `(\\d{${part.length}})`)).join("");
    numericMasks.set(mask, isNumeric && parts.length ? {parts, slots, pattern: new RegExp(`^${source}$`)} : null);
  }
  return numericMasks.get(mask);
}

function formatDate(instant, mask, locale = "", zone = "") {
  const numeric = numericMask(mask);
  const fields = numeric && fieldsOf(wallClock(instant, zone));
  if (!numeric || fields[0] < 1600) return hostOnce("formatDate", instant, mask, locale, zone);
  fields[1]++;
  const {parts, slots} = numeric;
  return parts.map((part, n) => (slots[n] < 0 ? part : String(fields[slots[n]]).padStart(part.length, "0"))).join("");
}

function parseDate(text, mask, locale = "", zone = "", lenient = true) {
  const numeric = lenient && numericMask(mask);
  const found = numeric && numeric.pattern.exec(text);
  if (found) {
    const fields = [1970, 1, 1, 0, 0, 0, 0];
    numeric.slots.filter((slot) => slot >= 0).forEach((slot, n) => (fields[slot] = Number(found[n + 1])));
    fields[1]--;
    if (fields[0] >= 1600) return instantOf(wallTime(...fields), zone);
  }
  return hostOnce("parseDate", text, mask, locale, zone, lenient);
}

class JavaDate {
  #instant;
  constructor(...given) {
    const [year, ...rest] = given.map(Number);
    this.#instant = rest.length ? instantOf(wallTime(1900 + year, ...rest)) : Math.trunc(year ?? Date.now());
  }
  getTime() { return this.#instant; }
  setTime(instant) { this.#instant = Math.trunc(instant); }
  getYear() { return wallClock(this.#instant).getUTCFullYear() - 1900; }
  getMonth() { return wallClock(this.#instant).getUTCMonth(); }
  getDate() { return wallClock(this.#instant).getUTCDate(); }
  getDay() { return wallClock(this.#instant).getUTCDay(); }
  getHours() { return wallClock(this.#instant).getUTCHours(); }
  getMinutes() { return wallClock(this.#instant).getUTCMinutes(); }
  getSeconds() { return wallClock(this.#instant).getUTCSeconds(); }
  getTimezoneOffset() { return (this.#instant - wallClock(this.#instant)) / 60000; }
  setYear(year) { this.#set(0, 1900 + Number(year)); }
  setMonth(month) { this.#set(1, month); }
  setDate(day) { this.#set(2, day); }
  setHours(hours) { this.#set(3, hours); }
  setMinutes(minutes) { this.#set(4, minutes); }
  setSeconds(seconds) { this.#set(5, seconds); }
  compareTo(other) { return Math.sign(this.#instant - millisecondsOf(other)); }
  before(other) { return this.compareTo(other) < 0; }
  after(other) { return this.compareTo(other) > 0; }
  equals(other) { return other instanceof JavaDate && this.compareTo(other) === 0; }
  clone() { return new JavaDate(this.#instant); }
  toString() { return formatDate(this.#instant, "EEE MMM dd HH:mm:ss zzz yyyy", "en_US"); }
  toGMTString() { return javaString(formatDate(this.#instant, "d MMM yyyy HH:mm:ss 'GMT'", "en_US", "UTC")); }
  toJSON() { return this.toString(); }
  #set(slot, value) {
    this.#instant = instantOf(wallTime(...fieldsOf(wallClock(this.#instant)).with(slot, Math.trunc(value))));
  }
}
addBeanProperties(JavaDate);

class JavaTimestamp extends JavaDate {
  #beyondMilliseconds = 0;
  static fromNanoseconds(digits) {
    const beyond = ((BigInt(digits) % 1000000n) + 1000000n) % 1000000n;
    const timestamp = new JavaTimestamp(Number((BigInt(digits) - beyond) / 1000000n));
    timestamp.#beyondMilliseconds = Number(beyond);
    return timestamp;
  }
  static valueOf(text) {
    const [seconds, fraction = ""] = String(text).split(".");
    const timestamp = new JavaTimestamp(parseDate(seconds, "yyyy-MM-dd HH:mm:ss"));
    timestamp.setNanos(Number(fraction.padEnd(9, "0")));
    return timestamp;
  }
  toNanoseconds() { return String(BigInt(this.getTime()) * 1000000n + BigInt(this.#beyondMilliseconds)); }
  getNanos() { return new Date(this.getTime()).getUTCMilliseconds() * 1e6 + this.#beyondMilliseconds; }
  setNanos(nanos) {
    this.setTime(new Date(this.getTime()).setUTCMilliseconds(Math.floor(nanos / 1e6)));
    this.#beyondMilliseconds = nanos % 1e6;
  }
  clone() { return JavaTimestamp.fromNanoseconds(this.toNanoseconds()); }
  toString() {
    const fraction = String(this.getNanos()).padStart(9, "0").replace(/(?!^)0+$/, "");
    return `${formatDate(this.getTime(), "yyyy-MM-dd HH:mm:ss")}.${fraction}`;
  }
}

class TimeZone {
  #id;
  constructor(id) { this.#id = hostOnce("zoneId", id); }
  static getTimeZone(id) { return new TimeZone(String(id)); }
  static getDefault() { return new TimeZone(""); }
  getID() { return javaString(this.#id); }
  getOffset(instant) { return wallClock(Number(instant), this.#id) - instant; }
  toString() { return this.#id; }
}

class Locale {
  #name;
  constructor(...parts) { this.#name = parts.filter(String).join("_"); }
  static getDefault() { return new Locale(); }
  static forLanguageTag(tag) { return new Locale(...String(tag).split("-")); }
  toString() { return this.#name; }
}
for (const [constant, name] of Object.entries({
  ROOT: "en_US", US: "en_US", UK: "en_GB", ENGLISH: "en", FRANCE: "fr_FR", FRENCH: "fr", GERMANY: "de_DE", GERMAN: "de",
  ITALY: "it_IT", ITALIAN: "it", JAPAN: "ja_JP", JAPANESE: "ja", CHINA: "zh_CN", CHINESE: "zh", CANADA: "en_CA",
})) Locale[constant] = new Locale(name);

const [YEAR, MONTH, WEEK_OF_YEAR, WEEK_OF_MONTH, DAY_OF_MONTH, DAY_OF_YEAR, DAY_OF_WEEK] = [1, 2, 3, 4, 5, 6, 7];
const [DAY_OF_WEEK_IN_MONTH, AM_PM, HOUR_OF_HALF, HOUR_OF_DAY, MINUTE, SECOND, MILLISECOND] = [8, 9, 10, 11, 12, 13, 14];
// Where `fieldsOf` has a calendar field, and how much one step of each other field is.
const SLOTS = {[YEAR]: 0, [MONTH]: 1, [DAY_OF_MONTH]: 2, [HOUR_OF_DAY]: 3, [MINUTE]: 4, [SECOND]: 5, [MILLISECOND]: 6};
const STEPS = {
  [WEEK_OF_YEAR]: WEEK, [WEEK_OF_MONTH]: WEEK, [DAY_OF_WEEK_IN_MONTH]: WEEK,
  [DAY_OF_MONTH]: DAY, [DAY_OF_YEAR]: DAY, [DAY_OF_WEEK]: DAY,
  [AM_PM]: 12 * HOUR, [HOUR_OF_HALF]: HOUR, [HOUR_OF_DAY]: HOUR, [MINUTE]: 60000, [SECOND]: 1000, [MILLISECOND]: 1,
};

class Calendar {
  #instant = Date.now();
  // Fields that were set and not yet read: as in Java, the 31st does not spill over until then.
  #pending = null;
  #zone = "";
  #locale = "";
  #firstWeekday = null;
  #daysInFirstWeek = null;
  constructor(...given) {
    for (const each of given) {
      if (each instanceof TimeZone) this.#zone = String(each);
      if (each instanceof Locale) this.#locale = String(each);
    }
    if (given.length >= 3) this.#pending = given.map(Math.trunc);
  }
  static getInstance(...given) { return new Calendar(...given); }
  getTimeInMillis() {
    if (this.#pending) this.setTimeInMillis(instantOf(wallTime(...this.#pending), this.#zone));
    return this.#instant;
  }
  setTimeInMillis(instant) { [this.#instant, this.#pending] = [Math.trunc(instant), null]; }
  getTime() { return new JavaDate(this.getTimeInMillis()); }
  setTime(date) { this.setTimeInMillis(millisecondsOf(date)); }
  getTimeZone() { return new TimeZone(this.#zone); }
  setTimeZone(zone) { this.#zone = String(zone); }
  getFirstDayOfWeek() { return this.#week().firstDay; }
  setFirstDayOfWeek(day) { this.#firstWeekday = Number(day); }
  setMinimalDaysInFirstWeek(count) { this.#daysInFirstWeek = Number(count); }
  getWeekYear() { return this.#week().year; }
  isLeapYear(year) { return new Date(wallTime(year, 1, 29)).getUTCMonth() === 1; }
  clear() { this.#pending = [1970, 0, 1]; }
  get(field) {
    const wall = this.#wall();
    if (field in SLOTS) return fieldsOf(wall)[SLOTS[field]];
    switch (Number(field)) {
      case WEEK_OF_YEAR: return this.#week().ofYear;
      case WEEK_OF_MONTH: return this.#week().ofMonth;
      case DAY_OF_YEAR: return Math.floor((wall - wallTime(wall.getUTCFullYear(), 0, 0)) / DAY);
      case DAY_OF_WEEK: return wall.getUTCDay() + 1;
      case DAY_OF_WEEK_IN_MONTH: return Math.ceil(wall.getUTCDate() / 7);
      case AM_PM: return Math.floor(wall.getUTCHours() / 12);
      case HOUR_OF_HALF: return wall.getUTCHours() % 12;
      default: return fail(`Calendar field ${field} is not available`);
    }
  }
  set(...given) {
    const [field, value] = given = given.map(Math.trunc);
    if (given.length > 2 || field in SLOTS) {
      this.#pending ??= fieldsOf(this.#wall());
      Object.assign(this.#pending, given.length > 2 ? given : {[SLOTS[field]]: value});
    } else {
      const place = (number) => (field === DAY_OF_WEEK ? (number - this.getFirstDayOfWeek() + 7) % 7 : number);
      this.#moveWall((place(value) - place(this.get(field))) * STEPS[field]);
    }
  }
  add(field, count) {
    const amount = Math.trunc(count);
    if (field <= MONTH) {
      const fields = fieldsOf(this.#wall());
      fields[SLOTS[field]] += amount;
      fields[2] = Math.min(fields[2], new Date(wallTime(fields[0], fields[1] + 1, 0)).getUTCDate());
      this.#pending = fields;
      this.getTimeInMillis();
    } else if (field <= AM_PM) {
      this.#moveWall(amount * STEPS[field]);
    } else {
      this.setTimeInMillis(this.getTimeInMillis() + amount * STEPS[field]);
    }
  }
  getActualMinimum(field) { return field === MONTH || field >= AM_PM ? 0 : 1; }
  getActualMaximum(field) {
    const [year, month] = fieldsOf(this.#wall());
    if (field === DAY_OF_MONTH) return new Date(wallTime(year, month + 1, 0)).getUTCDate();
    if (field === DAY_OF_YEAR) return this.isLeapYear(year) ? 366 : 365;
    const fixed = {[MONTH]: 11, [DAY_OF_WEEK]: 7, [HOUR_OF_DAY]: 23, [MINUTE]: 59, [SECOND]: 59, [MILLISECOND]: 999};
    return fixed[field] ?? fail(`The maximum of calendar field ${field} is not available`);
  }
  compareTo(other) { return Math.sign(this.getTimeInMillis() - other.getTimeInMillis()); }
  before(other) { return other instanceof Calendar && this.compareTo(other) < 0; }
  after(other) { return other instanceof Calendar && this.compareTo(other) > 0; }
  equals(other) { return other instanceof Calendar && this.compareTo(other) === 0; }
  clone() {
    const copy = new Calendar(this.getTimeZone(), new Locale(this.#locale));
    copy.setTimeInMillis(this.getTimeInMillis());
    [copy.#firstWeekday, copy.#daysInFirstWeek] = [this.#firstWeekday, this.#daysInFirstWeek];
    return copy;
  }
  #wall() { return wallClock(this.getTimeInMillis(), this.#zone); }
  #moveWall(by) { this.setTimeInMillis(instantOf(this.#wall().getTime() + by, this.#zone)); }
  #week() {
    return hostOnce("week", Math.floor(this.#wall() / DAY), this.#locale, this.#firstWeekday, this.#daysInFirstWeek);
  }
}
addBeanProperties(Calendar);

const numbered = (names, first) => Object.fromEntries(names.split(" ").map((name, n) => [name, first + n]));
const CALENDAR_CONSTANTS = {
  YEAR, MONTH, WEEK_OF_YEAR, WEEK_OF_MONTH, DAY_OF_MONTH, DAY_OF_YEAR, DAY_OF_WEEK, DAY_OF_WEEK_IN_MONTH,
  AM_PM, HOUR_OF_DAY, MINUTE, SECOND, MILLISECOND, DATE: DAY_OF_MONTH, HOUR: HOUR_OF_HALF, AM: 0, PM: 1,
  ...numbered("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY", 1),
  ...numbered("JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER", 0),
};
Object.assign(Calendar, CALENDAR_CONSTANTS);
Object.assign(Calendar.prototype, CALENDAR_CONSTANTS);

class SimpleDateFormat {
  #mask;
  #locale;
  #zone = "";
  #lenient = true;
  constructor(mask = hostOnce("shortDateMask"), locale = "") {
    [this.#mask, this.#locale] = [String(mask), String(locale)];
  }
  applyPattern(mask) { this.#mask = String(mask); }
  toPattern() { return javaString(this.#mask); }
  setTimeZone(zone) { this.#zone = String(zone); }
  setLenient(lenient) { this.#lenient = Boolean(lenient); }
  format(date) {
    const instant = isNumber(date) ? Math.trunc(date) : millisecondsOf(date);
    return javaString(formatDate(instant, this.#mask, this.#locale, this.#zone));
  }
  parse(text) { return new JavaDate(parseDate(String(text), this.#mask, this.#locale, this.#zone, this.#lenient)); }
}

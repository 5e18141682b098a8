// JavaScript's own Date, where Rhino writes or reads it differently from V8.

// V8 has one time zone for the whole process, so local time goes through the run's zone instead.
const localWall = (date) => (Number.isNaN(date.getTime()) ? new Date(NaN) : wallClock(date.getTime()));
const localInstant = (wall) => (Number.isNaN(wall) ? NaN : instantOf(wall));

for (const part of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
  const [get, set] = [Date.prototype[`getUTC${part}`], Date.prototype[`setUTC${part}`]];
  addHidden(Date.prototype, {[`get${part}`]() { return get.call(localWall(this)); }});
  if (!set) continue;
  addHidden(Date.prototype, {
    [`set${part}`](...given) { return this.setTime(localInstant(set.apply(localWall(this), given))); },
  });
}

function rhinoDateText(mask) {
  return function () {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    return formatDate(this.getTime(), mask, "en_US").replace("+0000", "-0000");
  };
}

function localDateText(parts) {
  return function (tag = "") {
    const locale = String(tag).replace("-", "_");
    return formatDate(millisecondsOf(this), hostOnce("shortDateMask", parts, locale), locale).replace("\u202f", " ");
  };
}

addHidden(Date.prototype, {
  getTimezoneOffset() { return (this.getTime() - localWall(this).getTime()) / 60000; },
  getYear() { return this.getFullYear() - 1900; },
  setYear(year) { return this.setFullYear(year >= 0 && year < 100 ? 1900 + Number(year) : year); },
  toString: rhinoDateText("EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)"),
  toDateString: rhinoDateText("EEE MMM dd yyyy"),
  toTimeString: rhinoDateText("HH:mm:ss 'GMT'Z (zzz)"),
  toLocaleString: localDateText("both"),
  toLocaleDateString: localDateText("date"),
  toLocaleTimeString: localDateText("time"),
});

const ISO_DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T.*)?$/;
const SLASHED_DATE = /^\s*(\d+)\/(\d+)\/(\d+)([\s,].*)?$/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const YEAR_NUMBER = /\b(?:\d{4}|[7-9]\d)\b/;
const ZONE = /(?:\b|\d)(?:UTC?|GMT|Z|[ECMP][SD]T)\b|:\d\d(?:\.\d+)?\s*(?:[AP]M\s*)?[+-]\d/i;

// `utc` is how a text of this form says that it is in UTC.
function parseInRunZone(text, utc = " UTC") {
  return ZONE.test(text) ? Date.parse(text) : localInstant(Date.parse(text + utc));
}

// V8 guesses at texts that Rhino takes for no date, and scripts check dates that way.
function parseAsRhino(value) {
  const text = String(value);
  const iso = ISO_DATE.exec(text);
  if (iso) {
    const [, year, month = 1, day = 1] = iso;
    if (!(day <= daysInMonth(year, month))) return NaN;
    return text.includes("T") ? parseInRunZone(text, "Z") : Date.parse(text);
  }
  const slashed = SLASHED_DATE.exec(text);
  if (slashed) return parseSlashed(slashed.slice(1, 4).map(Number), slashed[4] ?? "");
  const isComplete = MONTH_NAME.test(text) && YEAR_NUMBER.test(text) && /\d\D+\d/.test(text);
  return isComplete && !/^\s*\d+-\w/.test(text) ? parseInRunZone(text) : NaN;
}

// A month or day that is too large rolls over, and a short year is one of the 1900s.
function parseSlashed([first, second, third], time) {
  const [year, month, day] = first >= 70 ? [first, second, third] : [third, first, second];
  const date = new Date(wallTime(year < 100 ? 1900 + year : year, month - 1, day));
  return parseInRunZone(`${date.getUTCMonth() + 1}/${date.getUTCDate()}/${date.getUTCFullYear()}${time}`);
}

function RhinoDate(...given) {
  if (!new.target) return String(new Date());
  if (given.length > 1) return new Date(localInstant(Date.UTC(...given)));
  return given.length === 1 && isText(given[0]) ? new Date(parseAsRhino(given[0])) : new Date(...given);
}
RhinoDate.prototype = Date.prototype;
addHidden(Date.prototype, {constructor: RhinoDate});
addHidden(RhinoDate, {now: Date.now, UTC: Date.UTC, parse: parseAsRhino});
addHidden(globalThis, {Date: RhinoDate});

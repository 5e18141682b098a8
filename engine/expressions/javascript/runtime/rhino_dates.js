// JavaScript's own Date, where Rhino writes or reads it differently from V8.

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
  toString: rhinoDateText("EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)"),
  toTimeString: rhinoDateText("HH:mm:ss 'GMT'Z (zzz)"),
  toLocaleString: localDateText("both"),
  toLocaleDateString: localDateText("date"),
  toLocaleTimeString: localDateText("time"),
});

const ISO_DATE = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T.*)?$/;
const SLASHED_DATE = /^\s*(\d+)\/(\d+)\/(\d+)([\s,].*)?$/;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const YEAR_NUMBER = /\b(?:\d{4}|[7-9]\d)\b/;

// V8 guesses at texts that Rhino takes for no date, and scripts check dates that way.
function parseAsRhino(value) {
  const text = String(value);
  const iso = ISO_DATE.exec(text);
  if (iso) {
    const [, year, month = 1, day = 1] = iso;
    return day <= daysInMonth(year, month) ? Date.parse(text) : NaN;
  }
  const slashed = SLASHED_DATE.exec(text);
  if (slashed) return parseSlashed(slashed.slice(1, 4).map(Number), slashed[4] ?? "");
  const isComplete = MONTH_NAME.test(text) && YEAR_NUMBER.test(text) && /\d\D+\d/.test(text);
  return isComplete && !/^\s*\d+-\w/.test(text) ? Date.parse(text) : NaN;
}

// A month or day that is too large rolls over, and a short year is one of the 1900s.
function parseSlashed([first, second, third], time) {
  const [year, month, day] = first >= 70 ? [first, second, third] : [third, first, second];
  const date = new Date(wallTime(year < 100 ? 1900 + year : year, month - 1, day));
  return Date.parse(`${date.getUTCMonth() + 1}/${date.getUTCDate()}/${date.getUTCFullYear()}${time}`);
}

function RhinoDate(...given) {
  if (!new.target) return String(new Date());
  return given.length === 1 && isText(given[0]) ? new Date(parseAsRhino(given[0])) : new Date(...given);
}
RhinoDate.prototype = Date.prototype;
addHidden(Date.prototype, {constructor: RhinoDate});
addHidden(RhinoDate, {now: Date.now, UTC: Date.UTC, parse: parseAsRhino});
addHidden(globalThis, {Date: RhinoDate});

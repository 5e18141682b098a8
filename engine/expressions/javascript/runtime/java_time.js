// The days of java.time, which know no time zone.

class LocalDate {
  #day;
  constructor(epochDay) { this.#day = new Date(epochDay * DAY); }
  getYear() { return this.#day.getUTCFullYear(); }
  getMonthValue() { return this.#day.getUTCMonth() + 1; }
  getDayOfMonth() { return this.#day.getUTCDate(); }
  getDayOfYear() { return this.toEpochDay() - localDate(this.getYear(), 1, 1).toEpochDay() + 1; }
  isLeapYear() { return daysInMonth(this.getYear(), 2) === 29; }
  lengthOfMonth() { return daysInMonth(this.getYear(), this.getMonthValue()); }
  lengthOfYear() { return this.isLeapYear() ? 366 : 365; }
  toEpochDay() { return this.#day / DAY; }
  withDayOfMonth(day) { return localDate(this.getYear(), this.getMonthValue(), day); }
  plusDays(days) { return new LocalDate(this.toEpochDay() + Math.trunc(days)); }
  plusWeeks(weeks) { return this.plusDays(7 * Math.trunc(weeks)); }
  plusMonths(months) {
    const first = new LocalDate(wallTime(this.getYear(), this.getMonthValue() - 1 + Math.trunc(months), 1) / DAY);
    return first.withDayOfMonth(Math.min(this.getDayOfMonth(), first.lengthOfMonth()));
  }
  plusYears(years) { return this.plusMonths(12 * Math.trunc(years)); }
  minusDays(days) { return this.plusDays(-days); }
  minusWeeks(weeks) { return this.plusWeeks(-weeks); }
  minusMonths(months) { return this.plusMonths(-months); }
  minusYears(years) { return this.plusYears(-years); }
  isBefore(other) { return this.toEpochDay() < other.toEpochDay(); }
  isAfter(other) { return other.isBefore(this); }
  isEqual(other) { return this.toEpochDay() === other.toEpochDay(); }
  equals(other) { return other instanceof LocalDate && this.isEqual(other); }
  toString() { return this.#day.toISOString().split("T")[0]; }
}
addBeanProperties(LocalDate);

const daysInMonth = (year, month) => new Date(wallTime(year, month, 0)).getUTCDate();

// Not a method, since Rhino lets a script write `new` before a static one.
function localDate(...given) {
  const [year, month, day] = given.map(Math.trunc);
  const exists = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
  return exists ? new LocalDate(wallTime(year, month - 1, day) / DAY) : fail(`There is no date ${given.join("-")}`);
}

Object.assign(LocalDate, {
  of: localDate,
  ofEpochDay: (day) => new LocalDate(Math.trunc(day)),
  now: () => new LocalDate(Math.floor(wallClock(Date.now()) / DAY)),
  parse(text) {
    const found = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? fail(`'${text}' is no date of the form yyyy-MM-dd`);
    return localDate(...found.slice(1));
  },
});

function wholeUnits(position, size) {
  return {between: (start, end) => Math.trunc((position(end) - position(start)) / size) || 0};
}

const dayPosition = (date) => date.toEpochDay();
// Every month is 32 long here, so that one has passed once the same day of the month is reached.
const monthPosition = (date) => (date.getYear() * 12 + date.getMonthValue()) * 32 + date.getDayOfMonth();
const ChronoUnit = {
  DAYS: wholeUnits(dayPosition, 1),
  WEEKS: wholeUnits(dayPosition, 7),
  MONTHS: wholeUnits(monthPosition, 32),
  YEARS: wholeUnits(monthPosition, 12 * 32),
};

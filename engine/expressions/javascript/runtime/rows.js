// Hop's values and rows as a script sees them. wire.py is the other side.

const SURE_DIGITS = 15;

function boxedNumber(value) {
  return typeof value === "string" && value.length > SURE_DIGITS ? exactNumber(value) : new Number(value);
}

// A field's variable. Rhino boxes it, so `text === "a"` is false and a Boolean field is truthy even when false.
const TO_VARIABLE = {
  Integer: boxedNumber,
  Number: (value) => new Number(value),
  BigNumber: boxedNumber,
  Boolean: (value) => new Boolean(value),
  Date: (value) => new JavaDate(value),
  Timestamp: JavaTimestamp.fromNanoseconds,
  Binary: bytesOf,
  Serializable: bytesOf,
};
const variableMaker = (field) => TO_VARIABLE[field.type] ?? ((value) => new String(value));

// An item of a row, before `stored` makes its text a Java one.
function javaValue(value, field) {
  if (value === null) return null;
  if (field.type === "BigNumber") return javaDecimal(value);
  return TO_VARIABLE[field.type]?.(value) ?? value;
}

const rowItems = (layout, columns, position) => layout.map((field, n) => javaValue(columns[n][position], field));

// A Java string is costly to make, so a row makes one only for an item that the script reads.
const ITEMS = Symbol();
const JAVA_ROW = {get: (items, key) => (key === ITEMS ? items : stored(items[key]))};
const javaRow = (items) => new Proxy(items, JAVA_ROW);

// `make` is given each row of these batches, its RowMeta, and the numbers of its batch and of itself in that.
function javaRows(batches, make) {
  return batches.map((text) => JSON.parse(text)).flatMap(({layout, count, columns}, batch) => {
    const meta = new RowMeta(layout);
    return Array.from({length: count}, (_, n) => make(javaRow(rowItems(layout, columns, n)), meta, [batch, n]));
  });
}

function wholeNumberFrom(value) {
  const digits = typeof value === "number" ? null : (isNumber(value) ? value.digits : String(value));
  if (digits != null && /^[+-]?\d+$/.test(digits)) return checkedLong(BigInt(digits));
  if (!isNumber(value)) return undefined;
  // As in Java, NaN is 0.
  const whole = Math.trunc(value) || 0;
  return Number.isSafeInteger(whole) ? whole : checkedLong(Number.isFinite(whole) ? BigInt(whole) : 2n ** 64n);
}

function checkedLong(whole) {
  if (BigInt.asIntN(64, whole) !== whole) return undefined;
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
}

function instantFrom(value) {
  if (value instanceof JavaString) return parseDate(String(value), "yyyy/MM/dd HH:mm:ss.SSS");
  const instant = value instanceof JavaDate ? value.getTime() : Math.round(isText(value) ? parseDouble(value) : value);
  return Number.isSafeInteger(instant) ? instant : undefined;
}

// Each gives undefined for a value that does not fit.
const FROM_SCRIPT = {
  Integer: wholeNumberFrom,
  Number(value) {
    const number = value instanceof JavaString ? parseDouble(value) : (isNumber(value) ? Number(value) : undefined);
    if (Object.is(number, -0)) return "-0";
    return number === undefined || Number.isFinite(number) ? number : String(number);
  },
  BigNumber(value) {
    const digits = String(value);
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?$/i.test(digits) ? digits : undefined;
  },
  Boolean: (value) => (typeof value === "boolean" || value instanceof Boolean ? value.valueOf() : undefined),
  Date: instantFrom,
  Timestamp(value) {
    if (value instanceof JavaTimestamp) return value.toNanoseconds();
    const instant = instantFrom(value);
    return instant === undefined ? undefined : `${instant}000000`;
  },
  Binary: (value) => (value instanceof Int8Array || Array.isArray(value) ? hexOf(value) : undefined),
};
FROM_SCRIPT.Serializable = FROM_SCRIPT.Binary;

function textFrom(value) {
  const text = typeof value === "string" ? value : String(value);
  // A character that a cut went through is left out, where Java writes "?".
  return text.isWellFormed() ? detached(text) : text.replace(/\p{Surrogate}/gu, "");
}

function valueMaker(field) {
  const convert = FROM_SCRIPT[field.type] ?? textFrom;
  return (value) => {
    if (value == null) return null;
    return convert(value) ?? fail(`Field '${field.name}': the ${typeof value} ${value} is not a valid ${field.type}`);
  };
}

class ValueMeta {
  #field;
  constructor(field) { this.#field = field; }
  getName() { return javaString(this.#field.name); }
  getType() { return this.#field.typeId; }
  getTypeDesc() { return javaString(this.#field.type); }
  getLength() { return this.#field.length; }
  getPrecision() { return this.#field.precision; }
  getConversionMask() { return javaString(this.#field.mask); }
  isString() { return this.#field.type === "String"; }
  isInteger() { return this.#field.type === "Integer"; }
  isNumber() { return this.#field.type === "Number"; }
  isBigNumber() { return this.#field.type === "BigNumber"; }
  isNumeric() { return this.isInteger() || this.isNumber() || this.isBigNumber(); }
  isBoolean() { return this.#field.type === "Boolean"; }
  isBinary() { return this.#field.type === "Binary"; }
  isDate() { return this.#field.type === "Date" || this.#field.type === "Timestamp"; }
  isNull(value) { return value == null || (this.isString() && String(value) === ""); }
  getString(value) { return this.#as("String", value); }
  getInteger(value) { return this.#as("Integer", value); }
  getNumber(value) { return this.#as("Number", value); }
  getBigNumber(value) { return this.#as("BigNumber", value); }
  getDate(value) { return this.#as("Date", value); }
  getBoolean(value) { return this.#as("Boolean", value)?.valueOf() ?? null; }
  toString() { return `${this.#field.name} ${this.#field.type}`; }
  #as(type, value) {
    return stored(javaValue(hostOnce("convert", valueMaker(this.#field)(value), this.#field.key, type), {type}));
  }
}
addBeanProperties(ValueMeta);

const GETTERS = ["getString", "getInteger", "getNumber", "getBigNumber", "getDate", "getBoolean"];

function wholeRowText(meta, row) {
  return javaString(meta.getFieldNames().map((_, n) => `[${meta.getString(row, n)}]`).join(", "));
}

class RowMeta {
  #fields;
  constructor(layout) { this.#fields = layout.map((field) => new ValueMeta(field)); }
  size() { return this.#fields.length; }
  getValueMeta(position) { return this.#fields[position] ?? null; }
  getValueMetaList() { return new ArrayList(this.#fields); }
  getFieldNames() { return this.#fields.map((field) => field.getName()); }
  indexOfValue(name) { return this.#fields.findIndex((field) => field.getName().equalsIgnoreCase(name)); }
  searchValueMeta(name) { return this.getValueMeta(this.indexOfValue(name)); }
  isNull(row, position) { return this.#fields[position].isNull(row[position]); }
  toString() { return this.#fields.map((field) => `[${field}]`).join(", "); }
}
for (const getter of GETTERS) {
  RowMeta.prototype[getter] = function (row, which, fallback) {
    if (which === undefined && getter === "getString") return wholeRowText(this, row);
    const position = isNumber(which) ? which : this.indexOfValue(which);
    return position < 0 ? stored(fallback) : this.getValueMeta(position)[getter](row[position]);
  };
}
addBeanProperties(RowMeta);

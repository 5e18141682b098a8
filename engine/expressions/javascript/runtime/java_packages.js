// The `java` and `org` of a script. java_members.py lists the same classes, to refuse all others before the run.

class DecimalFormat {
  #mask;
  #locale;
  constructor(mask = "#,##0.###", locale = "") { [this.#mask, this.#locale] = [String(mask), locale]; }
  applyPattern(mask) { this.#mask = String(mask); }
  format(number) { return javaString(hostOnce("formatNumber", String(Number(number)), this.#mask, this.#locale)); }
  parse(text) { return Number(hostOnce("parseNumber", String(text), this.#mask, this.#locale)); }
}

function uuid(text) {
  return {toString: () => javaString(text), [Symbol.toPrimitive]: () => text};
}

function javaPackage(path, members) {
  const missing = (name) => fail(`${path}.${name} needs Apache Hop's Java`);
  return new Proxy(members, {
    get: (_, name) => (name in members || typeof name !== "string" ? members[name] : missing(name)),
  });
}

const lent = (...names) => Object.fromEntries(names.map((name) => [name, libraryClass(name)]));

const java = javaPackage("java", {
  lang: javaPackage("java.lang", javaLang),
  math: javaPackage("java.math", lent("BigDecimal", "RoundingMode")),
  net: javaPackage("java.net", lent("URLDecoder", "URLEncoder")),
  nio: {charset: lent("StandardCharsets")},
  security: javaPackage("java.security", {MessageDigest}),
  sql: javaPackage("java.sql", {Timestamp: JavaTimestamp}),
  text: javaPackage("java.text", {DecimalFormat, SimpleDateFormat, ...lent("Normalizer")}),
  time: javaPackage("java.time", {LocalDate, temporal: javaPackage("java.time.temporal", {ChronoUnit})}),
  util: javaPackage("java.util", {
    ArrayList, Calendar, HashMap, HashSet, LinkedHashMap, Locale, TimeZone,
    ...lent("Base64"),
    Date: JavaDate,
    GregorianCalendar: Calendar,
    UUID: {randomUUID: () => uuid(host("randomUuid")), fromString: (text) => uuid(String(text).toLowerCase())},
  }),
});

const TYPE_NAMES = "NONE NUMBER STRING DATE BOOLEAN INTEGER BIGNUMBER SERIALIZABLE BINARY TIMESTAMP INET JSON";
const TYPE_CODES = "-,Number,String,Date,Boolean,Integer,BigNumber,Serializable,Binary,Timestamp,Internet Address,Json";
const IValueMeta = {
  ...Object.fromEntries(TYPE_NAMES.split(" ").map((name, id) => [`TYPE_${name}`, id])),
  typeCodes: TYPE_CODES.split(",").map(javaString),
};
const org = javaPackage("org", {
  apache: {
    commons: {codec: {digest: lent("DigestUtils")}, lang3: lent("StringUtils")},
    hop: {core: {...lent("Const"), row: {IValueMeta}}},
  },
});

addHidden(globalThis, {java, org, Packages: javaPackage("Packages", {java, org})});

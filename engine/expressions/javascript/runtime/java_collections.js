// Java's lists, maps and sets.

// A value as Java holds it. A field's box stays a box, and so equals nothing but itself, as in Hop.
const stored = (value) => (typeof value === "string" ? javaString(value) : (value ?? null));
const itemsOf = (source) => (source?.[Symbol.iterator] ? Array.from(source, stored) : []);

class JavaCollection {
  size() { return this.toArray().length; }
  isEmpty() { return this.size() === 0; }
  addAll(items) { for (const item of itemsOf(items)) this.add(item); }
  forEach(action) { for (const item of this) action(item); }
  iterator() {
    const items = this.toArray();
    let position = 0;
    return {hasNext: () => position < items.length, next: () => items[position++]};
  }
  toString() { return `[${this.toArray().map(javaText).join(", ")}]`; }
  toJSON() { return this.toArray(); }
  [Symbol.iterator]() { return this.toArray().values(); }
}

class ArrayList extends JavaCollection {
  #items;
  constructor(source) { super(); this.#items = itemsOf(source); }
  get length() { return this.#items.length; }
  size() { return this.#items.length; }
  add(...given) {
    this.#items.splice(given.length > 1 ? given[0] : this.#items.length, 0, stored(given.at(-1)));
    return true;
  }
  get(position) { return this.#items[this.#checked(position)]; }
  set(position, item) { return this.#items.splice(this.#checked(position), 1, stored(item))[0]; }
  remove(which) {
    if (typeof which === "number") return this.#items.splice(this.#checked(which), 1)[0];
    return this.contains(which) && this.#items.splice(this.indexOf(which), 1).length > 0;
  }
  indexOf(item) { return this.#items.indexOf(stored(item)); }
  contains(item) { return this.indexOf(item) >= 0; }
  clear() { this.#items = []; }
  toArray() { return [...this.#items]; }
  #checked(position) {
    if (!(position >= 0 && position < this.length)) fail(`There is no item ${position} in a list of ${this.length}`);
    return Math.trunc(position);
  }
}
// Rhino also lets a script write `list[0]`.
Object.setPrototypeOf(JavaCollection.prototype, new Proxy({}, {
  get: (members, key, list) => (typeof key === "string" && /^\d+$/.test(key) ? list.get(Number(key)) : members[key]),
}));

class LinkedHashMap {
  #entries = new Map();
  constructor(source) { if (source instanceof LinkedHashMap) this.putAll(source); }
  size() { return this.#entries.size; }
  isEmpty() { return this.#entries.size === 0; }
  get(key) { return this.#entries.get(stored(key)) ?? null; }
  getOrDefault(key, fallback) { return this.containsKey(key) ? this.get(key) : stored(fallback); }
  containsKey(key) { return this.#entries.has(stored(key)); }
  containsValue(value) { return this.values().contains(value); }
  put(key, value) {
    const previous = this.get(key);
    this.#entries.set(stored(key), stored(value));
    return previous;
  }
  putIfAbsent(key, value) { return this.get(key) ?? this.put(key, value); }
  putAll(other) { for (const key of other.keySet()) this.put(key, other.get(key)); }
  remove(key) {
    const previous = this.get(key);
    this.#entries.delete(stored(key));
    return previous;
  }
  clear() { this.#entries.clear(); }
  keySet() { return new ArrayList(this.#entries.keys()); }
  values() { return new ArrayList(this.keySet().toArray().map((key) => this.get(key))); }
  entrySet() {
    return new ArrayList(this.keySet().toArray().map((key) => ({getKey: () => key, getValue: () => this.get(key)})));
  }
  toString() {
    return `{${this.keySet().toArray().map((key) => `${javaText(key)}=${javaText(this.get(key))}`).join(", ")}}`;
  }
}

class HashMap extends LinkedHashMap {
  // In the order of Java's buckets, since that order ends up in users' files.
  keySet() {
    let buckets = 16;
    while (this.size() > buckets * 0.75) buckets *= 2;
    const bucketOf = (key) => {
      const hash = typeof key === "number" ? doubleHash(key) : javaHash(String(key ?? ""));
      return (hash ^ (hash >>> 16)) & (buckets - 1);
    };
    return new ArrayList(super.keySet().toArray().sort((a, b) => bucketOf(a) - bucketOf(b)));
  }
}

function doubleHash(number) {
  const [low, high] = new Int32Array(Float64Array.of(number).buffer);
  return low ^ high;
}

class HashSet extends JavaCollection {
  #members = new HashMap();
  constructor(source) { super(); this.addAll(source); }
  size() { return this.#members.size(); }
  add(item) { return this.#members.put(item, true) === null; }
  remove(item) { return this.#members.remove(item) !== null; }
  contains(item) { return this.#members.containsKey(item); }
  clear() { this.#members.clear(); }
  toArray() { return this.#members.keySet().toArray(); }
}

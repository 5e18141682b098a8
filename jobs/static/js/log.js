// The controls of a job's log: following, jumping and searching.

import { getJson, LogWindow } from "./log-window.js";

const EVERY_MS = 1000;
const MATCHES_AT_ONCE = 200;
const card = document.getElementById("log");
const follow = document.getElementById("log-follow");
const firstError = card.querySelector("[data-log-error]");
const search = document.getElementById("log-search");
const output = search.querySelector("output");
const log = new LogWindow(document.getElementById("log-lines"), card.dataset.lines, showState);
let following = true;
let found = { text: "", lines: [], more: false, place: -1 };

function showState() {
  const { total } = log.state;
  document.getElementById("log-total").textContent = `${total.toLocaleString("en")} line${total === 1 ? "" : "s"}`;
  document.getElementById("log-empty").hidden = total > 0;
  firstError.disabled = log.state.firstError === null;
}

function setFollowing(on) {
  following = on;
  follow.ariaPressed = on;
}

function jumpTo(line) {
  setFollowing(false);
  return log.showLine(line).then(() => card.scrollIntoView({ block: "nearest" }));
}

async function keepUp() {
  if (!document.hidden) await (following ? log.showEnd() : log.checkLength().then(() => log.extend()));
  if (log.state.active) setTimeout(keepUp, EVERY_MS);
}

// Matches come in batches, and a running job may log more, so the last one asks for the next.
async function goToMatch(text, step) {
  if (text !== found.text) found = { text, lines: [], more: true, place: -1 };
  const own = found;
  if (own.place + step >= own.lines.length || !own.lines.length) {
    output.value = "Searching…";
    const start = (own.lines.at(-1) ?? -1) + 1;
    const next = await getJson(card.dataset.search, { text, start, limit: MATCHES_AT_ONCE });
    if (own !== found || start <= own.lines.at(-1)) return;
    Object.assign(own, { lines: [...own.lines, ...next.results.map(({ line }) => line)], more: Boolean(next.next) });
  }
  const count = own.lines.length;
  own.place = count ? (Math.max(own.place + step, -1) + count) % count : -1;
  output.value = count ? `${own.place + 1} of ${count.toLocaleString("en")}${own.more ? "+" : ""}` : "No match";
  log.highlight = text;
  if (count) await jumpTo(own.lines[own.place]);
}

search.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = search.elements.text.value;
  const step = event.submitter?.name === "previous" ? -1 : 1;
  if (text) goToMatch(text, step).catch(() => (output.value = "The search failed"));
});

follow.addEventListener("click", () => {
  setFollowing(!following);
  if (following) log.showEnd();
});

log.element.addEventListener("scroll", () => {
  if (following && !log.atBottom) setFollowing(false);
  log.extend();
});

document.addEventListener("click", ({ target }) => {
  if (target === firstError) jumpTo(log.state.firstError);
  const line = target.closest("[data-log-line]")?.dataset.logLine;
  if (line) jumpTo(Number(line));
});

keepUp();

// The controls of a job's log: following, jumping and searching.

import { LogSearch } from "./log-search.js";
import { LogWindow } from "./log-window.js";

const EVERY_MS = 1000;
const card = document.getElementById("log");
const follow = document.getElementById("log-follow");
const firstError = card.querySelector("[data-log-error]");
const download = card.querySelector("[download]");
const form = document.getElementById("log-search");
const output = form.querySelector("output");
const log = new LogWindow(document.getElementById("log-lines"), card.dataset.lines, showState);
let following = true;
let search = null;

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

async function goToMatch(direction) {
  if (!search) {
    search = new LogSearch(card.dataset.search, form.elements.text.value);
    output.value = "Searching…";
    log.highlight(search.text);
  }
  const own = search;
  const match = await own.step(direction);
  if (own !== search) return;
  output.value = match ? `${(match.place + 1).toLocaleString("en")} of ${match.count.toLocaleString("en")}` : "No match";
  if (match) jumpTo(match.line);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const direction = event.submitter?.name === "previous" ? -1 : 1;
  if (form.elements.text.value) goToMatch(direction).catch(() => (output.value = "The search failed"));
});

form.addEventListener("input", () => {
  if (search) log.highlight("");
  search = null;
  output.value = "";
});

// A download cannot lead to the sign-in page, so a small request goes first.
download.addEventListener("click", (event) => {
  if (!event.isTrusted) return;
  event.preventDefault();
  log.checkLength().then(() => download.click());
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

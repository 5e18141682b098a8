// What the user aims at stays where it is, and what it is, while a live part changes around it.
//
// A list that the pointer, a finger or the keyboard's focus is on keeps its rows, in their order. Their contents go on
// changing. A button that is aimed at keeps its neighbours, so that Cancel does not turn into Delete under a click.

const ROW = ":is(tr, li, .item)[id]";
const BUTTON = "button, .button";
const STEADY = `${BUTTON}, a, input, select, label, summary, tr, .item`;
const waiting = document.getElementById("waiting");
const partsWithNewRows = new Set();
let pointer = null;

function pointedAt() {
  return pointer && document.elementFromPoint(pointer.clientX, pointer.clientY);
}

function aimedAt(part, selector) {
  const aims = [pointedAt(), document.querySelector(":focus-visible")];
  return aims.map((aim) => aim?.closest(selector)).filter((found) => found && part.contains(found));
}

function rowsOf(list) {
  return [...list.children].filter((child) => child.matches(ROW));
}

function aimedLists(part) {
  return [...new Set(aimedAt(part, ROW).map((row) => row.parentElement))];
}

// Their ids, for the service: it also sends those that have left its page of the list.
export function heldRows(part) {
  return aimedLists(part).flatMap(rowsOf).map((row) => row.id).join();
}

// Takes out of `fresh` the changes that have to wait. Returns whether there were any.
export function hold(part, fresh) {
  const held = [
    ...aimedLists(part).map((list) => holdRows(part, list, fresh)),
    ...aimedAt(part, BUTTON).map((button) => holdButtons(button.parentElement, fresh)),
  ];
  return held.includes(true);
}

function holdRows(part, list, fresh) {
  const shown = rowsOf(list);
  const kept = shown.map((row) => fresh.getElementById(row.id) ?? outdated(row.cloneNode(true)));
  const freshList = kept.find((row) => row.parentElement)?.parentElement ?? counterpart(list, fresh);
  const rows = freshList ? rowsOf(freshList) : [];
  if (rows.length === kept.length && rows.every((row, place) => row === kept[place])) return false;
  if (rows.some((row) => !kept.includes(row))) partsWithNewRows.add(part);
  if (rows.length) {
    const place = document.createComment("");
    rows[0].before(place);
    rows.forEach((row) => row.remove());
    place.replaceWith(...kept);
  } else {
    keepEmptied(list, fresh);
  }
  return true;
}

function keepEmptied(list, fresh) {
  let around = list;
  while (!fresh.getElementById(around.id)) around = around.parentElement;
  const copy = around.cloneNode(true);
  copy.querySelectorAll(rowsOf(list).map((row) => `#${CSS.escape(row.id)}`).join()).forEach(outdated);
  fresh.getElementById(around.id).replaceWith(copy);
}

function holdButtons(group, fresh) {
  const freshGroup = counterpart(group, fresh);
  const meanings = freshGroup && buttonsOf(freshGroup).map(meaning);
  if (!meanings || meanings.join() === buttonsOf(group).map(meaning).join()) return false;
  const copy = group.cloneNode(true);
  for (const button of buttonsOf(copy)) button.classList.toggle("outdated", !meanings.includes(meaning(button)));
  freshGroup.replaceWith(copy);
  return true;
}

function buttonsOf(group) {
  return [...group.children].filter((child) => child.matches(BUTTON));
}

// The query of a link such as "Older" moves on with the list, and it still means the same.
function meaning(button) {
  return button.getAttribute("hx-post") ?? `${button.textContent} ${button.getAttribute("href")?.replace(/^\?.*/, "")}`;
}

function counterpart(element, fresh) {
  if (element.id) return fresh.getElementById(element.id);
  const place = [...element.parentElement.children].indexOf(element);
  const found = counterpart(element.parentElement, fresh)?.children[place];
  return found?.tagName === element.tagName && found.className === element.className ? found : null;
}

function outdated(row) {
  row.classList.add("outdated");
  return row;
}

// Makes a change to `part`, and moves the page by as much as that moved the thing under the pointer.
// What is within the part moves freely when it `follows` the user's own action.
export function steadily(part, follows, change) {
  const aim = pointedAt()?.closest(STEADY);
  const top = aim?.getBoundingClientRect().top;
  partsWithNewRows.delete(part);
  change();
  waiting.hidden = !partsWithNewRows.size;
  document.body.style.top = "";
  if (!aim?.isConnected || (follows && part.contains(aim))) return;
  const drift = () => Math.round(aim.getBoundingClientRect().top - top);
  if (drift()) scrollBy(0, drift());
  // A page cannot scroll past its ends.
  if (drift()) document.body.style.top = `${-drift()}px`;
}

function track(event) {
  pointer = event.type === "pointerout" && !event.relatedTarget ? null : event;
  if (document.body.style.top && !pointedAt()?.closest(STEADY)) document.body.style.top = "";
}

for (const type of ["pointerover", "pointermove", "pointerout"]) document.addEventListener(type, track);

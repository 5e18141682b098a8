// A graph that is larger than its frame scrolls, with the step that matters in view. The server names that step.

// Shrunk further than this, its text would be hard to read.
const SMALLEST = 0.88;
let followed = null;

function isInView(node, canvas) {
  const [inner, outer] = [node.getBoundingClientRect(), canvas.getBoundingClientRect()];
  return inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
}

// Not scrollIntoView, which would move the whole page too.
function centre(node, canvas) {
  const [inner, outer] = [node.getBoundingClientRect(), canvas.getBoundingClientRect()];
  canvas.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + inner.height / 2 - outer.y - outer.height / 2);
}

function arrange() {
  const canvas = document.querySelector("#graph .canvas");
  if (!canvas) return;
  const width = canvas.querySelector("svg").getAttribute("width");
  // On the root, which an update leaves alone.
  document.documentElement.classList.toggle("graph-nearly-fits", width * SMALLEST < canvas.clientWidth - 16);
  follow(canvas);
}

function follow(canvas) {
  const named = (name) => canvas.querySelector(`.node[data-name="${CSS.escape(name)}"]`);
  const name = canvas.dataset.focus;
  const node = name && named(name);
  if (!node || name === followed) return;
  // Whoever has scrolled away from a running step is left to look there.
  const before = followed && named(followed);
  const looksAway = before && !isInView(before, canvas) && node.matches('.running:not([aria-current="true"])');
  followed = name;
  if (!looksAway && !isInView(node, canvas)) centre(node, canvas);
}

document.addEventListener("updated", arrange);
addEventListener("resize", arrange);
document.addEventListener("change", ({ target }) => {
  if (target.id !== "whole-graph") return;
  followed = null;
  arrange();
});
arrange();

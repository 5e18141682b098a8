// A graph that is larger than its card opens on the dataset that was asked for.

const frame = document.getElementById("lineage-graph");
const [outer, focus] = [frame, frame.querySelector(".focus")].map((each) => each.getBoundingClientRect());
frame.scrollBy(focus.x - outer.x - (outer.width - focus.width) / 2, focus.y - outer.y - (outer.height - focus.height) / 2);

"""The shapes of a dataset's graph, which templates/lineage/graph.html writes as SVG."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import pairwise
from unicodedata import east_asian_width

from jobs.lineage.addresses import address_of, address_of_file
from jobs.lineage.datasets import DatasetLineage
from jobs.lineage.layers import arrange
from jobs.lineage.walking import Link, Node

_WIDTH, _BETWEEN_COLUMNS, _BETWEEN_ROWS, _MARGIN = 232, 56, 12, 16
_LINE, _PADDING = 22, 7
# Of the fixed-width font in lineage.css.
_CHARACTERS = 28
_FILES_IN_A_BOX = 3
_READERS = 10


@dataclass
class Line:
    whole: str
    style: str
    address: str = ""
    prefix: str = ""
    y: int = 0

    @property
    def text(self) -> str:
        """Both ends of a long one, as the start tells where it is and the end what it is."""
        room = _CHARACTERS - len(self.prefix)
        room //= 2 if any(east_asian_width(each) in "WF" for each in self.whole) else 1
        whole, start = self.whole, room // 4
        return self.prefix + (whole if len(whole) <= room else f"{whole[:start]}…{whole[start + 1 - room :]}")


@dataclass
class Box:
    lines: list[Line]
    style: str = ""
    x: int = 0
    y: int = 0
    width: int = _WIDTH

    @property
    def height(self) -> int:
        return len(self.lines) * _LINE + 2 * _PADDING if self.lines else 0


@dataclass(frozen=True)
class Arrow:
    path: str
    title: str
    is_backward: bool
    is_indirect: bool


@dataclass
class Drawing:
    width: int
    height: int
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)


def draw(found: DatasetLineage) -> Drawing:
    graph = found.graph
    nodes = dict.fromkeys([*graph.upstream[::-1], graph.focus, *graph.downstream])
    boxes: dict[Hashable, Box] = {node: _box(found, node) for node in nodes}
    links: dict[tuple[Hashable, Hashable], list[Link]] = defaultdict(list)
    for link in graph.links:
        links[link.source, link.target].append(link)
    for file in _only_reading(found):
        boxes[file] = Box([Line(file, "file", address_of_file(found.project.pk, file), "read by ")], "reader")
        links[graph.focus, file] = []
    columns, routes = arrange(list(boxes), links)
    placed = {each: boxes.get(each) or Box([]) for column in columns for each in column}
    drawing = _placed([[placed[each] for each in column] for column in columns])
    for (source, target), route in routes.items():
        path = _path([placed[each] for each in route])
        title = "\n".join(f"{link.file}: {link.step}" for link in links[source, target])
        is_indirect = bool(found.column) and any(
            not (each.source.column and each.target.column) for each in links[source, target]
        )
        drawing.arrows.append(Arrow(path, title, route[0] != source, is_indirect))
    return drawing


def _box(found: DatasetLineage, node: Node) -> Box:
    project, graph = found.project.pk, found.graph
    lines = [Line(node.dataset, "dataset", address_of(project, node.dataset))]
    if node.column:
        lines.append(Line(node.column, "column", address_of(project, *node)))
    files = {link.file: link.step for link in graph.links if link.target == node}
    if node == graph.focus and not node.column:
        files |= {each.file: each.step for each in found.writers}
    listed = sorted(files.items())[:_FILES_IN_A_BOX]
    lines += (Line(file, "file", address_of_file(project, file, step), "by ") for file, step in listed)
    if len(files) > len(listed):
        lines.append(Line(f"and {len(files) - len(listed)} more", "note"))
    if node in graph.cut_off:
        lines.append(Line("More links are not drawn", "note"))
    return Box(lines, "focus" if node == graph.focus else "")


def _only_reading(found: DatasetLineage) -> list[str]:
    """The files that depend on it although they write nothing from it."""
    writing = {link.file for link in found.graph.links if link.source == found.graph.focus}
    is_whole = not found.column and found.graph.focus not in found.graph.cut_off
    files = {each.file for each in found.readers} - writing - {each.file for each in found.writers}
    return sorted(files)[:_READERS] if is_whole else []


def _placed(columns: list[list[Box]]) -> Drawing:
    heights = [sum(box.height + _BETWEEN_ROWS for box in column) - _BETWEEN_ROWS for column in columns]
    pitch = _WIDTH + _BETWEEN_COLUMNS
    drawing = Drawing(len(columns) * pitch - _BETWEEN_COLUMNS + 2 * _MARGIN, max(heights) + 2 * _MARGIN)
    for number, (column, height) in enumerate(zip(columns, heights, strict=True)):
        y = (drawing.height - height) // 2
        for box in column:
            box.x, box.y = _MARGIN + number * pitch, y
            y += box.height + _BETWEEN_ROWS
            for place, line in enumerate(box.lines):
                line.y = _PADDING + place * _LINE + 15
        drawing.boxes += (box for box in column if box.lines)
    return drawing


def _path(route: list[Box]) -> str:
    first = route[0]
    parts = [f"M{first.x + _WIDTH} {first.y + first.height // 2}"]
    for left, right in pairwise(route):
        start, end, middle = left.y + left.height // 2, right.y + right.height // 2, right.x - _BETWEEN_COLUMNS // 2
        parts.append(f"H{left.x + _WIDTH}C{middle - 4} {start} {middle - 4} {end} {right.x - 8} {end}H{right.x}")
    return "".join(parts)

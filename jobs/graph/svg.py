"""The graph as SVG. Its colours are attributes, so it stands alone, and a page's style sheet can override them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from lxml import etree
from lxml.builder import ElementMaker

from engine.definitions.document import Note
from engine.definitions.parsing import Definition
from engine.masking import Mask
from jobs.graph.diagram import Link, Node, Snapshot, diagram_of
from jobs.graph.icons import icon_of
from jobs.graph.labels import CHARACTER, LINE, SPREAD, TILE, centre

_NAMESPACE = "http://www.w3.org/2000/svg"
_SVG = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})

_MARGIN = 20
_SHORTEST_HOP = 14
# The sine from which a hop gives way to a label. A flatter one would seem to start from nowhere.
_STEEP = 0.6
_INK, _MUTED, _PAPER = "#1b2230", "#626c7e", "#ffffff"
_GREEN, _RED, _BLUE, _AMBER, _GREY = "#15803d", "#d1242f", "#2563eb", "#b45309", "#aab2c0"
_HOP_COLOURS = {
    "rows": _MUTED,
    "error": _RED,
    "unconditional": "#000000",
    "success": _GREEN,
    "failure": _RED,
    "disabled": _GREY,
}
# The colour and sign of each state that has a badge.
_BADGES = {
    "running": (_BLUE, "M0-3.5A3.5 3.5 0 1 1-3.5 0"),
    "paused": (_AMBER, "M-1.7-3v6M1.7-3v6"),
    "completed": (_GREEN, "M-3.2 0l2.2 2.4L3.3-2.2"),
    "failed": (_RED, "M-2.6-2.6l5.2 5.2M2.6-2.6l-5.2 5.2"),
    "stopped": (_MUTED, "M-3 0h6"),
    "problem": (_RED, "M0-3.6v4M0 3.6v0"),
    "warning": (_AMBER, "M0-3.6v4M0 3.6v0"),
    "added": (_GREEN, "M-3.4 0h6.8M0-3.4v6.8"),
    "removed": (_RED, "M-3.4 0h6.8"),
    "changed": (_AMBER, "M-3.6 1q1.8-4 3.6-1t3.6-1"),
    "moved": (_MUTED, "M-3.4 0h6.8M0.8-2.6L3.4 0 0.8 2.6"),
}


def draw(
    definition: Definition,
    snapshot: Snapshot | None = None,
    *,
    address: Callable[[str], str] | None = None,
    selected: str = "",
    marks: Mapping[str, str] | None = None,
    hop_marks: Mapping[tuple[str, str], str] | None = None,
    mask: Mask | None = None,
) -> str:
    """For a page: `address` gives the URL that a step of some name links to, and `selected` names the current one.

    A file that is not running has `marks` in place of states, such as "problem" or "added", by a step's name.
    `hop_marks` go by the names of a hop's ends.
    """
    diagram = diagram_of(definition, snapshot)
    nodes = diagram.nodes
    if marks is not None:
        nodes = [replace(node, state=marks.get(node.step.name, "")) for node in nodes]
    notes = [replace(note, text=(mask or Mask()).written(note.text)) for note in definition.notes]
    boxes = [*map(_node_box, diagram.nodes), *map(_note_box, notes)] or [(0, 0, 0, 0)]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    left, top = round(min(lefts)) - _MARGIN, round(min(tops)) - _MARGIN
    width, height = round(max(rights)) + _MARGIN - left, round(max(bottoms)) + _MARGIN - top
    ends = {(link.source.step.name, link.target.step.name) for link in diagram.links}
    picture = _element(
        "svg",
        *map(_note, notes),
        *(_link(link, ends, hop_marks or {}) for link in diagram.links),
        *(_node(node, address(node.step.name) if address else "", selected) for node in nodes),
        class_="graph",
        viewBox=f"{left} {top} {width} {height}",
        width=width,
        height=height,
        font_family="Inter, system-ui, sans-serif",
        font_size=12,
        stroke_linecap="round",
        stroke_linejoin="round",
        role="group",
        aria_label=f"Graph of the {definition.kind}",
    )
    return etree.tostring(picture, encoding="unicode")


def _element(tag: str, *children: etree._Element | str, **attributes: object) -> etree._Element:
    named = {name.rstrip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    return _SVG(tag, named, *children)


def _node_box(node: Node) -> tuple[float, float, float, float]:
    # Room for a caption is always kept, so that the picture stays still while the counters grow.
    x, y = centre(node.step)
    lines = node.label
    reach = max([14, *map(len, lines)]) * CHARACTER / 2
    return x - reach, y - TILE / 2 - 10, x + reach, y + TILE / 2 + (len(lines) + 1) * LINE + 4


def _node(node: Node, address: str, selected: str) -> etree._Element:
    x, y = centre(node.step)
    half = TILE // 2
    outline, _ = _BADGES.get(node.state, (_GREY, ""))
    lines = [*(("label", _INK, line) for line in node.label), ("caption", _MUTED, node.caption)]
    return _element(
        "a" if address else "g",
        _element("title", f"{node.step.name} ({node.step.type}): {node.state}".removesuffix(": ")),
        *([_bottleneck(above_copies=node.copies > 1)] if node.is_bottleneck else []),
        _element(
            "rect",
            class_="tile",
            x=-half,
            y=-half,
            width=TILE,
            height=TILE,
            rx=10,
            fill=_PAPER,
            stroke=outline,
            stroke_width=1.5,
        ),
        _element(
            "path",
            class_="icon",
            d=icon_of(node.step.type),
            transform="translate(-12 -12)",
            fill="none",
            stroke=_INK,
            stroke_width=1.6,
        ),
        *(
            _element("text", text, class_=part, y=half + 2 + row * LINE, fill=colour, text_anchor="middle")
            for row, (part, colour, text) in enumerate(lines, 1)
            if text
        ),
        *([_copies(node.copies)] if node.copies > 1 else []),
        *([_badge(node.state)] if node.state in _BADGES else []),
        class_=f"node {node.state}",
        data_name=node.step.name,
        transform=f"translate({x} {y})",
        opacity=0.4 if node.state == "skipped" else 1,
        **({"href": address, "aria_current": str(node.step.name == selected).lower()} if address else {}),
    )


def _copies(count: int) -> etree._Element:
    """Above the tile, apart from the rows below it, which are those of all copies together."""
    return _element("text", f"{count} copies", class_="copies", x=10, y=-TILE // 2 - 4, fill=_MUTED, text_anchor="end")


def _bottleneck(*, above_copies: bool) -> etree._Element:
    """A halo around the tile, and the word above it."""
    half = TILE // 2 + 5
    y = -half - 4 - (LINE - 4) * above_copies
    return _element(
        "g",
        _element("rect", x=-half, y=-half, width=2 * half, height=2 * half, rx=14, fill_opacity=0.3),
        _element("text", "Bottleneck", y=y, text_anchor="middle"),
        class_="bottleneck",
        fill=_AMBER,
    )


def _badge(state: str) -> etree._Element:
    colour, sign = _BADGES[state]
    return _element(
        "g",
        _element("circle", r=8.5, fill=colour, stroke=_PAPER, stroke_width=2),
        _element("path", d=sign, fill="none", stroke=_PAPER, stroke_width=1.7),
        class_="mark",
        transform=f"translate({TILE // 2 - 2} {2 - TILE // 2})",
    )


def _reach(node: Node, across: float, down: float) -> float:
    """How far a line from the node's centre, in this direction, runs through its tile and the text below it."""
    half = TILE / 2
    tile = half / max(abs(across), abs(down))
    lines = [*node.label, *filter(None, [node.caption])]
    side = max(map(len, lines), default=0) * CHARACTER / 2 / max(abs(across), 0.01)
    if down < _STEEP or side < (half + 4) / down:
        return tile
    return max(tile, min(side, (half + len(lines) * LINE + 4) / down))


def _link(link: Link, all_ends: set[tuple[str, str]], marks: Mapping[tuple[str, str], str]) -> etree._Element:
    """Drawn along the x axis and then turned. Two hops in opposite directions lie side by side."""
    ends = link.source.step.name, link.target.step.name
    has_return = ends[::-1] in all_ends
    (x, y), (to_x, to_y) = centre(link.source.step), centre(link.target.step)
    angle, length = math.atan2(to_y - y, to_x - x), math.hypot(to_x - x, to_y - y)
    across, down = math.cos(angle), math.sin(angle)
    tail, tip = _reach(link.source, across, down) + 3, length - _reach(link.target, -across, -down) - 4
    if tip - tail < _SHORTEST_HOP:
        tail, tip = TILE / 2 + 3, length - TILE / 2 - 4
    colour = _HOP_COLOURS[link.kind]
    return _element(
        "g",
        _element("title", f"{link.source.step.name} to {link.target.step.name}: {link.kind}"),
        _element(
            "path",
            d=f"M{tail:.0f} 0H{tip:.0f}",
            stroke_dasharray="4 5" if link.kind in ("error", "disabled") else "none",
        ),
        _element("path", d=f"M{tip - 6:.0f}-4l6 4-6 4"),
        class_=f"hop {link.kind} {marks.get(ends, '')}".rstrip(),
        transform=f"translate({x} {y}) rotate({math.degrees(angle):.1f}) translate(0 {5 if has_return else 0})",
        fill="none",
        stroke=colour,
        stroke_width=1.5,
        opacity=0.4 if link.target.state == "skipped" else 1,
    )


def _note_box(note: Note) -> tuple[float, float, float, float]:
    lines = note.text.splitlines() or [""]
    top = round(note.y * SPREAD)
    return note.x, top, note.x + max(map(len, lines)) * 6 + 16, top + len(lines) * LINE + 12


def _note(note: Note) -> etree._Element:
    left, top, right, bottom = _note_box(note)
    return _element(
        "g",
        _element("rect", x=left, y=top, width=right - left, height=bottom - top, rx=6, fill="#fdf6dd"),
        *(
            _element("text", line, x=left + 8, y=top + 3 + row * LINE, fill=_INK, font_size=11)
            for row, line in enumerate(note.text.splitlines(), 1)
        ),
        class_="note",
    )

"""Where a step stands, and the text below it, which keeps clear of its neighbours."""

import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from engine.definitions.document import Step

TILE = 40
LINE = 14
CHARACTER = 6.6
# Rows of steps are spread, to make room for the text below them.
SPREAD = 1.25
# A file gives the corner of a 32-pixel icon.
_TO_CENTRE = 16
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 8, 20
_MOST_LINES = 2
_WIDEST = (_MOST_CHARACTERS + 1) * CHARACTER


def centre(step: Step) -> tuple[int, int]:
    return step.x + _TO_CENTRE, round(step.y * SPREAD) + _TO_CENTRE


def wrap_names(steps: Sequence[Step]) -> dict[str, list[str]]:
    """Each name in as many lines and characters as there is room for."""
    centres = sorted(map(centre, steps))
    wrapped = {}
    for step in steps:
        x, y = centre(step)
        near = centres[bisect_left(centres, (x - _WIDEST,)) : bisect_right(centres, (x + _WIDEST,))]
        beside = [abs(other_x - x) for other_x, other_y in near if other_x != x and abs(other_y - y) < TILE + LINE]
        width = max(int(min(beside, default=_WIDEST) / CHARACTER + 0.01) - 1, _FEWEST_CHARACTERS)
        below = [other_y - y for other_x, other_y in near if other_y > y and abs(other_x - x) < TILE * 1.5]
        # One line is the caption's.
        lines = min([_MOST_LINES, *((down - TILE) // LINE - 1 for down in below)])
        wrapped[step.name] = _wrap(step.name, width, max(lines, 1))
    return wrapped


def _wrap(name: str, width: int, most: int) -> list[str]:
    """Cut in the middle, since long names often differ only at their ends."""
    lines = textwrap.wrap(name, width)
    if len(lines) <= most:
        return lines
    if most == 1:
        return [f"{name[: width // 2]}…{name[width // 2 + 1 - width :]}"]
    return [*lines[: most - 1], f"…{name[1 - width :].lstrip()}"]

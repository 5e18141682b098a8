from collections.abc import Collection
from enum import Enum

from engine.definitions.options import FIELD, SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.layouts import joined, side_by_side
from engine.kernels.pairings import every_combination
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.joins.matching import Side, match, matched_keys


class JoinType(Enum):
    INNER = "INNER"
    LEFT = "LEFT OUTER"
    RIGHT = "RIGHT OUTER"
    FULL = "FULL OUTER"


@options
class MergeJoinOptions:
    join_type: JoinType = JoinType.INNER
    left: str = tag("transform1", "step1", default="", refers_to=SOURCE, hop="first", label="First transform")
    right: str = tag("transform2", "step2", default="", refers_to=SOURCE, hop="second", label="Second transform")
    left_keys: list[str] = tag("keys_1/key", factory=list, label="Keys for 1st transform", offers=f"{FIELD}:left")
    right_keys: list[str] = tag("keys_2/key", factory=list, label="Keys for 2nd transform", offers=f"{FIELD}:right")

    shown_first = ("left", "right", "join_type", "left_keys", "right_keys")

    def sources(self, incoming: Collection[str]) -> list[str]:
        names = [self.left, self.right]
        if not any(names) and len(incoming) == 2:
            names = list(incoming)
        if not all(names):
            raise HopError("Both transforms to join must be set")
        return names


class MergeJoin(Transform[MergeJoinOptions]):
    title = "Merge join"
    category = "Joins"

    @classmethod
    def describe(cls, options: MergeJoinOptions, given: Given) -> Description:
        layouts = [given.info(name) for name in options.sources(given.sources)]
        keys = matched_keys(layouts, [options.left_keys, options.right_keys])
        return Description(joined(layouts), uses=keys)

    def open(self) -> None:
        names = self.options.sources(self.copy.incoming)
        self._left, self._right = ((name, self.info_stream(name)) for name in names)

    def run(self) -> None:
        kind = self.options.join_type
        sides = [
            Side.of(*self._left, self.options.left_keys, required=kind in (JoinType.INNER, JoinType.LEFT)),
            Side.of(*self._right, self.options.right_keys, required=kind in (JoinType.INNER, JoinType.RIGHT)),
        ]
        self.emit(side_by_side([side.first.slice(0, 0) for side in sides]))
        for matches in match(sides, every_combination, self.raise_if_stopped, leading=int(kind is JoinType.RIGHT)):
            self.emit(side_by_side(matches.rows))

from enum import Enum

from engine.definitions.node import Node
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.kernels.layouts import side_by_side
from engine.kernels.pairings import every_combination_first_fastest
from engine.runtime.transform import Transform
from engine.transforms.joins.matching import Side, match


class JoinType(Enum):
    INNER = "INNER"
    FULL = "FULL OUTER"


def _sources(transform: Node) -> tuple[str, ...]:
    """Older files number their tags: transform0, transform1, and so on."""
    count = transform.get("number_input").strip()
    if count.isdecimal():
        return tuple(transform.get(f"transform{number}") for number in range(min(int(count), len(transform.children))))
    return tuple(node.text for node in transform.all("transforms/transform"))


@options
class MultiwayMergeJoinOptions:
    join_type: JoinType = JoinType.INNER
    sources: tuple[str, ...] = tag(".", default=(), parse=_sources)
    # For each source, its key fields with commas between them.
    keys: list[str] = tag("keys/key", factory=list)


class MultiwayMergeJoin(Transform[MultiwayMergeJoinOptions]):
    title = "Multiway merge join"

    def open(self) -> None:
        sources, keys = self.options.sources, self.options.keys
        if not sources:
            raise HopError("No transforms to join are set")
        if len(keys) < len(sources):
            raise HopError(f"No key fields are set for transform '{sources[len(keys)]}'")
        for name in sources:
            if not self.pipeline.definition.transform(name):
                raise HopError(f"The pipeline has no transform '{name}' to join")
        # One whose hop is disabled is left out.
        self._inputs = [
            (name, self.info_stream(name), [key.strip() for key in names.split(",") if key.strip()])
            for name, names in zip(sources, keys, strict=False)
            if name.lower() in self.copy.incoming
        ]

    def run(self) -> None:
        required = self.options.join_type is JoinType.INNER
        sides = [Side.of(name, inlet, keys, required=required) for name, inlet, keys in self._inputs]
        if sides:
            self.emit(side_by_side([side.first.slice(0, 0) for side in sides]))
            for matches in match(sides, every_combination_first_fastest, self.raise_if_stopped):
                self.emit(side_by_side(matches.rows))

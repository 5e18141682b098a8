from collections.abc import Collection
from enum import Enum

from engine.definitions.node import Node
from engine.definitions.option_writing import write_list
from engine.definitions.options import SOURCE, options, tag
from engine.errors import HopError
from engine.kernels.layouts import joined, side_by_side
from engine.kernels.pairings import every_combination_first_fastest
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.transforms.joins.matching import Side, match, matched_keys


class JoinType(Enum):
    INNER = "INNER"
    FULL = "FULL OUTER"


def _sources(transform: Node) -> tuple[str, ...]:
    """Older files number their tags: transform0, transform1, and so on."""
    count = transform.get("number_input").strip()
    if count.isdecimal():
        return tuple(transform.get(f"transform{number}") for number in range(min(int(count), len(transform.children))))
    return tuple(node.text for node in transform.all("transforms/transform"))


def _write_sources(sources: tuple[str, ...], transform: Node) -> None:
    if not transform.get("number_input").strip().isdecimal():
        write_list(str, sources, transform, "transforms/transform")
        return
    for number in range(len(sources), len(_sources(transform))):
        transform.put(f"transform{number}", [])
    for number, source in enumerate(sources):
        transform.set(f"transform{number}", source)
    transform.set("number_input", str(len(sources)))


@options
class MultiwayMergeJoinOptions:
    join_type: JoinType = JoinType.INNER
    sources: tuple[str, ...] = tag(
        ".", default=(), parse=_sources, write=_write_sources, refers_to=SOURCE, label="Input transforms"
    )
    # For each source, its key fields with commas between them.
    keys: list[str] = tag("keys/key", factory=list, label="Join keys")

    def keys_by_source(self, incoming: Collection[str]) -> list[tuple[str, list[str]]]:
        """A source whose hop is disabled is left out."""
        if not self.sources:
            raise HopError("No transforms to join are set")
        if len(self.keys) < len(self.sources):
            raise HopError(f"No key fields are set for transform '{self.sources[len(self.keys)]}'")
        return [
            (name, [key.strip() for key in names.split(",") if key.strip()])
            for name, names in zip(self.sources, self.keys, strict=False)
            if name.lower() in incoming
        ]


class MultiwayMergeJoin(Transform[MultiwayMergeJoinOptions]):
    title = "Multiway merge join"
    category = "Joins"

    @classmethod
    def describe(cls, options: MultiwayMergeJoinOptions, given: Given) -> Description:
        inputs = options.keys_by_source(given.sources)
        layouts = [given.info(name) for name, _ in inputs]
        keys = matched_keys(layouts, [names for _, names in inputs])
        return Description(joined(layouts), uses=keys)

    def open(self) -> None:
        inputs = self.options.keys_by_source(self.copy.incoming)
        for name in self.options.sources:
            if not self.pipeline.definition.transform(name):
                raise HopError(f"The pipeline has no transform '{name}' to join")
        self._inputs = [(name, self.info_stream(name), keys) for name, keys in inputs]

    def run(self) -> None:
        required = self.options.join_type is JoinType.INNER
        sides = [Side.of(name, inlet, keys, required=required) for name, inlet, keys in self._inputs]
        if sides:
            self.emit(side_by_side([side.first.slice(0, 0) for side in sides]))
            for matches in match(sides, every_combination_first_fastest, self.raise_if_stopped):
                self.emit(side_by_side(matches.rows))

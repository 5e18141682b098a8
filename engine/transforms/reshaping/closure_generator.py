import polars as pl

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.kernels.hash_order import buckets, capacity_for, hash_map_order, value_hashes
from engine.kernels.key_index import KeyIndex, stored_key
from engine.kernels.layouts import fitted_column
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.rowwise import only
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType

MOST_LEVELS = 50


@options
class ClosureGeneratorOptions:
    parent: str = tag("parent_id_field", default="", label="Parent ID field", offers=FIELD)
    child: str = tag("child_id_field", default="", label="Child ID field", offers=FIELD)
    distance: str = tag("distance_field", default="", label="Distance field name")
    root_is_zero: bool = tag("is_root_zero", default=False)


class ClosureGenerator(Transform[ClosureGeneratorOptions]):
    """Pairs every child with itself and with each of its ancestors."""

    title = "Closure generator"
    category = "Transform"

    @classmethod
    def describe(cls, options: ClosureGeneratorOptions, given: Given) -> Description:
        parent, child = (given.input[name].but(read_as=None) for name in (options.parent, options.child))
        distance = Field(options.distance, HopType.INTEGER, 10, origin="")
        return Description(Layout([parent.made_from(parent, child), child, distance.made_from(parent, child)]))

    def run(self) -> None:
        names = [self.options.parent, self.options.child]
        batches = [batch.select(names).settled() for batch in self.input]
        if not batches and not all(name in self.input.layout for name in names):
            return
        layout = self.description(self.input.layout).output
        parent_field, self._field = layout[0], layout[1]
        self.emit(Batch.nulls(layout, 0))
        if not batches:
            return
        self._learn(Batch.concat(batches))
        order = hash_map_order(value_hashes(self._children, self._field.type))
        for start in range(0, len(order), BATCH_ROWS):
            pairs = self._closure(self._children.gather(order.slice(start, BATCH_ROWS)))
            ancestors = Batch.of([(self._field, pairs["ancestor"])])
            parents = fitted_column(ancestors, self._field.name, parent_field.type, plain=True)
            self.emit(Batch.from_columns(layout, [parents, pairs["child"], pairs["distance"]]))

    def _learn(self, links: Batch) -> None:
        """A link may come twice, but a child has one parent."""
        children = links.column(1)
        parents = fitted_column(links, links.layout[0].name, self._field.type, plain=True)
        is_zero_root = self.options.root_is_zero and self._field.type.is_numeric
        self._parents = only(parents, parents.cast(pl.Float64) != 0) if is_zero_root else parents
        keys = stored_key(children, self._field)
        self._index = KeyIndex(keys.to_frame())
        self._children = children.filter(keys.is_first_distinct())
        pairs = pl.DataFrame({"child": keys, "parent": stored_key(self._parents, self._field)})
        others = pairs.select(pl.struct(pl.all()).is_first_distinct()).to_series() & ~keys.is_first_distinct()
        if others.any():
            child = links.filter(others).text(1)[0]
            raise HopError(f"'{child}' has more than one parent, but a tree is needed. Keep one row for each child")

    def _closure(self, children: pl.Series) -> pl.DataFrame:
        level = pl.DataFrame({"child": children, "ancestor": children}).with_row_index("number")
        levels: list[pl.DataFrame] = []
        while level.height:
            if len(levels) == MOST_LEVELS:
                raise HopError(f"'{level['child'][0]}' has {MOST_LEVELS} ancestors or more, or is its own ancestor")
            levels.append(level.with_columns(distance=pl.lit(len(levels), pl.Int64)))
            links = self._index.find(stored_key(level["ancestor"], self._field).to_frame())
            level = level.with_columns(ancestor=self._parents.gather(links)).drop_nulls("ancestor")
        pairs = pl.concat(levels)
        capacities = pl.Series([capacity_for(size) for size in range(MOST_LEVELS + 1)])
        sizes = pairs.select(pl.len().over("number")).to_series()
        places = buckets(value_hashes(pairs["ancestor"], self._field.type), capacities.gather(sizes))
        return pairs.with_columns(place=places).sort("number", "place", "distance")

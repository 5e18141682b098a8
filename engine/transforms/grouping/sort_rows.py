from contextlib import suppress

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.kernels.neighbours import Neighbours
from engine.kernels.ordering import Ordering
from engine.kernels.sorter import Sorter
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values import settings
from engine.values.batch import Batch
from engine.values.collation import IDENTICAL, LANGUAGES_WITH_OWN_RULES, PRIMARY
from engine.values.field import Field, Layout

# The sort size counts Java's rows. Here it stands for memory, and less of it than those rows take.
_USUAL_SORT_SIZE = 1_000_000
_BYTES_PER_ROW = 256
_LEAST_BYTES, _MOST_BYTES = 4 * 2**20, 2**30


@options
class SortKey:
    name: str = tag(default="", offers=FIELD, label="Fieldname")
    ascending: bool = True
    case_sensitive: bool = True
    collator_enabled: bool = tag(default=False, label="Sort based on current locale")
    collator_strength: int = PRIMARY

    shown_first = ("name", "ascending", "case_sensitive")

    def applied_to(self, field: Field) -> Field:
        return field.but(
            case_insensitive=not self.case_sensitive,
            descending=not self.ascending,
            collator_strength=self.collator_strength if self.collator_enabled else None,
            csv_mask=None,
            read_as=None,
        )


@options
class SortRowsOptions:
    keys: list[SortKey] = tag("fields/field", factory=list, label="Fields")
    unique_rows: bool = tag(default=False, label="Only pass unique rows")
    directory: str = tag(default="", label="Sort directory")
    sort_size: str = ""

    shown_first = ("keys", "unique_rows")


class SortRows(BatchTransform[SortRowsOptions]):
    title = "Sort rows"
    category = "Transform"

    _sorter: Sorter | None = None

    @classmethod
    def describe(cls, options: SortRowsOptions, given: Given) -> Description:
        layout = given.input
        keys = [key.applied_to(layout[key.name]) for key in options.keys]
        for field in keys:
            layout = layout.replaced(field.name, field)
        return Description(layout, uses=keys)

    def open(self) -> None:
        language = settings.current().locale.partition("_")[0]
        for key in self.options.keys:
            if key.collator_enabled and language in LANGUAGES_WITH_OWN_RULES:
                raise HopError(f"Sorting '{key.name}' by the rules of the language '{language}' is not supported")
            if not PRIMARY <= key.collator_strength <= IDENTICAL:
                raise HopError(f"The collator strength of '{key.name}' should be 0 to 3, not {key.collator_strength}")

    def prepare(self, layout: Layout) -> None:
        self._ordering = Ordering.of(self.outgoing, [key.name for key in self.options.keys])
        size = _USUAL_SORT_SIZE
        # As in Hop, a size that is no number is no error: it does not change the result.
        with suppress(HopError):
            size = max(self.number(self.options.sort_size, "The sort size"), 0) or size
        memory_bytes = min(max(size * _BYTES_PER_ROW, _LEAST_BYTES), _MOST_BYTES)
        self._sorter = Sorter(self._ordering, memory_bytes, lambda: self.spill_in(self.options.directory))

    def process(self, batch: Batch) -> Batch:
        assert self._sorter
        for position in self._ordering.positions:
            batch = batch.replace(position, batch.column(position), self.outgoing[position])
        self._sorter.add(batch)
        return batch.slice(0, 0)

    def finish(self) -> None:
        if self._sorter:
            neighbours = Neighbours(self._ordering)
            for batch in self._sorter.sorted():
                self.emit(batch.filter(neighbours.starts(batch)) if self.options.unique_rows else batch)

    def close(self) -> None:
        if self._sorter:
            self._sorter.close()

"""What a transform or action is told when it describes itself, and what it answers. Nothing runs for that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.definitions.whole_numbers import whole_number
from engine.errors import HopError
from engine.masking import MASK, names_a_secret
from engine.runtime.context import RunContext
from engine.runtime.execution import Call
from engine.values.datasets import Dataset
from engine.values.field import Field, Layout, OpenLayout


@dataclass(frozen=True)
class Write:
    dataset: Dataset
    # The field that fills each column, by the column's name. Empty where it is written as a whole.
    columns: Mapping[str, Field] = field(default_factory=dict)
    # What it is made from as a whole, where that is not all that the step reads.
    origins: Sequence[Dataset] | None = None

    @classmethod
    def of(cls, dataset: Dataset, fields: Iterable[Field]) -> "Write":
        """Each field fills the column of its name."""
        return cls(dataset, {each.name: each for each in fields})


@dataclass(frozen=True)
class Description:
    # Each field has its `sources`. An OpenLayout where only the data can tell, and the type None for an unknown type.
    output: Layout = field(default_factory=Layout)
    # For the next transforms that get other fields than `output`, by their names.
    targets: Mapping[str, Layout] = field(default_factory=dict)
    # The rows for its error hop, without the error fields, if they are not its input's.
    rejected: Layout | None = None
    # The input fields that it reads for anything but an output field or a written column, such as a key.
    uses: Sequence[Field] = ()
    reads: Sequence[Dataset] = ()
    writes: Sequence[Write] = ()


class Surroundings:
    """What a step can know of its project, whether it runs or is only described."""

    def __init__(self, name: str, context: RunContext, variables: Variables) -> None:
        self.name = name
        self.context = context
        self.metadata = context.metadata
        self.variables = variables

    def resolve(self, text: str) -> str:
        return self.variables.resolve(text)

    def number(self, text: str, option: str, *, blank: int | None = None) -> int:
        """An option's whole number, which may be a variable."""
        return whole_number(self.resolve(text), option, blank=blank)


class Given(Surroundings):
    """Use `resolve` only for what decides the output's fields: a variable in it makes them less certain."""

    # Whether SQL is read, which is slow. Otherwise a query's fields are unknown, and only options name tables.
    reads_sql = False
    # Whether the user asked that a query's fields come from its database. No row is read, and nothing is changed.
    asks_databases = False

    def __init__(self, name: str, context: RunContext, variables: Variables, streams: Mapping[str, Layout]) -> None:
        """`streams` has the fields on each incoming hop, by the name of the transform that sends them."""
        super().__init__(name, context, variables)
        self._streams = {source.lower(): layout for source, layout in streams.items()}
        self.info_sources: set[str] = set()

    @property
    def sources(self) -> list[str]:
        """The transforms that send to it, in lower case and in the order of their hops."""
        return list(self._streams)

    @property
    def inputs(self) -> list[Layout]:
        """Of each incoming hop that has not been asked for as an info stream."""
        return [layout for source, layout in self._streams.items() if source not in self.info_sources]

    @property
    def input(self) -> Layout:
        """Those hops as one stream. It has no fields if there is no such hop."""
        first, *others = self.inputs or [Layout()]
        if not others:
            return first
        return first.like(
            each.made_from(each, *(other[place] for other in others if place < len(other)))
            for place, each in enumerate(first)
        )

    def info(self, source: str) -> Layout:
        """The fields of one incoming hop, which then is no part of `input`. So ask for it first."""
        if source.lower() not in self._streams:
            raise HopError(f"No enabled hop leads here from transform '{source}'")
        self.info_sources.add(source.lower())
        return self._streams[source.lower()]

    @property
    def fed(self) -> Layout | None:
        """The fields of the rows that a calling file hands to this step, if it is described for one."""
        return self._streams.get("")

    def presumed(self, layout: Layout) -> Layout:
        """Marks fields that the options declare, but that the rows need not keep to. No alarm rests on them."""
        return layout

    def called(self, name: str) -> Definition | None:
        """The pipeline or workflow that an option names. None if it cannot be read."""
        try:
            return self.context.load(self.context.project.locate(self.text(name)))
        except HopError:
            return None

    def outputs_of(
        self, called: Definition, call: Call, fed: Mapping[str, Layout], wanted: Sequence[str]
    ) -> list[Layout]:
        """What the `wanted` transforms of a called pipeline give when others are `fed`. Only analysis can tell.

        A workflow is fed the rows of its result under the name "", and gives those that it ends with under it too.
        """
        return [OpenLayout() for _ in wanted]

    def text(self, text: str) -> str:
        """Resolves what does not decide the output's fields, such as a table's name. It never fails.

        A variable that is named like a secret gives a mask.
        """
        try:
            return self._masked_variables.resolve(text) if "$" in text or "%%" in text or "#{" in text else text
        except HopError:
            return text

    @cached_property
    def _masked_variables(self) -> Variables:
        variables = self.variables.copy()
        variables.update(dict.fromkeys(filter(names_a_secret, variables), MASK))
        return variables

    def file(self, name: str) -> Dataset:
        """The file or folder that an option names."""
        return self.context.project.dataset_at(self.text(name))

    def table(self, connection: str, schema: str, table: str) -> Dataset:
        return Dataset("table", ".".join(filter(None, map(self.text, (schema, table)))), self.text(connection))

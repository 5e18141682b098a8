import polars as pl

from engine.definitions.options import FIELD, MASK, TARGET, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.compare import equality_key, is_null_value
from engine.values.convert import parse_value
from engine.values.field import Field
from engine.values.types import HopType, Value, column_of


@options
class Case:
    value: str = ""
    target: str = tag("target_transform", default="", refers_to=TARGET, hop="case {value}", label="Target transform")


@options
class SwitchCaseOptions:
    field: str = tag("fieldname", default="", label="Field name to switch", offers=FIELD)
    use_contains: bool = tag(default=False, label="Use string contains comparison")
    type: HopType = tag("case_value_type", default=HopType.NONE, label="Case value data type")
    format: str = tag("case_value_format", default="", refers_to=MASK, label="Case value conversion mask")
    decimal: str = tag("case_value_decimal", default="", label="Case value decimal symbol")
    group: str = tag("case_value_group", default="", label="Case value grouping symbol")
    cases: list[Case] = tag("cases/case", factory=list, label="Case values")
    default_target: str = tag(
        "default_target_transform", default="", refers_to=TARGET, hop="default", label="Default target transform"
    )

    shown_first = ("field", "type", "cases", "default_target")


class SwitchCase(BatchTransform[SwitchCaseOptions]):
    title = "Switch / case"
    category = "Flow"

    @classmethod
    def describe(cls, options: SwitchCaseOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout, uses=[layout[options.field]])

    def open(self) -> None:
        chosen = self.options
        if not chosen.field:
            raise HopError("No field to switch on is set")
        kind = HopType.STRING if chosen.type is HopType.NONE else chosen.type
        if chosen.use_contains and kind is not HopType.STRING:
            raise HopError(f"'Use string contains comparison' needs case values of type String, not {kind.value}")
        self._field = Field(chosen.field, kind, mask=chosen.format, decimal=chosen.decimal, group=chosen.group)
        # Each distinct value, None for null, with the transforms that its rows go to.
        self._targets: dict[Value, set[str]] = {}
        for case in chosen.cases:
            if not case.target:
                raise HopError(f"The case '{case.value}' has no target transform")
            value = parse_value(case.value or None, self._field)
            self._targets.setdefault(None if is_null_value(value, self._field) else value, set()).add(case.target)
        names = dict.fromkeys([*(case.target for case in chosen.cases), chosen.default_target])
        self._outlets = {name: self.target_stream(name) for name in names if self.copy.leads_to(name)}
        self._cut_off = [case.target for case in chosen.cases if case.target not in self._outlets]
        self._keys = equality_key(column_of(self._targets, kind), self._field)

    def process(self, batch: Batch) -> None:
        # As in Hop, it is the first row that finds a hop missing.
        if self._cut_off and len(batch):
            raise HopError(f"No enabled hop leads from here to transform '{self._cut_off[0]}'")
        cases = self._cases_of(equality_key(batch.column_as(self.options.field, self._field.type), self._field))
        for name, outlet in self._outlets.items():
            wanted = [number for number, targets in enumerate(self._targets.values()) if name in targets]
            self.emit(batch.filter(cases.is_in(wanted).fill_null(name == self.options.default_target)), outlet)

    def _cases_of(self, keys: pl.Series) -> pl.Series:
        """The number of the first case that each row fits, or null."""
        tests = []
        for number, value in enumerate(self._targets):
            contains = self.options.use_contains and value is not None
            fits = keys.str.contains(value, literal=True) if contains else keys.eq_missing(self._keys.slice(number, 1))
            tests.append(pl.when(fits).then(number))
        return pl.select(pl.coalesce(*tests, pl.repeat(None, len(keys), dtype=pl.Int32))).to_series()

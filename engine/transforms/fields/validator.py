from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from engine.definitions.options import options, tag
from engine.errors import BadRows, HopError, MissingField, RowError
from engine.runtime.description import Description, Given
from engine.runtime.log import LogLevel
from engine.runtime.sniffing import rows_as_text
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.validation import Breach, Rules, Validation
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.text import utf16_length_value
from engine.values.types import HopType, repeated

_WITHHELD = "?"


@options
class ValidatorOptions:
    validations: list[Validation] = tag("validator_field", factory=list)
    report_all: bool = tag("validate_all", default=False, label="Report all errors, not only the first")
    one_error_row: bool = tag("concat_errors", default=False, label="Output one row, concatenate errors")
    separator: str = tag("concat_separator", default="")
    withhold_values: bool = tag("suppress_log_failed_data", default=False, label="Do not log failed validation data")
    suppress_error_log: bool = tag(default=False, label="Do not log a line for every rejected row")


class Validator(BatchTransform[ValidatorOptions]):
    title = "Data validator"
    category = "Validation"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: ValidatorOptions, given: Given) -> Description:
        uses = []
        for each in options.validations:
            if each.is_sourcing_values:
                allowed = given.info(each.sourcing_transform)
                # The field is missed only if that transform sends rows.
                with suppress(MissingField):
                    uses.append(allowed[each.sourcing_field])
        layout = given.input
        return Description(layout, uses=[*uses, *(layout[each.field] for each in options.validations)])

    def open(self) -> None:
        self._rules = [Rules(validation, self.resolve) for validation in self.options.validations]
        sources = {each.sourcing_transform.lower() for each in self.options.validations if each.is_sourcing_values}
        self._sources = {source: self.info_stream(source) for source in sources}
        for source in sources:
            if self._gets_only_a_share(source):
                raise HopError(
                    f"'{source}' distributes the allowed values over this transform's copies: let it copy them"
                )

    def run(self) -> None:
        sourced = {source: stream.read_all() for source, stream in self._sources.items()}
        for rules in self._rules:
            if rules.validation.is_sourcing_values:
                rows, name = sourced[rules.validation.sourcing_transform.lower()], rules.validation.sourcing_field
                rules.allowed = (rows.column(name), rows.layout[name]) if len(rows) else _no_values(name)
        super().run()

    def process(self, batch: Batch) -> Batch:
        errors: dict[int, list[RowError]] = defaultdict(list)
        valid = repeated(True, HopType.BOOLEAN, len(batch))
        for rules in self._rules:
            name = rules.validation.field
            for breach in rules.breaches(batch.column(name), batch.layout[name]):
                rows = (breach.rows if self.options.report_all else breach.rows & valid).arg_true()
                if len(rows):
                    valid &= ~breach.rows
                    for row, error in zip(rows, self._errors(batch.take(rows), rules.validation, breach), strict=True):
                        errors[row].append(error)
        if not errors:
            return batch
        if not self.has_error_hop:
            raise BadRows({min(errors): errors[min(errors)][0]})
        self._send_down_error_hop(batch, errors)
        return batch.filter(valid)

    def _errors(self, rows: Batch, validation: Validation, breach: Breach) -> Iterator[RowError]:
        code = self.resolve(validation.error_code) or f"KVD{breach.number:03}"
        description = self.resolve(validation.error_description)
        whole_rows = rows_as_text(rows) if "{row}" in breach.finding and not description else [()] * len(rows)
        for value, row in zip(rows.text(validation.field).fill_null(""), whole_rows, strict=True):
            shown = {"value": value, "row": ", ".join(f"[{'null' if text is None else text}]" for text in row)}
            if self.options.withhold_values:
                shown = dict.fromkeys(shown, _WITHHELD)
            finding = breach.finding.format(**shown, length=utf16_length_value(value), limit=breach.limit)
            message = f"During validation of field '{validation.field}' we found that {finding}"
            # On the error hop, Hop's own wording stands between two line breaks.
            message = description or (f"\n{message}\n" if self.has_error_hop else message)
            yield RowError(message, field=validation.field, code=code)

    def _send_down_error_hop(self, batch: Batch, errors: dict[int, list[RowError]]) -> None:
        """A row goes down it once for each error, unless they are to be joined."""
        if self.options.one_error_row:
            errors = {row: [self._joined(found)] for row, found in errors.items()}
        positions = [row for row in sorted(errors) for _ in errors[row]]
        in_order = [error for row in sorted(errors) for error in errors[row]]
        read_before = self.counters.read - len(batch)
        level = self.log.level
        self.log.level = LogLevel.NOTHING if self.options.suppress_error_log else level
        try:
            self.copy.reject(batch.take(positions), in_order, [read_before + row + 1 for row in positions])
        finally:
            self.log.level = level

    def _joined(self, errors: list[RowError]) -> RowError:
        join = self.options.separator.join
        fields, codes = join(error.field for error in errors), join(error.code for error in errors)
        return RowError(join(map(str, errors)), field=fields, code=codes, count=len(errors))

    def _gets_only_a_share(self, source: str) -> bool:
        has_copies = len(self.pipeline.copies_of(self.name)) > 1 and not self.copy.partition
        return has_copies and self.pipeline.copies_of(source)[0].step.distribute


def _no_values(name: str) -> tuple[pl.Series, Field]:
    return pl.Series(dtype=pl.String), Field(name)

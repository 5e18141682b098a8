from collections.abc import Iterator

from engine.definitions.options import options
from engine.errors import HopError
from engine.runtime.result import Result
from engine.runtime.transform import Transform
from engine.transforms.testing.trial import Report, run_test
from engine.transforms.testing.unit_test import METADATA_KEY, UnitTest
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row


@options
class ExecuteTestsOptions:
    test_name_input_field: str = ""
    type_to_execute: str = ""
    pipeline_name_field: str = ""
    unit_test_name_field: str = ""
    data_set_name_field: str = ""
    transform_name_field: str = ""
    error_field: str = ""
    comment_field: str = ""


class ExecuteTests(Transform[ExecuteTestsOptions]):
    title = "Execute unit tests"

    def open(self) -> None:
        chosen = self.options
        if self.copy.incoming and not chosen.test_name_input_field:
            raise HopError("Rows come to it, but no field is set that names the tests to run")
        names = (
            chosen.pipeline_name_field,
            chosen.unit_test_name_field,
            chosen.data_set_name_field,
            chosen.transform_name_field,
        )
        error = Field(self.resolve(chosen.error_field), HopType.BOOLEAN)
        self._layout = Layout([*map(Field, map(self.resolve, names)), error, Field(self.resolve(chosen.comment_field))])

    def run(self) -> None:
        self.emit(Batch.nulls(self._layout, 0))
        for name in self._names():
            self.emit(Batch.from_rows(self._layout, list(_rows(name, run_test(self, name, Result())))))

    def _names(self) -> list[str]:
        if self.copy.incoming:
            names = [name or "" for batch in self.input for name in batch.text(self.options.test_name_input_field)]
            for name in names:
                self.metadata.require(METADATA_KEY, name)
            return names
        wanted, names = self.options.type_to_execute, self.metadata.names(METADATA_KEY)
        return [name for name in names if wanted in ("", self.metadata.load(METADATA_KEY, name, UnitTest).kind)]


def _rows(test: str, report: Report) -> Iterator[Row]:
    """The comments of what passes are Hop's, since pipelines filter on them."""
    for attachment, lines in report.comparisons:
        where = report.pipeline, test, attachment.data_set, attachment.transform
        yield *where, bool(lines), "\n".join(lines) or "Test passed successfully against golden data set"
    if report.failure or report.passed:
        comment = report.failure or "Unit test was successfully executed."
        yield report.pipeline, test, None, None, not report.passed, comment

from collections.abc import Iterator
from contextlib import suppress

from engine.definitions.metadata import Metadata
from engine.definitions.options import options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.runtime.context import RunContext
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.runtime.transform import Transform
from engine.runtime.unit_tests.trial import Report, run_test, tested_pipelines
from engine.runtime.unit_tests.unit_test import METADATA_KEY, UnitTest
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row


@options
class ExecuteTestsOptions:
    test_name_input_field: str = ""
    type_to_execute: str = tag(default="", offers=("UNIT_TEST", "DEVELOPMENT"))
    pipeline_name_field: str = ""
    unit_test_name_field: str = ""
    data_set_name_field: str = ""
    transform_name_field: str = ""
    error_field: str = ""
    comment_field: str = ""


class ExecuteTests(Transform[ExecuteTestsOptions]):
    title = "Execute unit tests"
    category = "Flow"
    side_effect = "runs unit tests"

    @classmethod
    def derived_definitions(
        cls, options: ExecuteTestsOptions, context: RunContext, variables: Variables
    ) -> Iterator[PipelineDefinition]:
        if not options.test_name_input_field:
            # A test that cannot be read fails the transform when it runs.
            with suppress(HopError):
                yield from tested_pipelines(_tests_of(options.type_to_execute, context.metadata), context, variables)

    @classmethod
    def describe(cls, options: ExecuteTestsOptions, given: Given) -> Description:
        names = (
            options.pipeline_name_field,
            options.unit_test_name_field,
            options.data_set_name_field,
            options.transform_name_field,
        )
        error = Field(given.resolve(options.error_field), HopType.BOOLEAN)
        output = Layout([*map(Field, map(given.resolve, names)), error, Field(given.resolve(options.comment_field))])
        name_field = options.test_name_input_field
        return Description(output, uses=[given.input[name_field]] if given.inputs and name_field else [])

    def open(self) -> None:
        if self.copy.incoming and not self.options.test_name_input_field:
            raise HopError("Rows come to it, but no field is set that names the tests to run")
        self._layout = self.description().output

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
        return _tests_of(self.options.type_to_execute, self.metadata)


def _tests_of(kind: str, metadata: Metadata) -> list[str]:
    names = metadata.names(METADATA_KEY)
    return [name for name in names if kind in ("", metadata.load(METADATA_KEY, name, UnitTest).kind)]


def _rows(test: str, report: Report) -> Iterator[Row]:
    """The comments of what passes are Hop's, since pipelines filter on them."""
    for attachment, lines in report.comparisons:
        where = report.pipeline, test, attachment.data_set, attachment.transform
        yield *where, bool(lines), "\n".join(lines) or "Test passed successfully against golden data set"
    whole = report.pipeline, test, None, None
    if report.failure:
        yield *whole, True, report.failure
    elif not report.comparisons:
        yield *whole, False, "No transform output result data found to validate against"
    elif report.passed:
        yield *whole, False, "Unit test was successfully executed."

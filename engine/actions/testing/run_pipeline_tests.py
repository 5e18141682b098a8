from collections.abc import Iterator

from engine.definitions.options import options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.runtime.action import Action
from engine.runtime.context import RunContext
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.runtime.unit_tests.trial import run_test, tested_pipelines
from engine.runtime.unit_tests.unit_test import METADATA_KEY


@options
class NamedTest:
    name: str = tag(default="", refers_to=METADATA_KEY)


@options
class RunPipelineTestsOptions:
    tests: list[NamedTest] = tag("test_names/test_name", factory=list)


class RunPipelineTests(Action[RunPipelineTestsOptions]):
    title = "Run pipeline unit tests"
    category = "General"

    @classmethod
    def derived_definitions(
        cls, options: RunPipelineTestsOptions, context: RunContext, variables: Variables
    ) -> Iterator[PipelineDefinition]:
        return tested_pipelines((test.name for test in options.tests), context, variables)

    @classmethod
    def describe(cls, options: RunPipelineTestsOptions, given: Given) -> Description:
        """A test stands data sets in for its pipeline's own data, so it is no part of the lineage."""
        return Description()

    def execute(self, result: Result) -> bool:
        failed = False
        for test in self.options.tests:
            report = run_test(self, test.name, result)
            if report.passed:
                self.log.basic(f"Unit test '{test.name}' passed")
            else:
                failed = True
                self.log.error(f"Unit test '{test.name}' failed. " + (report.failure or "\n".join(report.findings())))
        result.errors = result.errors + 1 if failed else 0
        return not failed

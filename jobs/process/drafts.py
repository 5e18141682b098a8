"""Makes the run of a preview or of a unit test, for a pipeline that is still a draft."""

from engine.api.preview import leading_to
from engine.definitions.pipeline import PipelineDefinition
from engine.errors import HopError
from engine.runtime.context import RunContext
from engine.runtime.description import Surroundings
from engine.runtime.execution import Call, Execution
from engine.runtime.launch import create_execution
from engine.runtime.previews import Preview
from engine.runtime.result import Result
from engine.runtime.unit_tests.trial import Report, Trial
from engine.runtime.unit_tests.unit_test import METADATA_KEY, UnitTest
from jobs.process.specification import Specification


def preview_run(
    specification: Specification, definition: PipelineDefinition, context: RunContext, call: Call
) -> Execution:
    context.preview = Preview()
    _lay_out_data_sets(specification, context)
    return create_execution(leading_to(definition, specification.trial["step"]), context, call)


def test_run(
    specification: Specification, definition: PipelineDefinition, context: RunContext, call: Call
) -> Execution:
    _lay_out_data_sets(specification, context)
    name, variables = specification.trial["test"], context.variables.copy()
    variables.update({**call.variables, **{name: value for name, value in call.parameters.items() if value}})
    trial = Trial(
        context.metadata.load(METADATA_KEY, name, UnitTest), definition, Surroundings(name, context, variables)
    )
    trial.feed()

    def compare(result: Result) -> None:
        if result.errors or result.stopped:
            return
        report = Report(comparisons=trial.compare())
        if not report.passed:
            raise HopError("\n".join([f"Unit test '{name}' failed.", *report.findings()]))
        trial.pipeline.log.basic(f"Unit test '{name}' passed")

    trial.pipeline.finishers.append(compare)
    return trial.pipeline


def _lay_out_data_sets(specification: Specification, context: RunContext) -> None:
    """Those that are not saved yet are read from the job's own folder."""
    assert specification.scratch
    for number, (name, rows) in enumerate(specification.trial["data_sets"].items()):
        file = specification.scratch / f"data-set-{number}.csv"
        file.write_bytes(rows.encode())
        place = {"folder_name": str(file.parent), "base_filename": file.name}
        context.metadata.add("dataset", context.metadata.require("dataset", name) | place)

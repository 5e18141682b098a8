"""What `check` says of a pipeline's fields: those that are missing, of a wrong type, or unlike where streams meet."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from engine.analysis.described import DescribedFile
from engine.analysis.streams import Describer
from engine.analysis.survey import Survey
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import locate
from engine.runtime.context import RunContext
from engine.runtime.unit_tests.unit_test import METADATA_KEY, UnitTest


class Finding(NamedTuple):
    step: str
    text: str
    is_problem: bool


def field_findings(
    pipeline: PipelineDefinition, context: RunContext, variables: Variables, survey: Callable[[], Survey]
) -> list[Finding]:
    """The survey reads the whole project, so it is asked for only if there is something to explain."""
    described = Describer(context, only_problems=True).describe(pipeline, variables)
    if not (findings := list(_findings(described))):
        return []
    if replaced := survey().injected_in(pipeline.uri) | set(_placeholders_for_tests(described, context)):
        return list(_findings(Describer(context, only_problems=True).describe(pipeline, variables, replaced=replaced)))
    return findings


def _findings(file: DescribedFile) -> Iterator[Finding]:
    for name, step in file.steps.items():
        yield from (Finding(name, text, is_problem=True) for text in step.problems)
        yield from (Finding(name, text, is_problem=False) for text in step.warnings)
        for called in step.calls:
            where = f"in {locate(called.definition.uri).name}, transform"
            inner = (each for each in _findings(called) if each.is_problem)
            yield from (Finding(name, f"{where} '{each.step}': {each.text}", is_problem=False) for each in inner)


def _placeholders_for_tests(file: DescribedFile, context: RunContext) -> Iterator[str]:
    """The transforms, in lower case, to which a unit test's data set gives fields that they lack by themselves."""
    own = {name.lower(): step.output.layout for name, step in file.steps.items()}
    for name in context.metadata.names(METADATA_KEY):
        with suppress(HopError):
            test = context.metadata.load(METADATA_KEY, name, UnitTest)
            if context.project.locate(test.pipeline_file(context.variables)).uri == file.definition.uri:
                for attached in test.inputs:
                    layout = own.get(attached.transform.lower(), ())
                    if any(each.transform_field not in layout for each in attached.mappings):
                        yield attached.transform.lower()

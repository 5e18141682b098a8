"""Runs one unit test, for the action or the transform that asks for it."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from engine.definitions.node import to_xml
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.variables import Variables
from engine.errors import HopError, UnsupportedError, describe
from engine.runtime.context import RunContext
from engine.runtime.description import Surroundings
from engine.runtime.execution import Call, Caller
from engine.runtime.participant import Participant
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.runtime.unit_tests.data_set import DataSet
from engine.runtime.unit_tests.golden import differences, mapped_rows
from engine.runtime.unit_tests.unit_test import METADATA_KEY, Attachment, UnitTest
from engine.values.batch import Batch


@dataclass
class Report:
    pipeline: str | None = None
    # Why nothing was compared.
    failure: str = ""
    # Each golden data set, with how the rows differ from it.
    comparisons: list[tuple[Attachment, list[str]]] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failure and not any(lines for _, lines in self.comparisons)

    def findings(self) -> Iterator[str]:
        for attachment, lines in self.comparisons:
            if lines:
                yield f"Transform '{attachment.transform}' differs from golden data set '{attachment.data_set}':"
                yield from (f"  {line}" for line in lines)


def tested_pipelines(names: Iterable[str], context: RunContext, variables: Variables) -> Iterator[PipelineDefinition]:
    for name in names:
        try:
            test = context.metadata.load(METADATA_KEY, name, UnitTest)
            definition = context.load(context.project.locate(test.pipeline_file(variables)))
        except (HopError, OSError):
            continue  # The test fails when its turn comes, unless an earlier action has set things right.
        if isinstance(definition, PipelineDefinition):
            yield test.applied_to(definition)


def run_test(owner: Participant[Any], name: str, previous: Result) -> Report:
    report = Report()
    try:
        test = owner.metadata.load(METADATA_KEY, name, UnitTest)
        definition = owner.load_pipeline(test.pipeline_file(owner.variables))
        trial = Trial(test, definition, owner, owner.as_caller(), previous)
        report.pipeline = trial.pipeline.name
        if file := trial.pipeline.variables.resolve(test.persist_filename):
            with owner.locate(file).replacing() as content:
                content.write(to_xml(test.as_saved(definition)))
        trial.feed()
        outcome = trial.pipeline.run()
        owner.raise_if_stopped()
        if outcome.errors:
            raise HopError(outcome.reason or "Its pipeline ended with errors")
        report.comparisons = trial.compare()
    except UnsupportedError:
        raise
    except (HopError, OSError) as error:
        report.failure = describe(error)
    return report


class Trial:
    """The run that a test makes of a pipeline. Feed it, run its `pipeline`, and compare."""

    def __init__(
        self,
        test: UnitTest,
        definition: PipelineDefinition,
        owner: Surroundings,
        caller: Caller | None = None,
        previous: Result | None = None,
    ) -> None:
        declared = {parameter.name for parameter in definition.properties.parameters}
        variables = owner.variables.copy()
        variables.activate(definition.properties.parameters, owner.variables)
        for each in test.variables:
            variables[variables.resolve(each.key)] = variables.resolve(each.value)
        inherited = (caller or owner.context).variables
        call = Call(
            parameters={name: variables[name] for name in declared},
            variables={name: value for name, value in variables.items() if value != inherited.get(name)},
            previous=previous.copy() if previous else Result(),
        )
        self.pipeline = PipelineRun(
            test.applied_to(definition), _context(owner, test), call, RunConfiguration(), caller
        )
        self._test = test
        self._received: list[tuple[Attachment, list[Batch]]] = []

    def feed(self) -> None:
        """Puts in the input data sets, and starts to gather the rows that reach each transform with a golden one."""
        pipeline = self.pipeline
        running = {each.step.name.lower() for each in pipeline.copies}
        for attachment in self._test.inputs:
            if attachment.transform.lower() in running:
                producer = pipeline.producer(attachment.transform)
                producer.put(mapped_rows(_data_set(attachment, pipeline), attachment))
                producer.finish()
        for attachment in self._test.golden:
            if attachment.data_set and pipeline.definition.transform(attachment.transform):
                rows: list[Batch] = []
                self._received.append((attachment, rows))
                if attachment.transform.lower() in running:
                    pipeline.copies_of(attachment.transform)[0].read_listeners.append(rows.append)

    def compare(self) -> list[tuple[Attachment, list[str]]]:
        return [(each, differences(rows, _data_set(each, self.pipeline), each)) for each, rows in self._received]


def _context(owner: Surroundings, test: UnitTest) -> RunContext:
    if not test.databases:
        return owner.context
    context = copy.copy(owner.context)
    context.metadata = copy.deepcopy(owner.metadata)
    context.project = replace(context.project, metadata=context.metadata)
    for each in test.databases:
        original, replacement = owner.resolve(each.original), owner.resolve(each.replacement)
        for name in (original, replacement):
            if owner.metadata.find("rdbms", name) is None:
                raise HopError(f"Connection '{original}' cannot be replaced: the project has none named '{name}'")
        context.metadata.add("rdbms", {**(owner.metadata.find("rdbms", replacement) or {}), "name": original})
    return context


def _data_set(attachment: Attachment, pipeline: PipelineRun) -> Batch:
    data_set = pipeline.context.metadata.load("dataset", attachment.data_set, DataSet)
    return data_set.read(data_set.file(pipeline.variables, pipeline.context.project))

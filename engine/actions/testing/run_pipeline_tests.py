import copy
from collections.abc import Iterator
from dataclasses import replace

from engine.actions.testing.golden import differences, mapped_rows
from engine.actions.testing.unit_test import Attachment, UnitTest
from engine.definitions.options import options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.variables import Variables
from engine.errors import HopError, UnsupportedError, describe
from engine.runtime.action import Action
from engine.runtime.context import RunContext
from engine.runtime.execution import Call
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.transforms.testing.data_set import DataSet
from engine.values.batch import Batch


@options
class NamedTest:
    name: str = tag(default="", refers_to="unit-test")


@options
class RunPipelineTestsOptions:
    tests: list[NamedTest] = tag("test_names/test_name", factory=list)


class RunPipelineTests(Action[RunPipelineTestsOptions]):
    title = "Run pipeline unit tests"

    @classmethod
    def derived_definitions(
        cls, options: RunPipelineTestsOptions, context: RunContext, variables: Variables
    ) -> Iterator[PipelineDefinition]:
        for named in options.tests:
            try:
                test = context.metadata.load("unit-test", named.name, UnitTest)
                definition = context.load(context.project.locate(test.pipeline_file(variables)))
            except (HopError, OSError):
                continue  # The test fails when its turn comes, unless an earlier action has set things right.
            if isinstance(definition, PipelineDefinition):
                yield test.applied_to(definition)

    def execute(self, result: Result) -> bool:
        failed = False
        for test in self.options.tests:
            try:
                failures = self._run(self.metadata.load("unit-test", test.name, UnitTest), result)
            except UnsupportedError:
                raise
            except (HopError, OSError) as error:
                failures = [describe(error)]
            if failures:
                failed = True
                self.log.error(f"Unit test '{test.name}' failed. " + "\n".join(failures))
            else:
                self.log.basic(f"Unit test '{test.name}' passed")
        result.errors = result.errors + 1 if failed else 0
        return not failed

    def _run(self, test: UnitTest, previous: Result) -> list[str]:
        pipeline = self._pipeline(test, previous)
        running = {each.step.name.lower() for each in pipeline.copies}
        for attachment in test.inputs:
            if attachment.transform.lower() in running:
                producer = pipeline.producer(attachment.transform)
                producer.put(mapped_rows(self._data_set(attachment, pipeline), attachment))
                producer.finish()
        received: list[tuple[Attachment, list[Batch]]] = []
        for attachment in test.golden:
            if attachment.data_set and pipeline.definition.transform(attachment.transform):
                rows: list[Batch] = []
                received.append((attachment, rows))
                if attachment.transform.lower() in running:
                    pipeline.copies_of(attachment.transform)[0].read_listeners.append(rows.append)

        outcome = pipeline.run()
        self.raise_if_stopped()
        if outcome.errors:
            return [outcome.reason]
        failures = []
        for attachment, rows in received:
            if lines := differences(rows, self._data_set(attachment, pipeline), attachment):
                heading = f"Transform '{attachment.transform}' differs from golden data set '{attachment.data_set}':"
                failures += [heading, *(f"  {line}" for line in lines)]
        return failures

    def _pipeline(self, test: UnitTest, previous: Result) -> PipelineRun:
        definition = self.load_pipeline(test.pipeline_file(self.variables))
        declared = {parameter.name for parameter in definition.properties.parameters}
        variables = self.variables.copy()
        variables.activate(definition.properties.parameters, self.variables)
        for each in test.variables:
            variables[variables.resolve(each.key)] = variables.resolve(each.value)
        call = Call(
            parameters={name: variables[name] for name in declared},
            variables={name: value for name, value in variables.items() if value != self.variables.get(name)},
            previous=previous.copy(),
        )
        if test.persist_filename:
            self.log.basic(f"The pipeline under test is not saved to {self.resolve(test.persist_filename)}")
        return PipelineRun(test.applied_to(definition), self._context(test), call, RunConfiguration(), self.as_caller())

    def _context(self, test: UnitTest) -> RunContext:
        if not test.databases:
            return self.context
        context = copy.copy(self.context)
        context.metadata = copy.deepcopy(self.metadata)
        context.project = replace(context.project, metadata=context.metadata)
        for each in test.databases:
            original, replacement = self.resolve(each.original), self.resolve(each.replacement)
            for name in (original, replacement):
                if self.metadata.find("rdbms", name) is None:
                    raise HopError(f"Connection '{original}' cannot be replaced: the project has none named '{name}'")
            context.metadata.add("rdbms", {**(self.metadata.find("rdbms", replacement) or {}), "name": original})
        return context

    def _data_set(self, attachment: Attachment, pipeline: PipelineRun) -> Batch:
        data_set = self.metadata.load("dataset", attachment.data_set, DataSet)
        return data_set.read(data_set.file(pipeline.variables, self.context.project))

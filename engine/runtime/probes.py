"""Pipeline probes: the pipelines that are sent the rows of another pipeline's transform while that runs."""

from engine.definitions.options import DEFINITION, options, tag
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import RunConfiguration
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.execution import Call
from engine.runtime.log import LogLevel
from engine.runtime.pipeline import PipelineRun
from engine.runtime.result import Result
from engine.runtime.transform_copy import TransformCopy


@options
class ProbedTransform:
    filename: str = tag("sourcePipelineFilename", default="")
    name: str = tag("sourceTransformName", default="")


@options
class ProbeSettings:
    enabled: bool = True
    filename: str = tag("pipelineFilename", default="", refers_to=DEFINITION)
    sources: list[ProbedTransform] = tag("dataProbeLocations", factory=list)


def attach_probes(subject: PipelineRun) -> None:
    context = subject.context
    if context.probed or context.preview:
        return
    for name in context.metadata.names("pipeline-probe"):
        settings = context.metadata.load("pipeline-probe", name, ProbeSettings)
        for source in settings.sources if settings.enabled else ():
            copies = [each for each in subject.copies if each.step.name.lower() == source.name.lower()]
            if not copies or not source.filename or subject.locate(source.filename).uri != subject.uri:
                continue
            file = subject.locate(settings.filename)
            if context.project.source.exists(file):
                _start_probe(name, file, subject, copies)
            else:
                subject.log.basic(f"WARNING: The pipeline {file} of the pipeline probe '{name}' does not exist")


def _start_probe(name: str, file: Location, subject: PipelineRun, copies: list[TransformCopy]) -> None:
    context = subject.context.unobserved()
    context.variables, context.log, context.probed = subject.variables, subject.log, copies[-1]
    definition = context.load(file)
    if not isinstance(definition, PipelineDefinition):
        raise HopError(f"The pipeline probe '{name}' names {file}, which is no pipeline")
    probe = PipelineRun(definition, context, Call(level=LogLevel.ERROR), RunConfiguration())
    receivers = [each for each in probe.copies if each.step.type.lower() == "pipelinedataprobe"]
    feeds = [(source, probe.producer(each.step.name, each.number)) for source in copies for each in receivers]
    if not probe.prepare():
        raise HopError(f"The pipeline probe '{name}' cannot start. {probe.run().reason}")

    def end(_: Result) -> None:
        for _source, producer in feeds:
            producer.finish()
        # As in Hop, a probe that fails on its way leaves the probed pipeline's result alone.
        if (result := probe.wait()) and result.errors:
            subject.log.error(f"The pipeline probe '{name}' failed. {result.reason}")

    for source, producer in feeds:
        source.write_listeners.append(producer.put)
    subject.on_stop(probe.stop)
    subject.finishers.append(end)
    probe.start()

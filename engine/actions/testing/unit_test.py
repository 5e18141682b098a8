"""A pipeline unit test as the project's metadata describes it, and the pipeline that it makes of the real one."""

import re
from dataclasses import replace
from enum import Enum

from engine.definitions.options import NoOptions, options, tag
from engine.definitions.pipeline import Partitioning, PipelineDefinition, TransformStep
from engine.definitions.variables import Variables

_ABSOLUTE = re.compile(r"[/\\]|\w+:")


@options
class FieldMapping:
    transform_field: str = ""
    data_set_field: str = ""


@options
class Attachment:
    """A data set on a transform."""

    transform: str = tag("transform_name", default="")
    data_set: str = tag("data_set_name", default="")
    mappings: list[FieldMapping] = tag("field_mappings", factory=list)
    # Fields of the data set.
    order: list[str] = tag("field_order", factory=list)


class TweakKind(Enum):
    NONE = "NONE"
    BYPASS = "BYPASS_TRANSFORM"
    REMOVE = "REMOVE_TRANSFORM"


@options
class Tweak:
    transform: str = tag("transformName", default="")
    kind: TweakKind = tag("tweak", default=TweakKind.NONE)


@options
class VariableValue:
    key: str = ""
    value: str = ""


@options
class DatabaseReplacement:
    original: str = tag("original_connection", default="")
    replacement: str = tag("replacement_connection", default="")


@options
class UnitTest:
    pipeline_filename: str = ""
    base_path: str = tag("basePath", default="")
    inputs: list[Attachment] = tag("input_data_sets", factory=list)
    golden: list[Attachment] = tag("golden_data_sets", factory=list)
    tweaks: list[Tweak] = tag("trans_test_tweaks", factory=list)
    variables: list[VariableValue] = tag("variableValues", factory=list)
    databases: list[DatabaseReplacement] = tag("database_replacements", factory=list)
    persist_filename: str = ""

    def pipeline_file(self, variables: Variables) -> str:
        name = variables.resolve(self.pipeline_filename)
        folder = variables.resolve(self.base_path) or variables.get("HOP_UNIT_TESTS_FOLDER", "")
        return f"{folder}/{name}" if name and folder and not _ABSOLUTE.match(name) else name

    def applied_to(self, pipeline: PipelineDefinition) -> PipelineDefinition:
        removed = self._tweaked(TweakKind.REMOVE)
        return replace(
            pipeline,
            transforms=[self._stand_in(step) for step in pipeline.transforms if step.name.lower() not in removed],
            hops=[hop for hop in pipeline.hops if not removed & {hop.source.lower(), hop.target.lower()}],
        )

    def _stand_in(self, step: TransformStep) -> TransformStep:
        passive = self._tweaked(TweakKind.BYPASS) | {each.transform.lower() for each in (*self.inputs, *self.golden)}
        if step.name.lower() not in passive:
            return step
        return replace(step, type="Dummy", options=NoOptions(), copies="1", partitioning=Partitioning())

    def _tweaked(self, kind: TweakKind) -> set[str]:
        return {tweak.transform.lower() for tweak in self.tweaks if tweak.kind is kind}

"""A pipeline unit test as the project's metadata describes it, and the pipeline that it makes of the real one."""

import re
from dataclasses import replace
from enum import Enum

from engine.definitions.node import Node, parse_xml
from engine.definitions.options import NoOptions, options, tag
from engine.definitions.pipeline import Partitioning, PipelineDefinition, TransformStep
from engine.definitions.variables import Variables

METADATA_KEY = "unit-test"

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
    kind: str = tag("test_type", default="DEVELOPMENT")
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

    def as_saved(self, pipeline: PipelineDefinition) -> Node:
        """The file of the pipeline that `applied_to` makes."""
        root = parse_xml(pipeline.content, pipeline.uri)
        removed, replaced = self._tweaked(TweakKind.REMOVE), self._replaced()
        for parent in (root, *root.all("order")):
            parent.children = [node for node in parent.children if not removed & _transforms_named_by(node)]
        for node in root.all("transform"):
            if node.get("name").lower() in replaced:
                node.children = [*node.all("name"), Node("type", "Dummy"), *node.all("distribute"), *node.all("GUI")]
        return root

    def _replaced(self) -> set[str]:
        return self._tweaked(TweakKind.BYPASS) | {each.transform.lower() for each in (*self.inputs, *self.golden)}

    def _stand_in(self, step: TransformStep) -> TransformStep:
        if step.name.lower() not in self._replaced():
            return step
        return replace(
            step, type="Dummy", options=NoOptions(), unknown_tags=[], copies="1", partitioning=Partitioning()
        )

    def _tweaked(self, kind: TweakKind) -> set[str]:
        return {tweak.transform.lower() for tweak in self.tweaks if tweak.kind is kind}


def _transforms_named_by(node: Node) -> set[str]:
    tags = {"transform": ("name",), "hop": ("from", "to")}.get(node.name, ())
    return {node.get(each).lower() for each in tags}

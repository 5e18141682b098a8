"""Turns the bytes of an .hpl or .hwf file into a definition."""

from pathlib import PurePosixPath

from engine.definitions.node import parse_xml
from engine.definitions.options import read_options
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.workflow import WorkflowDefinition
from engine.errors import DefinitionError
from engine.locations import locate

Definition = PipelineDefinition | WorkflowDefinition

KINDS = {".hpl": "pipeline", ".hwf": "workflow"}


def parse_definition(content: bytes, uri: str = "") -> Definition:
    label = str(locate(uri)) if uri else "The definition"
    root = parse_xml(content, label)
    if root.name.lower() not in KINDS.values():
        raise DefinitionError(f"{label} is neither a Hop pipeline nor a workflow: it starts with <{root.name}>")
    try:
        definition: Definition
        if root.name.lower() == "pipeline":
            definition = read_options(PipelineDefinition, root)
        else:
            definition = read_options(WorkflowDefinition, root)
    except DefinitionError as error:
        raise DefinitionError(f"{label}: {error}") from None
    definition.uri, definition.content = uri, content
    definition.sources_as_read = tuple(step.source for step in definition.steps)
    name_after_file(definition, uri)
    return definition


def name_after_file(definition: Definition, uri: str) -> None:
    if uri and (definition.properties.named_after_file or not definition.name):
        definition.properties.name = PurePosixPath(locate(uri).name).stem

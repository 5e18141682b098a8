"""Turns a definition back into the bytes of an .hpl or .hwf file."""

from contextlib import suppress

from engine.definitions.document import Step
from engine.definitions.hop_tags import NEEDED, SPELLINGS
from engine.definitions.node import Node, parse_xml
from engine.definitions.option_writing import write_options
from engine.definitions.options import read_options
from engine.definitions.parsing import Definition, name_after_file, parse_definition
from engine.definitions.rewriting import rewrite
from engine.errors import DefinitionError

_EMPTY = {
    "pipeline": b"""<?xml version="1.0" encoding="UTF-8"?>
<pipeline>
  <info>
    <name/>
    <name_sync_with_filename>Y</name_sync_with_filename>
    <description/>
    <pipeline_type>Normal</pipeline_type>
    <parameters>
    </parameters>
  </info>
  <notepads>
  </notepads>
  <order>
  </order>
</pipeline>
""",
    "workflow": b"""<?xml version="1.0" encoding="UTF-8"?>
<workflow>
  <name/>
  <name_sync_with_filename>Y</name_sync_with_filename>
  <description/>
  <parameters>
  </parameters>
  <actions>
  </actions>
  <hops>
  </hops>
  <notepads>
  </notepads>
</workflow>
""",
}
# The option that holds the steps, and their path.
_STEPS = {"pipeline": ("transforms", "transform"), "workflow": ("actions", "actions/action")}


def write_definition(definition: Definition) -> bytes:
    """Only what has changed differs from `definition.content`. The definition itself stays as it is.

    A step may be changed in its own attributes, its `options` or its `source`. A new step needs `options`.
    """
    content = definition.content or _EMPTY[definition.kind]
    before, root = parse_definition(content), parse_xml(content, "The file")
    # A name that comes from the file's name is no change, until it has to be kept in the file.
    if definition.properties.named_after_file or not before.name:
        name_after_file(before, definition.uri)
    option, path = _STEPS[definition.kind]
    as_read = dict(zip(map(id, definition.sources_as_read), before.steps, strict=False))
    nodes = [step_node(step, path.rpartition("/")[2], as_read.get(id(step.source))) for step in definition.steps]
    setattr(before, option, definition.steps)
    write_options(definition, root, before)
    if nodes or root.all(path):
        root.put(path, nodes)
    return rewrite(content, root)


def step_node(step: Step, tag: str, before: Step | None = None) -> Node:
    """A step with all its changes. `before` is how its file has it, if that is not what its `source` says."""
    node = step.source.copy()
    node.name = node.name or tag
    if before is None and node.children:
        before = read_options(type(step), step.source)
    write_options(step, node, before)
    if step.options is not None:
        key = tag, step.type.lower()
        earlier = _first_readable(type(step.options), before.source, step.source) if before else None
        write_options(step.options, node, earlier, SPELLINGS.get(key, "").lower().split())
        if not before:
            for path, text in NEEDED.get(key, {}).items():
                node.set(path, text)
    return node


def _first_readable(cls: type, *sources: Node) -> object:
    """The options may be there to mend a value that cannot be read."""
    for source in sources:
        with suppress(DefinitionError):
            return read_options(cls, source)
    return None

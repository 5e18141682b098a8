"""What pipelines and workflows have in common."""

from typing import Any, ClassVar

from engine.definitions.node import Node
from engine.definitions.options import options, tag


@options
class Parameter:
    name: str = ""
    default: str = tag("default_value", default="")
    description: str = ""


@options
class Note:
    text: str = tag("note", default="")
    x: int = tag("xloc", default=0)
    y: int = tag("yloc", default=0)
    width: int = 0
    height: int = tag("height", "heigth", default=0)


@options
class Properties:
    name: str = ""
    named_after_file: bool = tag("name_sync_with_filename", default=False)
    description: str = ""
    extended_description: str = ""
    version: str = tag("pipeline_version", default="")
    status: int = tag("pipeline_status", default=-1)
    created_user: str = ""
    created_date: str = ""
    modified_user: str = ""
    modified_date: str = ""
    parameters: list[Parameter] = tag("parameters/parameter", factory=list)
    capture_performance: bool = tag("capture_transform_performance", default=False)
    capture_every_ms: int = tag("transform_performance_capturing_delay", default=1000)
    snapshots_kept: str = tag("transform_performance_capturing_size_limit", default="100")

    @property
    def status_name(self) -> str:
        return {1: "Draft", 2: "Production"}.get(self.status, "")


@options
class Step:
    """A transform or an action: `type` is Hop's plugin id."""

    name: str = ""
    type: str = ""
    description: str = ""
    x: int = tag("GUI/xloc", "xloc", default=0)
    y: int = tag("GUI/yloc", "yloc", default=0)
    # The tags of the step's own options, which its class in the registry declares.
    source: Node = tag(".", factory=Node)
    # Those options once read. Code that builds a definition sets them directly.
    options: Any = tag("", default=None)
    # Found as the options are read: the paths of the tags that are set, and that we do not know.
    unknown_tags: list[str] = tag("", factory=list)


@options
class Document:
    kind: ClassVar[str]

    properties: Properties = tag("info", ".", factory=Properties)
    notes: list[Note] = tag("notepads/notepad", factory=list)
    attributes: Node = tag(factory=Node)
    # Where it was read from, as a URI; empty for one that was posted or built in memory.
    uri: str = tag("", default="")
    # The file's bytes, for handing it on to another server.
    content: bytes = tag("", default=b"")
    # What to show in their place, if a run has filled secrets in.
    masked_content: bytes = tag("", default=b"")
    # The `source` of each step in `content`, by which the writer knows it after any change.
    sources_as_read: tuple[Node, ...] = tag("", default=())

    @property
    def name(self) -> str:
        return self.properties.name

    def attribute(self, group: str, key: str) -> str:
        """A setting that one of Hop's plugins keeps in the file, such as a transform's own log level."""
        entries = (
            entry for node in self.attributes.all("group") if node.get("name") == group for entry in node.children
        )
        return next((entry.get("value") for entry in entries if entry.get("key") == key), "")

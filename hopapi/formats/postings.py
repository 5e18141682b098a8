"""Reads what a client posts to be run: an XML configuration, or an export zip."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from lxml import etree

from engine.definitions.node import Node, parse_json, parse_xml
from engine.definitions.options import is_yes
from engine.definitions.parsing import Definition, parse_definition
from engine.engines.remote.wire import EXPORTED_METADATA, child_of, configuration_entry, editable, unpack
from engine.runtime.log import LogLevel
from jobs import limits
from jobs.errors import Refused
from jobs.models import LOG_LEVELS, Submission

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError)
# The ids of the client's own run, which would hide ours.
_CLIENTS_IDS = {f"Internal.{kind}.{name}" for kind in ("Pipeline", "Workflow") for name in ("ID", "ParentID")}


@dataclass(frozen=True)
class Posting:
    definition: Definition
    # Unsaved.
    submission: Submission
    parameters: dict[str, str]
    run_configuration: str
    log_level: str


def read_configuration(kind: str, body: bytes) -> Posting:
    if not body.strip():
        raise Refused(f"The request has no body. It should be a <{kind}_configuration>")
    root = parse_xml(body, "The body")
    if root.name.lower() != f"{kind}_configuration":
        raise Refused(f"The body should be a <{kind}_configuration>, not a <{root.name}>")
    tree = editable(body)
    element = child_of(tree, kind)
    if element is None:
        raise Refused(f"The <{kind}_configuration> holds no <{kind}>")
    content = etree.tostring(element, encoding="UTF-8", with_tail=False)
    metadata: dict[str, Any] = {}
    if packed := root.get("metastore_json").strip():
        metadata = parse_json(unpack(packed, "metastore_json", limits.POSTED_BYTES), "metastore_json")
    submission = Submission(definition=content, metadata=metadata)
    return _posting(parse_definition(content), submission, child_of(tree, f"{kind}_execution_configuration"))


def read_package(kind: str, entry: str, body: bytes) -> Posting:
    if not entry:
        raise Refused("Name the file of the zip that is to be run, with the parameter 'load'")
    package = Package(body)
    definition = parse_definition(package.read(entry), entry)
    if definition.kind != kind:
        raise Refused(f"{entry} is a {definition.kind}: send it with type={definition.kind}")
    configuration = package.read(configuration_entry(kind))
    parse_xml(configuration, configuration_entry(kind))
    metadata = parse_json(package.read(EXPORTED_METADATA), EXPORTED_METADATA) if EXPORTED_METADATA in package else {}
    return _posting(definition, Submission(archive=body, entry=entry, metadata=metadata), editable(configuration))


class Package:
    """A zip that is safe to unpack."""

    def __init__(self, content: bytes) -> None:
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE as error:
            raise Refused(f"The body should be a zip: {error}") from None
        entries = self._archive.infolist()
        if len(entries) > limits.ZIP_ENTRIES:
            raise Refused(f"The zip has more than {limits.ZIP_ENTRIES:,} entries")
        if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
            raise Refused(f"The zip unpacks to more than {limits.UNPACKED_BYTES // 2**20} MB")
        for entry in entries:
            path = PureWindowsPath(entry.filename)
            if path.anchor or ".." in path.parts:
                raise Refused(f"The zip's entry '{entry.filename}' would leave its folder")
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Refused(f"The zip's entry '{entry.filename}' is neither stored nor deflated")

    def __contains__(self, name: str) -> bool:
        return name in self._archive.namelist()

    def read(self, name: str) -> bytes:
        if name not in self:
            raise Refused(f"The zip has no entry '{name}'")
        size = self._archive.getinfo(name).file_size
        if size > limits.POSTED_BYTES:
            raise Refused(f"The zip's entry '{name}' is larger than {limits.POSTED_BYTES // 2**20} MB")
        try:
            with self._archive.open(name) as stream:
                return stream.read(size + 1)
        except _DAMAGE as error:
            raise Refused(f"The zip's entry '{name}' cannot be read: {error}") from None


def _posting(definition: Definition, submission: Submission, element: etree._Element | None) -> Posting:
    settings = Node() if element is None else parse_xml(etree.tostring(element), "The execution configuration")
    variables = _pairs(settings, "variables/variable")
    submission.variables = {
        name: value
        for name, value in variables.items()
        if name not in _CLIENTS_IDS and (value or definition.kind == "pipeline")
    }
    submission.start_action = settings.get("start_copy_name")
    if element is not None and (previous := child_of(element, "result")) is not None:
        submission.previous_result = etree.tostring(previous, with_tail=False)
    if is_yes(settings.get("log_file")):
        submission.log_file = {
            "name": settings.get("log_filename"),
            "append": is_yes(settings.get("log_file_append")),
            "create_folder": is_yes(settings.get("create_parent_folder")),
        }
    declared = {parameter.name for parameter in definition.properties.parameters}
    given = _pairs(settings, "parameters/parameter")
    parameters = {name: value for name, value in given.items() if name in declared and value.strip()}
    level = level_named(settings.get("log_level").strip() or LogLevel.BASIC.value)
    return Posting(definition, submission, parameters, settings.get("run_configuration").strip(), level)


def level_named(code: str) -> str:
    """In any letter case. Hop takes a code that it does not know for Basic, and says nothing."""
    level = LogLevel(code)
    if not code.upper().endswith(level.name):
        raise Refused(f"'{code}' is no log level. There are: {', '.join(LOG_LEVELS)}")
    return level.value


def _pairs(settings: Node, path: str) -> dict[str, str]:
    return {pair.get("name"): pair.get("value") for pair in settings.all(path) if pair.get("name")}

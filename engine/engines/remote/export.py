"""Gathers a definition and the files that it calls, for a server that does not have them.

It works on the XML alone: a file is sent away because it has types that we do not know.
"""

import re
from typing import Any

from lxml import etree

from engine.definitions.contents import CALLING_TAGS, CURRENT_FOLDER, OWN_FOLDER
from engine.definitions.parsing import Definition
from engine.definitions.variables import Variables
from engine.engines.remote.wire import child_of, editable
from engine.errors import HopError
from engine.runtime.context import RunContext

_LEADING_VARIABLE = re.compile(r"\$\{[^}]*\}")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def under_own_name(definition: Definition) -> etree._Element:
    """The XML with a name that no longer depends on the file's."""
    if not definition.content:
        raise HopError(f"'{definition.name}' can be sent to a server only once it is saved to a file")
    root = editable(definition.content)
    info = child_of(root, "info")
    holder = root if info is None else info
    for name, text in (("name", definition.name), ("name_sync_with_filename", "N")):
        element = child_of(holder, name)
        (etree.SubElement(holder, name) if element is None else element).text = text
    return root


class Export:
    def __init__(self, context: RunContext, variables: Variables, source_folder: str, target_folder: str) -> None:
        """With both folders, data files under the first are looked for under the second."""
        self.entries: dict[str, bytes] = {}
        self._context, self._variables = context, variables
        self._source = self._path(variables.resolve(source_folder)).rstrip("/") if target_folder else ""
        self._target = target_folder.rstrip("/")
        self._names: dict[str, str] = {}

    def add(self, definition: Definition) -> str:
        """Returns the name of its entry."""
        if definition.uri not in self._names:
            name = self._names[definition.uri] = self._free_name(definition)
            root, variables = under_own_name(definition), self._variables_of(definition)
            for step in (*root.iterfind("transform"), *root.iterfind("actions/action")):
                self._rewrite(step, variables)
            self.entries[name] = etree.tostring(root, encoding="UTF-8", xml_declaration=True)
        return self._names[definition.uri]

    def add_metadata(self, document: dict[str, Any]) -> dict[str, Any]:
        """Takes in the pipeline of a log or a probe. Returns the object as it has to be sent."""
        reference = self._include(str(document.get("pipelineFilename") or ""), self._variables)
        return {**document, "pipelineFilename": reference} if reference else document

    def _rewrite(self, step: etree._Element, variables: Variables) -> None:
        call = child_of(step, CALLING_TAGS.get((step.findtext("type") or "").lower(), ""))
        name = child_of(step, "name")
        for element in step.iter():
            if element.text and not len(element) and element is not name:
                included = self._include(element.text, variables) if element is call else ""
                element.text = included or self._data_path(element.text, variables)

    def _include(self, filename: str, variables: Variables) -> str:
        try:
            called = self._context.load(self._context.project.locate(variables.resolve(filename))) if filename else None
        except HopError:
            return ""  # Its name may be set only while the run goes on, and then it is for the server to find.
        return f"${{{CURRENT_FOLDER}}}/{self.add(called)}" if called else ""

    def _data_path(self, text: str, variables: Variables) -> str:
        # On the server, these variables point into the zip.
        for name in OWN_FOLDER:
            text = text.replace(f"${{{name}}}", variables.get(name) or f"${{{name}}}")
        if not self._source:
            return text
        # Later variables stay, as they may change during the run.
        leading = _LEADING_VARIABLE.match(text)
        path = self._path(variables.resolve(leading[0]) + text[leading.end() :] if leading else text)
        return self._target + path.removeprefix(self._source) if f"{path}/".startswith(f"{self._source}/") else text

    def _path(self, name: str) -> str:
        return str(self._context.project.locate(name)) if name.startswith("file:///") else name

    def _variables_of(self, definition: Definition) -> Variables:
        variables = self._variables.copy()
        if definition.uri:
            variables.update(dict.fromkeys(OWN_FOLDER, self._context.project.locate(definition.uri).parent.uri))
        for parameter in definition.properties.parameters:
            if parameter.default:
                variables.setdefault(parameter.name, parameter.default)
        return variables

    def _free_name(self, definition: Definition) -> str:
        stem = _PUNCTUATION.sub("_", definition.name) or definition.kind
        extension = "hpl" if definition.kind == "pipeline" else "hwf"
        taken = {name.lower() for name in self._names.values()}
        name, number = f"{stem}.{extension}", 1
        while name.lower() in taken:
            number += 1
            name = f"{stem}_{number}.{extension}"
        return name

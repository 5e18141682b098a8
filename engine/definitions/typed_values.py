"""The rule for values from someone who may launch a project's files, but not write them. docs/variables.md tells it."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property

from engine.definitions.contents import OWN_FOLDER, Contents
from engine.definitions.parsing import Definition
from engine.definitions.project import Project
from engine.definitions.reserved_names import file_option_with, reserved_by_name, reserved_names
from engine.definitions.run_configuration import find_run_configuration
from engine.definitions.secrets import secret_names
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import locate
from engine.masking import names_a_secret

# These tell of data, or of other ways to start a file. All other metadata may lead to a server.
_HARMLESS_METADATA = ("dataset", "unit-test", "schema-definition", "partition", "web-service", "async-web-service")

# Each start of a reference, however they are nested, with its name and the rest up to its end.
_OPENING = re.compile(r"(?=(?P<sign>[$#])\{(?P<name>[^}:]{0,200})(?P<end>[^}]{0,2000}+\})?|%%(?P<other>[\w.-]{1,200}))")
_HEX = "$["
# Such as {name:, or the code of #, $, % or { as in [23].
_WITHOUT_ITS_SIGN = re.compile(r"[{%]([^}:%]*)[}:%]|\[[^\]]*(?:2[345]|7[bB])[^\]]*\](?=[^\s,\]}])")
_MOST_REFERENCES = 100
_ON_A_SERVER = re.compile(r"(?<![\w+.-])(?!file:)[a-z][\w+.-]*://", re.IGNORECASE)
_SIGNS = re.compile(r"[$#][{\[]|%|^[{\[]")


class NotAllowed(HopError):
    """A developer could have given the value."""


def may_refer(text: str) -> bool:
    """False for nearly all values, which then need no look at the project."""
    return bool(_SIGNS.search(text))


class Launch:
    """A file with all the values that it is launched with, whoever gave them."""

    def __init__(
        self, project: Project, definition: Definition, values: Mapping[str, str], run_configuration: str = ""
    ) -> None:
        self._project, self._definition, self._values = project, definition, values
        self._own = Variables(project.variables)
        with suppress(HopError):  # The run itself says what is wrong with it.
            configuration = find_run_configuration(project.metadata, definition.kind, run_configuration)
            configuration.apply_to(self._own)
        self.declared = {parameter.name for parameter in definition.properties.parameters}

    @cached_property
    def contents(self) -> Contents:
        contents = Contents(self._project, self._own)
        for key, name, document in self._project.metadata.readable():
            if key not in _HARMLESS_METADATA:
                contents.add_metadata(key, name, document)
        for name, value in self._values.items():
            contents.assigned[name].append(value)
        contents.add_file(self._definition)
        return contents

    def admit(self, names: Collection[str], offered: Collection[str] = ()) -> dict[str, str]:
        """The values of these names as plain text. Those `offered` count as declared. Raises NotAllowed."""
        texts = {name: self.as_text(f"The parameter {name}", self._values[name]) for name in names}
        self.refuse_undeclared({name: texts[name] for name in texts.keys() - self.declared - set(offered)})
        return texts

    def refuse_undeclared(self, values: Mapping[str, str]) -> None:
        reserved = reserved_names(self.contents) if values else {}
        for name, value in sorted(values.items()):
            if name in self._secrets:
                where = "a secret of the project"
            elif value == self._own.get(name):
                continue
            else:
                where = reserved.get(name) or reserved_by_name(name, self.contents)
            if not where and _ON_A_SERVER.search(value):
                where = file_option_with(name, self.contents)
            if where:
                raise NotAllowed(
                    f"The parameter {name} could redirect {where}, and '{self._definition.name}' does not declare it. "
                    "Declare it as a parameter of that file, or have a developer of the project set it"
                )

    def authored(self, but_for: Collection[str]) -> dict[str, list[str]]:
        """All that the project and its developers give to each variable."""
        values = {name: [*self.contents.assigned.get(name, ()), text] for name, text in self._own.items()}
        values = {name: list(texts) for name, texts in self.contents.assigned.items()} | values
        for name in but_for:
            values[name].remove(self._values[name])
        return values

    def as_text(self, subject: str, value: str) -> str:
        """With the variables resolved that hold no secret, and nothing left that a later reading could resolve."""
        if not may_refer(value):
            return value
        if value.count("${") + value.count(_HEX) > _MOST_REFERENCES:
            raise NotAllowed(f"{subject} refers to more than {_MOST_REFERENCES} variables, which only a developer may")
        text = self._open.resolve(value)
        reference = _HEX if _HEX in text else self._live_reference(text) or self._completed_reference(text)
        if reference:
            raise NotAllowed(
                f"{subject} holds '{reference}', which could bring out a secret or ask a variable resolver. "
                "Only a developer of the project may give such a value"
            )
        return text

    @cached_property
    def _open(self) -> Variables:
        """Those that a typed value may refer to."""
        variables = self._own.copy()
        if self._definition.uri:
            variables.update(dict.fromkeys(OWN_FOLDER, locate(self._definition.uri).parent.uri))
        variables.update(self._values)
        variables.activate(self._definition.properties.parameters, {**variables, **self._values})
        hidden = self._secrets | secret_names(self._project, variables)
        return Variables({name: text for name, text in variables.items() if name not in hidden})

    @cached_property
    def _secrets(self) -> set[str]:
        asking_a_resolver = {name for name, text in self._own.items() if "#{" in text}
        return secret_names(self._project, self._own) | asking_a_resolver

    def _live_reference(self, text: str) -> str:
        """One that is not closed may be closed by the text that follows the value."""
        for found in _OPENING.finditer(text):
            if name := found["other"]:
                if self._is_known(name) or found.end("other") == len(text):
                    return f"%%{name}"
            elif not found["end"]:
                return f"{found['sign']}{{{found['name']}"
            elif (self._is_resolver if found["sign"] == "#" else self._is_known)(found["name"]):
                return f"{found['sign']}{{{found['name']}{found['end']}"
        return ""

    def _completed_reference(self, text: str) -> str:
        """The file may have the first sign of one right before the variable, as in "Order #${NUMBER}"."""
        found = _WITHOUT_ITS_SIGN.match(text)
        is_live = found and (found[1] is None or found[1] in self._secrets or self._is_resolver(found[1]))
        return found[0] if found and is_live else ""

    def _is_resolver(self, name: str) -> bool:
        return name.lower() in map(str.lower, self._project.metadata.names("variable-resolver"))

    def _is_known(self, name: str) -> bool:
        """Whether it is a variable now, or may become one. Any other name stays as it is written."""
        if name in self._own or name in self._values or name.startswith("Internal."):
            return True
        return bool(re.fullmatch(r"[\w.-]+", name)) and (names_a_secret(name) or name in self._words)

    @cached_property
    def _words(self) -> set[str]:
        return {*self.contents.assigned, *re.findall(r"[\w.-]+", " ".join(e.text for e in self.contents.entries))}

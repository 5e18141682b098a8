"""Works out which metadata and which secrets a Remote run uses, as the server is sent no others."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from engine.definitions.contents import Contents, Entry
from engine.definitions.options import is_yes
from engine.definitions.parsing import Definition
from engine.definitions.passwords import KEY
from engine.definitions.secrets import secret_names
from engine.definitions.variables import names_in
from engine.runtime.execution import Execution
from engine.runtime.log import Log
from engine.runtime.typed_text import refusal

# A variable that lists the metadata, variables and files whose names the run learns only as it goes.
ALSO_SEND = "REMOTE_ALSO_SEND"

# No file names these: they apply to every run.
_WATCHERS = ("pipeline-log", "workflow-log", "pipeline-probe")
_RUN_CONFIGURATIONS = ("pipeline-run-configuration", "workflow-run-configuration")
# A table or a field is often named like a connection, so only such tags count for the commonest keys.
_TAGS_FOR = {
    "rdbms": re.compile(r"/.*(connection|database|replacement)"),
    "server": re.compile(r"/.*server"),
    "pipeline-run-configuration": re.compile(r"^(?!workflow).*/run_?conf"),
    "workflow-run-configuration": re.compile(r"^(?!pipeline).*/run_?conf"),
}
_NAMES_NO_METADATA = re.compile(r"/.*field|/(table|schema|rename|item)$")
_NAMES_METADATA = re.compile(r"(connection(_?name)?|connection/name|run_?conf\w*|hop_server)$")
_CODE_TAG = re.compile(r"script|source")
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
# A variable resolver, and a connection that is a file system.
_PREFIXES = re.compile(r"#\{([^:}]+)|([\w.-]++)://")
_WORD = re.compile(r"[\w.]+")
_KEYS_OF_PASSWORDS = {"AES": KEY, "AES2": KEY, "Encrypted": "HOP_TWO_WAY_PASSWORD_ENCODER_SEED"}


class Needs:
    def __init__(self, run: Execution, definition: Definition, run_configuration: str) -> None:
        """Raises if the server would put an operator's text into a command."""
        self._run, self._contents = run, Contents(run.context.project, run.variables)
        self._listed = [name.strip() for name in run.variables.get(ALSO_SEND, "").split(",") if name.strip()]
        self._unsent = {(key, name): document for key, name, document in run.context.metadata.readable()}
        # In the form of Hop's metadata export.
        self.metadata: dict[str, list[dict[str, Any]]] = {}
        self._contents.entries += (Entry(ALSO_SEND, "pipeline/filename", name, "") for name in self._listed_files())
        self._contents.add_file(definition)
        self._send(each for each in self._unsent if self._applies_unnamed(*each, run_configuration))
        while True:
            self._used = self._used_variables()
            if not (named := self._named_metadata()):
                break
            self._send(named)
        self._refuse_typed_commands()
        answers = (*run.context.resolved_values, *run.context.secrets.spellings)
        secrets = secret_names(run.context.project, run.variables, answers)
        # Hop's Shell action exports every variable, so an operator's own name could steer a program there.
        kept = {*secrets, *run.context.typed.undeclared} - self._used
        self.variables = {name: value for name, value in run.variables.items() if name not in kept}

    def tell(self, log: Log) -> None:
        sent = ", ".join(
            f"{key} '{each.get('name')}'" for key, documents in self.metadata.items() for each in documents
        )
        log.basic(f"The metadata that is sent: {sent or 'none'}")
        if kept := sorted(self._run.variables.keys() - self.variables.keys()):
            log.basic(f"These variables are not sent, as no file uses them: {', '.join(kept)}")
        for entry in self._contents.entries:
            if entry.is_call:
                is_unknown = not any(self._contents.files_named(entry))
            else:
                is_unknown = bool(_NAMES_METADATA.search(entry.path)) and any(map(names_in, self._readings(entry)))
            if is_unknown and not self._listed:
                log.minimal(
                    f"Warning: '{entry.text}' in {entry.where} is not known here, so nothing is sent for it. "
                    f"List what the server lacks in the variable {ALSO_SEND}"
                )

    def _listed_files(self) -> list[str]:
        return [name for name in self._listed if name.lower().endswith((".hpl", ".hwf"))]

    def _applies_unnamed(self, key: str, name: str, run_configuration: str) -> bool:
        document = self._unsent[key, name]
        if key in _WATCHERS:
            return is_yes(str(document.get("enabled", True)))
        is_chosen = key.startswith(self._run.kind) and name.lower() == run_configuration.lower()
        # The default is for calls that name none. Were it a Remote one, it would bring its server's password.
        is_default = document.get("defaultSelection") and "Remote" not in document.get("engineRunConfiguration", ())
        return name in self._listed or (key in _RUN_CONFIGURATIONS and bool(is_chosen or is_default))

    def _send(self, objects: Iterable[tuple[str, str]]) -> None:
        for key, name in sorted(objects):
            document = self._unsent.pop((key, name))
            self.metadata.setdefault(key, []).append(document)
            self._contents.add_metadata(key, name, document)
        self._contents.follow_calls()

    def _named_metadata(self) -> set[tuple[str, str]]:
        paths: dict[str, set[str]] = {}
        anywhere = {name.lower() for text in self._texts() for name in _prefixes(text)}
        for entry in self._contents.entries:
            if _CODE_TAG.search(entry.tag):
                anywhere.update(name.lower() for name in _QUOTED.findall(entry.text))
            for name in self._readings(entry):
                paths.setdefault(name.lower(), set()).add(entry.path)
        return {
            (key, name)
            for key, name in self._unsent
            if name.lower() in anywhere or any(_may_name(key, path) for path in paths.get(name.lower(), ()))
        }

    def _readings(self, entry: Entry) -> list[str]:
        return [] if "\n" in entry.text.strip() else self._contents.readings(entry)

    def _texts(self) -> list[str]:
        values = (value for name in self._used for value in self._contents.values_of(name))
        return [*(entry.text for entry in self._contents.entries), *values]

    def _used_variables(self) -> set[str]:
        """Code names a variable in many ways, such as $NAME or getVariable("NAME"), so there any word counts."""
        names = [*self._listed, *(parameter.name for parameter in self._run.properties.parameters)]
        for entry in self._contents.entries:
            names += _variables_in(entry.text)
            is_code = _CODE_TAG.search(entry.tag) or entry.path.startswith("shell/")
            if is_code or "variable" in entry.tag or "#{" in entry.text:
                names += (*_WORD.findall(entry.text), *re.findall(r"\w+", entry.text))
        return self._with_their_sources(names)

    def _with_their_sources(self, names: list[str]) -> set[str]:
        found: set[str] = set()
        for name in names:
            if name not in found:
                found.add(name)
                names += (each for value in self._contents.values_of(name) for each in _variables_in(value))
        return found

    def _refuse_typed_commands(self) -> None:
        typed, variables = self._run.context.typed, self._run.variables
        for entry in self._contents.entries if typed.values else ():
            for name in sorted(self._with_their_sources(names_in(entry.command)) & variables.keys()):
                if typed.is_in(name, variables[name]):
                    raise refusal(typed.spans_in(variables[name])[0][2], f"{entry.where} on another server")


def _may_name(key: str, path: str) -> bool:
    return bool(_TAGS_FOR[key].search(path)) if key in _TAGS_FOR else not _NAMES_NO_METADATA.search(path)


def _prefixes(text: str) -> Iterator[str]:
    return (resolver or scheme for resolver, scheme in _PREFIXES.findall(text))


def _variables_in(text: str) -> list[str]:
    """An encrypted password uses its key."""
    encoder, space, _ = text.partition(" ")
    return [*names_in(text), *([_KEYS_OF_PASSWORDS[encoder]] if space and encoder in _KEYS_OF_PASSWORDS else [])]

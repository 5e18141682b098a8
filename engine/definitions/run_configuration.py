"""Run configurations: which engine runs a pipeline or workflow, and how."""

from dataclasses import replace

from engine.definitions.metadata import Metadata
from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.variables import Variables


@options
class DescribedVariable:
    name: str = ""
    value: str = ""


@options
class LocalEngine:
    rowset_size: str = "10000"
    safe_mode: bool = False
    transactional: bool = False
    show_feedback: bool = False
    feedback_size: str = "50000"


@options
class RunConfiguration:
    name: str = "local"
    description: str = ""
    is_default: bool = tag("defaultSelection", default=False)
    variables: list[DescribedVariable] = tag("configurationVariables", factory=list)
    # The execution information location in which Hop records its runs.
    history: str = tag("executionInfoLocationName", default="")
    # Holds one child, named after the engine.
    engines: Node = tag("engineRunConfiguration", factory=Node)

    @property
    def engine(self) -> Node:
        return self.engines.children[0] if self.engines.children else Node("Local")

    @property
    def local(self) -> LocalEngine:
        return read_options(LocalEngine, self.engine)

    def apply_to(self, variables: Variables) -> None:
        for variable in self.variables:
            variables[variable.name] = variables.resolve(variable.value)


def run_configurations(metadata: Metadata, kind: str) -> list[RunConfiguration]:
    """What a `pipeline` or a `workflow` can run under, the default first. There is always one named `local`."""
    key = f"{kind}-run-configuration"
    # It is found by its file's name, whatever name it holds.
    defined = [replace(metadata.load(key, name, RunConfiguration), name=name) for name in metadata.names(key)]
    if not any(_is_local(configuration.name) for configuration in defined):
        defined.append(RunConfiguration())
    return sorted(defined, key=lambda configuration: (not configuration.is_default, not _is_local(configuration.name)))


def find_run_configuration(metadata: Metadata, kind: str, name: str) -> RunConfiguration:
    """No name means the default. A project that defines none of this kind runs locally under any name."""
    key = f"{kind}-run-configuration"
    if not name:
        return run_configurations(metadata, kind)[0]
    if metadata.find(key, name) is not None:
        return metadata.load(key, name, RunConfiguration)
    if _is_local(name) or not metadata.names(key):
        return RunConfiguration(name=name)
    known = ", ".join(configuration.name for configuration in run_configurations(metadata, kind))
    raise metadata.missing(f"The project has no {kind} run configuration named '{name}'. It has: {known}")


def _is_local(name: str) -> bool:
    return name.lower() == "local"

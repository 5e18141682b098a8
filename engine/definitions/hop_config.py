"""How Hop is set up: hop-config.json with its variables, projects and environments, and HOP_OPTIONS."""

import os
from collections.abc import Mapping
from pathlib import Path

from engine.definitions.node import from_json, parse_json
from engine.definitions.options import options, read_options, tag
from engine.definitions.run_configuration import DescribedVariable
from engine.definitions.source import DefinitionSource
from engine.errors import DefinitionError
from engine.locations import LocalLocation

CONFIG_FOLDER = "HOP_CONFIG_FOLDER"
OPTIONS = "HOP_OPTIONS"
PROJECT_CONFIG = "project-config.json"


@options
class ProjectEntry:
    name: str = tag("projectName", default="")
    home: str = tag("projectHome", default="")
    config_file: str = tag("configFilename", default=PROJECT_CONFIG)


@options
class Environment:
    name: str = ""
    project: str = tag("projectName", default="")
    files: list[str] = tag("configurationFiles", factory=list)


@options
class HopConfig:
    variables: list[DescribedVariable] = tag(factory=list)
    default_project: str = tag("projectsConfig/defaultProject", default="")
    default_environment: str = tag("projectsConfig/defaultEnvironment", default="")
    projects: list[ProjectEntry] = tag("projectsConfig/projectConfigurations", factory=list)
    environments: list[Environment] = tag("projectsConfig/lifecycleEnvironments", factory=list)
    folder: str = tag("", default="")

    def find_project(self, name: str) -> ProjectEntry | None:
        return next((entry for entry in self.projects if entry.name.lower() == name.lower()), None)

    def project(self, name: str) -> ProjectEntry:
        if entry := self.find_project(name):
            return entry
        raise self._unknown("project", name, [entry.name for entry in self.projects])

    def environment(self, name: str) -> Environment:
        for environment in self.environments:
            if environment.name.lower() == name.lower():
                return environment
        raise self._unknown("environment", name, [environment.name for environment in self.environments])

    def _unknown(self, kind: str, name: str, known: list[str]) -> DefinitionError:
        if not self.folder:
            return DefinitionError(f"No {kind} '{name}': set HOP_CONFIG_FOLDER to the folder of your hop-config.json")
        return DefinitionError(
            f"{self.folder}/hop-config.json has no {kind} '{name}'. It has: {', '.join(known) or 'none'}"
        )


def read_hop_config(folder: Path, source: DefinitionSource | None = None) -> HopConfig:
    """A folder without the file is an empty configuration."""
    source = source or DefinitionSource()
    file = LocalLocation(folder / "hop-config.json")
    config = HopConfig()
    if source.exists(file):
        config = read_options(HopConfig, from_json(parse_json(source.read(file), str(file))))
    config.folder = str(file.parent)
    return config


def java_options(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The system properties in HOP_OPTIONS. Hop's scripts split it at white space, and know no quotes."""
    settings = (word[2:].partition("=") for word in environment.get(OPTIONS, "").split() if word.startswith("-D"))
    return {name: value for name, _, value in settings if name}

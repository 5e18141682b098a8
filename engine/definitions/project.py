"""A Hop project: its home, its variables in Hop's order of precedence, and its metadata."""

import getpass
import os
import platform
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from engine.definitions.hop_config import CONFIG_FOLDER, PROJECT_CONFIG, HopConfig, ProjectEntry, java_options
from engine.definitions.metadata import Metadata
from engine.definitions.node import from_json, parse_json
from engine.definitions.options import options, read_options, tag
from engine.definitions.run_configuration import DescribedVariable
from engine.definitions.source import DefinitionSource
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError
from engine.locations import Location, locate
from engine.masking import masked_value
from engine.values.datasets import Dataset

# The version of Hop whose results we give.
HOP_VERSION = "2.19.0"

# Hop makes it the parent of every new project, and few need anything of it. So it alone may be missing.
_USUAL_PARENT = "default"
# Up to where the path starts: at the drive letter, or else at the last slash.
_FILE_URI = re.compile(r"file:/*(?=[a-z]:|/)", re.IGNORECASE)


@options
class EnvironmentFile:
    variables: list[DescribedVariable] = tag("variables", "config/variables", factory=list)


@options
class ParentFolder:
    """One that Hop 2.20 copies from the parent project whenever it opens this one, or the first time."""

    folder: str = ""
    copied_always: bool = tag("copyOnEnable", default=False)
    copied_once: bool = tag("copyOnce", default=False)


@options
class ProjectConfig:
    metadata_folder: str = tag("metadataBaseFolder", default="${PROJECT_HOME}/metadata")
    unit_tests_folder: str = tag("unitTestsBasePath", default="${PROJECT_HOME}")
    data_sets_folder: str = tag("dataSetsCsvFolder", default="${PROJECT_HOME}/datasets")
    parent: str = tag("parentProjectName", default="")
    variables: list[DescribedVariable] = tag("config/variables", factory=list)
    parent_folders: list[ParentFolder] = tag("parentProjectFolders", factory=list)


@dataclass
class Project:
    variables: Variables
    # Hop reads its engine switches from these alone, never from a project's or a run's variables.
    system_properties: dict[str, str]
    metadata: Metadata = field(default_factory=Metadata)
    source: DefinitionSource = field(default_factory=DefinitionSource)
    # Pairs such as ("C:\\etl\\", "${PROJECT_HOME}/"), for files that were drawn on another machine.
    path_prefixes: list[tuple[str, str]] = field(default_factory=list)
    # What a later Hop does on opening the project, and we do not.
    warnings: list[str] = field(default_factory=list)
    # What to say of the parent project `default`, if it is named and not found.
    missing_parent: str = ""
    # The variables that are secrets, whatever their names.
    secrets: frozenset[str] = frozenset()

    def explained(self, failure: str) -> str:
        """With its likely cause, if it shows a variable that a missing parent project may have."""
        is_likely = self.missing_parent and "${" in failure and self.missing_parent not in failure
        return f"{failure.rstrip('.')}. {self.missing_parent}" if is_likely else failure

    def dataset_at(self, name: str) -> Dataset:
        """The file or URL, under the one name that it has however it is written. It holds no login."""
        with suppress(HopError):
            name = name if not name.strip() or name.startswith(("${", "%%", "#{")) else str(self.locate(name))
        return self.dataset_named(name)

    def dataset_named(self, name: str) -> Dataset:
        """For a name that is a location's already."""
        name = masked_value(name.removeprefix(f"{self.variables['PROJECT_HOME']}/"))
        name = re.sub(r"(?<=://)[^/]*@", "", name)
        return Dataset("url" if name.lower().startswith(("http://", "https://")) else "file", name)

    def locate(self, name: str) -> Location:
        """A path or URI whose variables are already resolved."""
        return locate(self.remapped(name) or name)

    def remapped(self, name: str) -> str | None:
        """Where a path prefix sends it, if elsewhere."""
        path = _as_path(name)
        for prefix, replacement in self.path_prefixes:
            start = _as_path(prefix).rstrip("/")
            if start and f"{path}/".lower().startswith(f"{start}/".lower()):
                elsewhere = _as_path(self.variables.resolve(replacement)).rstrip("/") + path[len(start) :]
                return elsewhere if elsewhere != path else None
        return None


def load_project(
    entry: ProjectEntry,
    *,
    config: HopConfig | None = None,
    environment: str = "",
    environment_files: Sequence[str] = (),
    system_properties: Mapping[str, str] | None = None,
    source: DefinitionSource | None = None,
    process_environment: Mapping[str, str] = os.environ,
) -> Project:
    """The project at `entry.home`, which needs no configuration file.

    Raises if settings that it names are missing. Hop passes over them, and runs on whatever is left.
    """
    config = config or HopConfig()
    properties = _java_properties()
    configured = {variable.name: variable.value for variable in config.variables if variable.value}
    blank = {variable.name: "" for variable in config.variables}
    folder_of_config = {CONFIG_FOLDER: config.folder} if config.folder else {}
    given = java_options(process_environment) | folder_of_config | dict(system_properties or {})
    project = Project(
        Variables({**blank, **properties, **given, **configured}),
        {**properties, **configured, **given},
        source=source or DefinitionSource(),
    )
    folders = _enable(project, entry, config, environment_files, ())
    project.variables["HOP_ENVIRONMENT_NAME"] = environment
    if project.variables["HOP_METADATA_FOLDER"] != ",".join(folders):
        folders = project.variables.resolve(project.variables["HOP_METADATA_FOLDER"]).split(",")
        for folder in filter(str.strip, folders):
            _require_metadata_folder(project, folder.strip())
    project.metadata = Metadata((locate(folder.strip()) for folder in folders), project.source, project.missing_parent)
    return project


def parent_named_in(home: Location, source: DefinitionSource) -> str:
    """As its configuration has it, with any variables."""
    return _settings_in(home.child(PROJECT_CONFIG), source).parent


def read_environment(file: Location, source: DefinitionSource) -> list[DescribedVariable]:
    """Raises if it is some other JSON file."""
    match document := parse_json(source.read(file), f"The environment file {file}"):
        case {"variables": list()} | {"config": {"variables": list()}}:
            return read_options(EnvironmentFile, from_json(document)).variables
    if any(document.values()):
        raise DefinitionError(f"The environment file {file} has no list of variables")
    return []


def project_at(home: Path, name: str = "") -> ProjectEntry:
    return ProjectEntry(name=name or home.name, home=str(home))


def _enable(
    project: Project,
    entry: ProjectEntry,
    config: HopConfig,
    environment_files: Sequence[str],
    children: tuple[str, ...],
) -> list[str]:
    """Sets a project's variables over its parents'. Returns the metadata folders, the parents' first."""
    variables = project.variables
    home = locate(variables.resolve(entry.home))
    if entry in config.projects and entry.name.lower() != _USUAL_PARENT:
        _require(project, home, "The project's home")
    file = home.child(variables.resolve(entry.config_file) or PROJECT_CONFIG)
    if file.name != PROJECT_CONFIG:
        _require(project, file, "The project's configuration file")
    settings = _settings_in(file, project.source)

    wanted = variables.resolve(settings.parent)
    has_parent = wanted.lower() not in ("", entry.name.lower())
    parent = config.find_project(wanted) if has_parent else None
    if has_parent and not parent:
        project.missing_parent = (
            f"The parent project '{wanted}' is not found, so its variables and metadata are missing. "
            "List it in hop-config.json or, in the service, add a project of that name, "
            "in which all who have a role in this one have that role too"
        )
        if wanted.lower() != _USUAL_PARENT:
            raise DefinitionError(project.missing_parent)
    if parent and parent.name in children:
        raise DefinitionError(f"Projects are each other's parents: {' -> '.join((*children, entry.name, parent.name))}")
    folders = _enable(project, parent, config, (), (*children, entry.name)) if parent else []
    variables["PARENT_PROJECT_NAME"] = parent.name if parent else ""
    variables["PARENT_PROJECT_HOME"] = variables["PROJECT_HOME"] if parent else ""
    variables["HOP_PROJECT_NAME"] = entry.name
    variables["PROJECT_HOME"] = str(home)

    for each in settings.parent_folders if parent and not children else ():
        if each.copied_always or (each.copied_once and not project.source.exists(home.child(each.folder))):
            project.warnings.append(f"The parent project's folder '{each.folder}' is not copied into {home}")

    for name in environment_files:
        file = locate(variables.resolve(name))
        _require(project, file, "The environment file")
        variables.update((each.name, each.value) for each in read_environment(file, project.source))

    folders.append(variables.resolve(settings.metadata_folder or ProjectConfig.metadata_folder))
    _require_metadata_folder(project, folders[-1])
    variables["HOP_METADATA_FOLDER"] = ",".join(folders)
    # A blank folder leaves the parent's.
    for name, own in (
        ("HOP_UNIT_TESTS_FOLDER", settings.unit_tests_folder),
        ("HOP_DATASETS_FOLDER", settings.data_sets_folder),
    ):
        variables[name] = variables.resolve(own) or variables.get(name, "")
    variables.update((each.name, each.value) for each in settings.variables if each.name)
    return folders


def _require(project: Project, place: Location, what: str) -> None:
    if not project.source.exists(place):
        raise DefinitionError(f"{what} {place} does not exist")


def _require_metadata_folder(project: Project, name: str) -> None:
    """Every project names the usual one, even if it has no metadata, and git keeps no empty folder."""
    homes = filter(None, (project.variables["PROJECT_HOME"], project.variables["PARENT_PROJECT_HOME"]))
    if (folder := locate(name)).uri not in (locate(home).child("metadata").uri for home in homes):
        _require(project, folder, "The metadata folder")


def _settings_in(file: Location, source: DefinitionSource) -> ProjectConfig:
    if not source.exists(file):
        return ProjectConfig()
    return read_options(ProjectConfig, from_json(parse_json(source.read(file), str(file))))


def _as_path(name: str) -> str:
    """One spelling for a Windows path, a Unix path and a file: URI."""
    name = name.replace("\\", "/")
    uri = _FILE_URI.match(name)
    return re.sub("^/+", "/", unquote(name[uri.end() :]) if uri else name)


def _java_properties() -> dict[str, str]:
    """The properties of Java that users' files refer to as variables."""
    return {
        "HOP_PLATFORM_OS": platform.system(),
        "HOP_VERSION": HOP_VERSION,
        "file.encoding": "UTF-8",
        "file.separator": os.sep,
        "java.io.tmpdir": tempfile.gettempdir(),
        "line.separator": os.linesep,
        "os.arch": platform.machine(),
        "os.name": platform.system(),
        "path.separator": os.pathsep,
        "user.dir": os.getcwd(),
        "user.home": os.path.expanduser("~"),
        "user.name": _user_name(),
    }


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "?"  # As in Java, for a container's user that has only a number.

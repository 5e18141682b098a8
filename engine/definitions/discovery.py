"""Finds the project that a file is to run in, as hop-run's options name it or from where the file lies."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.definitions.hop_config import (
    CONFIG_FOLDER,
    PROJECT_CONFIG,
    HopConfig,
    ProjectEntry,
    java_options,
    read_hop_config,
)
from engine.definitions.project import Project, load_project, project_at
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import locate

# As hop-run.sh passes them on.
_FROM_THE_ENVIRONMENT = ("HOP_PASSWORD_ENCODER_PLUGIN", "HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE")


def discover_project(
    file: str,
    *,
    project: str = "",
    environment: str = "",
    environment_files: Sequence[str] = (),
    system_properties: Mapping[str, str] | None = None,
    fallback_home: Path | None = None,
) -> Project:
    """In order: the environment's project, the named one, the default one if it holds the file, the nearest above it.

    Failing those, it is the default one, or its home is the nearest folder that has metadata or a git repository, else
    `fallback_home`, else the file's own folder.

    `file` may be a folder. `environment_files` come after those of the environment.
    """
    inherited = {name: os.environ[name] for name in _FROM_THE_ENVIRONMENT if os.environ.get(name)}
    system_properties = {**inherited, **(system_properties or {})}
    folder = next(
        filter(None, (each.get(CONFIG_FOLDER) for each in (system_properties, os.environ, java_options()))), ""
    )
    config = read_hop_config(Path(os.path.abspath(folder))) if folder else HopConfig()
    chosen = config.environment(environment) if environment else None
    name = (chosen and chosen.project) or project
    entry = config.project(name) if name else _implied(file, config, fallback_home)
    if not chosen and config.default_environment:
        default = config.environment(config.default_environment)
        chosen = default if default.project.lower() in ("", entry.name.lower()) else None
    return load_project(
        entry,
        config=config,
        environment=chosen.name if chosen else "",
        environment_files=[*(chosen.files if chosen else ()), *environment_files],
        system_properties=system_properties,
    )


def _implied(file: str, config: HopConfig, fallback_home: Path | None) -> ProjectEntry:
    path = locate(file).local_path if "${" not in file else None
    start = None if not (path and path.exists()) else path if path.is_dir() else path.parent
    default = config.find_project(config.default_project) if config.default_project else None
    if default and (not start or _home_of(default, config) in (start.resolve(), *start.resolve().parents)):
        return default
    start = start or Path.cwd()
    above = (start, *start.parents)
    if home := next((folder for folder in above if (folder / PROJECT_CONFIG).is_file()), None):
        listed = (entry for entry in config.projects if _home_of(entry, config) == home.resolve())
        return next(listed, project_at(home))
    if default:
        return default
    marked = (folder for folder in above if (folder / "metadata").is_dir() or (folder / ".git").exists())
    return project_at(next(marked, fallback_home or start))


def _home_of(entry: ProjectEntry, config: HopConfig) -> Path | None:
    known = Variables(java_options(), **{CONFIG_FOLDER: config.folder})
    known.update((variable.name, variable.value) for variable in config.variables)
    try:
        home = locate(known.resolve(entry.home)).local_path
    except HopError:
        return None  # Such as a Windows path, which holds no file of this machine.
    return home and home.resolve()

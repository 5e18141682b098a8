"""Finds the project that a file is to run in, as hop-run's options name it or from where the file lies."""

import os
from collections.abc import Mapping
from pathlib import Path

from engine.definitions.hop_config import PROJECT_CONFIG, HopConfig, ProjectEntry, read_hop_config
from engine.definitions.project import Project, load_project, project_at
from engine.definitions.variables import Variables
from engine.locations import locate

# As hop-run.sh passes them on.
_FROM_THE_ENVIRONMENT = ("HOP_PASSWORD_ENCODER_PLUGIN", "HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE")


def discover_project(
    file: str,
    *,
    project: str = "",
    environment: str = "",
    system_properties: Mapping[str, str] | None = None,
    fallback_home: Path | None = None,
) -> Project:
    """In order: the environment's project, the named one, the nearest above the file, hop-config.json's default.

    Failing those, its home is the nearest folder that has metadata or a git repository, else `fallback_home`, else
    the file's own folder.
    """
    inherited = {name: os.environ[name] for name in _FROM_THE_ENVIRONMENT if os.environ.get(name)}
    system_properties = {**inherited, **(system_properties or {})}
    folder = system_properties.get("HOP_CONFIG_FOLDER") or os.environ.get("HOP_CONFIG_FOLDER")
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
        environment_files=chosen.files if chosen else (),
        system_properties=system_properties,
    )


def _implied(file: str, config: HopConfig, fallback_home: Path | None) -> ProjectEntry:
    path = locate(file).local_path if "${" not in file else None
    start = path.parent if path and path.is_file() else None
    default = config.find_project(config.default_project) if config.default_project else None
    if default and not start:
        return default
    start = start or Path.cwd()
    above = (start, *start.parents)
    if home := next((folder for folder in above if (folder / PROJECT_CONFIG).is_file()), None):
        known = Variables(HOP_CONFIG_FOLDER=config.folder)
        listed = (entry for entry in config.projects if locate(known.resolve(entry.home)).local_path == home)
        return next(listed, project_at(home))
    if default:
        return default
    marked = (folder for folder in above if (folder / "metadata").is_dir() or (folder / ".git").exists())
    return project_at(next(marked, fallback_home or start))

"""The files under a folder that a command is given, each with its project."""

import argparse
from pathlib import Path

from engine.definitions.discovery import discover_project
from engine.definitions.listing import definition_files
from engine.definitions.project import Project
from engine.errors import HopError


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=_folder, metavar="DIR", help="a project, a folder of one, or a folder of several"
    )
    add_common_options(parser)


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-e", "--environment", default="", help="an environment of hop-config.json")
    parser.add_argument("--json", action="store_true", help="print JSON")


def files_by_project(folder: Path, environment: str, only: str = "") -> list[tuple[Project | HopError, list[str]]]:
    """Each in the project that `hopcontrol run` would find, else with the folder as its home. Or why that fails."""
    by_folder: dict[Path, list[str]] = {}
    for path in [only] if only else definition_files(folder):
        by_folder.setdefault(Path(path).parent, []).append(path)
    found: dict[str, tuple[Project | HopError, list[str]]] = {}
    for paths in by_folder.values():
        try:
            project = discover_project(str(folder / paths[0]), environment=environment, fallback_home=folder)
            found.setdefault(project.variables["PROJECT_HOME"], (project, []))[1].extend(paths)
        except HopError as error:
            found[paths[0]] = error, paths
    return list(found.values())


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).absolute()

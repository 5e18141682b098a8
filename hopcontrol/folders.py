"""The files under a folder that a command is given, each with its project."""

import argparse
from pathlib import Path

from engine.definitions.discovery import discover_project
from engine.definitions.listing import definition_files
from engine.definitions.project import Project
from engine.errors import HopError
from hopcontrol.options import add_environment_options


def add_folder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=existing_folder, metavar="DIR", help="a project, a folder of one, or a folder of several"
    )
    add_common_options(parser)


def add_common_options(parser: argparse.ArgumentParser) -> None:
    add_environment_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def files_by_project(
    folder: Path, asked: argparse.Namespace, only: str = ""
) -> list[tuple[Project | HopError, list[str]]]:
    """Each in the project that `hopcontrol run` would find, else with the folder as its home. Or why that fails."""
    by_folder: dict[Path, list[str]] = {}
    for path in [only] if only else definition_files(folder):
        by_folder.setdefault(Path(path).parent, []).append(path)
    found: dict[str, tuple[Project | HopError, list[str]]] = {}
    for paths in by_folder.values():
        try:
            project = project_of(folder / paths[0], asked, folder)
            found.setdefault(project.variables["PROJECT_HOME"], (project, []))[1].extend(paths)
        except HopError as error:
            found[paths[0]] = error, paths
    return list(found.values())


def project_of(place: Path, asked: argparse.Namespace, fallback_home: Path) -> Project:
    """In the environment that the options name."""
    return discover_project(
        str(place),
        environment=asked.environment,
        environment_files=asked.environment_files,
        fallback_home=fallback_home,
    )


def existing_folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).absolute()

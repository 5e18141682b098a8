"""The first thing that a process of a project does. It loads no Polars, since no other thread may exist yet."""

import os
import pickle
import sys
import tempfile
from pathlib import Path

from engine.errors import HopError
from engine.locations.view import FileView, use_file_view
from jobs.confinement.entering import confine
from jobs.confinement.refusals import ConfinedView
from jobs.confinement.rules import Confinement
from jobs.process.specification import Specification


def settle(specification: Specification, view: FileView) -> None:
    """From here on it is confined, works in the home, and sees files through this view."""
    confinement = specification.confinement
    confine(confinement)
    os.chdir(specification.home)
    os.environ.update(specification.hop_environment)
    if confinement.refusal(Path(os.environ.get("TMPDIR") or "/tmp")):
        os.environ["TMPDIR"] = tempfile.tempdir = str(specification.scratch)
    _spare_git(confinement)
    use_file_view(ConfinedView(view, confinement, specification.scratch))


def _spare_git(confinement: Confinement) -> None:
    """It gives up at a file of settings that it may not read."""
    files = [os.path.expanduser(path) for path in ("~/.gitconfig", "~/.config/git/config")]
    readable = [file for file in files if confinement.access_to(os.path.realpath(file))]
    if readable != files:
        os.environ.setdefault("GIT_CONFIG_GLOBAL", next(filter(os.path.exists, readable), os.devnull))


def settle_for_question() -> tuple[Specification, str, list[str]]:
    """For the programs of jobs.projects.inspection, which is asking on the standard input."""
    specification, question, arguments = pickle.load(sys.stdin.buffer)
    try:
        settle(specification, FileView())
    except HopError as error:
        sys.exit(str(error))
    return specification, question, arguments

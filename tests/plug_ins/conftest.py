"""Installs the manual's example with pip, and beside it a package in which each plug-in has a fault."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.connectors.databases.kinds import DATABASES
from engine.locations import LOCATIONS
from engine.runtime.plugin_ids import STEP_TYPES
from engine.type_registry import installed_plug_ins

EXAMPLE = Path(__file__).parents[2] / "examples/plug-in"
FAULTY = Path(__file__).parent / "faulty"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, EXAMPLE], check=True)
    return shutil.copytree(FAULTY, site, dirs_exist_ok=True)


@pytest.fixture
def installed(site, monkeypatch, tmp_path):
    """In this process, and for this test alone."""
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("HOP_SHELVES", str(tmp_path / "shelves"))
    for registry in (DATABASES, LOCATIONS, *STEP_TYPES.values()):
        monkeypatch.setattr(registry, "_found", {})
    installed_plug_ins.cache_clear()
    yield
    installed_plug_ins.cache_clear()
    for name in [name for name in sys.modules if name.startswith(("hop_example", "hop_faulty"))]:
        del sys.modules[name]

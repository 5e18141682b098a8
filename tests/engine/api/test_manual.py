import doctest
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_examples_of_the_manual_give_what_it_shows(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(ROOT / "docs/python-api.md"), module_relative=False)
    assert outcome.attempted > 15
    assert not outcome.failed

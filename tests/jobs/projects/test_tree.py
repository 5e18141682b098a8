from pathlib import Path

import pytest

from jobs import limits
from jobs.errors import Refused
from jobs.projects.tree import Tree, project_folders
from tests.jobs.projects.support import clone_of


def test_a_link_stays_within_the_project_is_copied_from_the_repository_and_never_leads_out(tmp_path):
    (tmp_path / "private.txt").write_text("the server's")
    links = {
        "latest": "data/2026",
        "metadata": "../shared",
        "absolute.hpl": tmp_path / "private.txt",
        "climbing": "../../private.txt",
        "by-another": "../way-out/private.txt",
        "git": "../.git",
        "around": "..",
    }
    files = {"etl/data/2026/a.csv": "", "shared/rdbms/db.json": "{}", ".git/config": "", "way-out": tmp_path}
    tree = Tree(clone_of(files | {f"etl/{path}": Path(target) for path, target in links.items()}), "etl")
    assert (set(tree.files), tree.links) == ({"data/2026/a.csv", "metadata/rdbms/db.json"}, {"latest": "data/2026"})
    assert [notice.split()[0] for notice in tree.notices()] == [
        "absolute.hpl",
        "around",
        "by-another",
        "climbing",
        "git",
    ]


@pytest.mark.parametrize("folder", ["way-out", "missing", "a.txt"])
def test_the_folder_must_be_one_of_the_repository(tmp_path, folder):
    with pytest.raises(Refused, match=f"no folder '{folder}'"):
        Tree(clone_of({"way-out": tmp_path, "a.txt": ""}), folder)


def test_a_project_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_BYTES", 2**20)
    with pytest.raises(Refused, match="larger than 1 MB"):
        Tree(clone_of({"big.csv": "x" * (2**20 + 1)}), "")


@pytest.mark.parametrize(
    ("folders", "expected"), [([], []), ([".", "sample"], [""]), (["a/b", "a/b/c", "d"], ["a/b", "d"])]
)
def test_the_outermost_project_configurations_are_found(folders, expected):
    assert project_folders(clone_of({f"{folder}/project-config.json": "{}" for folder in folders})) == expected

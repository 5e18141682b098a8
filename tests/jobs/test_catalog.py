import json

from jobs.projects.catalog import find_file, refresh_changed, serve_folder
from tests.jobs.sample_project import FILES


def test_files_are_listed_with_their_parameters_and_problems(project):
    assert {file.path for file in project.files.all()} == set(FILES)
    assert find_file(project, "greet.hwf").parameters == [{"name": "WHO", "default": "world", "description": ""}]
    assert "not well-formed" in find_file(project, "broken.hpl").problems[0]


def test_the_list_follows_the_folder(project):
    for folder in ("new folder", ".git", "metadata/pipeline-run-configuration"):
        (project.home / folder).mkdir(parents=True)
    (project.home / "trivial.hpl").rename(project.home / "new folder/Größe.HPL")
    (project.home / ".git/hidden.hpl").write_text("")
    (project.home / "broken.hpl").write_text(FILES["trivial.hpl"])
    (project.home / "metadata/pipeline-run-configuration/big.json").write_text(json.dumps({"name": "big"}))
    assert find_file(project, "new folder/Größe.HPL").kind == "pipeline"
    refresh_changed()
    project.refresh_from_db()
    assert {file.path for file in project.files.all()} == set(FILES) - {"trivial.hpl"} | {"new folder/Größe.HPL"}
    assert not find_file(project, "broken.hpl").problems
    assert project.run_configurations == {"pipeline": ["local", "big"], "workflow": ["local"]}


def test_a_folder_that_has_moved_keeps_its_project_and_a_namesake_gets_its_own(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    moved = project.home.rename(tmp_path / "elsewhere/sample")
    assert serve_folder(moved) == project
    (tmp_path / "sample").mkdir()
    assert serve_folder(tmp_path / "sample") != project

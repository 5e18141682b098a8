"""Names that would lead somewhere else than their author meant."""

import pytest

from engine.definitions.project import load_project, project_at
from engine.errors import HopError
from engine.locations import locate
from tests.engine.connectors.files.trees import fields, make_tree, make_zip, read_tree
from tests.engine.support import START, action, grid, pipeline, run, save, transform, workflow

ROWS = grid("Rows", ["a"], [["x"]])


def writing(type, **options):
    return pipeline(ROWS, transform("Out", type, **options))


def acting(type, **options):
    return workflow(START, action("Act", type, **options))


def transfer(source, destination):
    line = {"source_filefolder": source, "destination_filefolder": destination}
    return {"fields": {"field": line}, "create_destination_folder": True}


def process_files(operation, source, target):
    names = {"sourcefilenamefield": "from", "targetfilenamefield": "to", "createparentfolder": True}
    step = transform("Do", "ProcessFiles", operation_type=operation, **names)
    return pipeline(grid("Rows", ["from", "to"], [[source, target]]), step)


CHANGES = {
    "text": lambda path: writing("TextFileOutput", file={"name": path}),
    "parquet": lambda path: writing("ParquetFileOutput", filename_base=path),
    "json": lambda path: writing("JsonOutput", operation_type="writetofile", file={"name": path}, fields=fields("a")),
    "xml": lambda path: writing("XMLOutput", xml_main_element="r", xml_repeat_element="e", file={"name": path}),
    "excel": lambda path: writing("TypeExitExcelWriterTransform", file={"name": path, "extension": "xlsx"}),
    "properties": lambda path: writing("PropertyOutput", keyfield="a", valuefield="a", file={"name": path}),
    "cube": lambda path: writing("CubeOutput", file={"name": path}),
    "field": lambda path: process_files("copy", "a.txt", path),
    "write": lambda path: acting("WRITE_TO_FILE", filename=path, createParentFolder=True),
    "file": lambda path: acting("CREATE_FILE", filename=path),
    "folder": lambda path: acting("CREATE_FOLDER", foldername=path),
    "copy": lambda path: acting("COPY_FILES", **transfer("a.txt", path)),
    "move to": lambda path: acting("MOVE_FILES", **transfer("a.txt", path)),
    "move from": lambda path: acting("MOVE_FILES", **transfer(path, ".")),
    "delete": lambda path: acting("DELETE_FILE", filename=path),
    "delete files": lambda path: acting("DELETE_FILES", fields={"field": {"name": path}}),
    "delete folders": lambda path: acting("DELETE_FOLDERS", fields={"field": {"name": path}}),
    "zip": lambda path: acting("ZIP_FILE", sourcedirectory="a.txt", zipfilename=path, createparentfolder=True),
    "unzip": lambda path: acting("UNZIP", zipfilename="a.zip", targetdirectory=path, createfolder=True),
    "log": lambda path: acting("SHELL", insertScript=True, script="true", set_logfile=True, logfile=path),
}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_zip(make_tree(tmp_path, {"a.txt": "1"}) / "a.zip", {"b": "2"})
    return tmp_path


@pytest.mark.parametrize("path", ["${OUT_DIR}/x", "${PROJECT_HOME}/x_%%OUT_DIR%%"])
@pytest.mark.parametrize("change", CHANGES)
def test_nothing_is_changed_under_a_variable_that_is_not_set(here, change, path):
    assert "The variable OUT_DIR is not set" in run(CHANGES[change](path), home=here, succeeds=False).log
    assert sorted(each.name for each in here.iterdir()) == ["a.txt", "a.zip"]


@pytest.mark.parametrize(
    "path",
    ["${OUT_DIR}/../x", "gz:${OUT_DIR}/x.gz", "file:///${OUT_DIR}/x", "sftp://u:secret@127.0.0.1:1/${OUT_DIR}/x"],
)
def test_that_holds_wherever_the_path_leads(here, path):
    log = run(CHANGES["text"](path), succeeds=False).log
    assert "The variable OUT_DIR is not set" in log
    assert "secret" not in log


def test_a_folder_that_an_earlier_run_left_does_not_hide_it(here):
    make_tree(here, {"${OUT_DIR}/x": "old"})
    for change in ("text", "delete", "move from"):
        assert "OUT_DIR is not set" in run(CHANGES[change]("${OUT_DIR}/x"), succeeds=False).log
    assert read_tree(here / "${OUT_DIR}") == {"x": "old"}


def test_a_variable_within_a_default_or_within_data_is_named(here):
    write = pipeline(
        ROWS, transform("Out", "TextFileOutput", file={"name": "${FILE}"}), parameters={"FILE": "x_${DAY}"}
    )
    assert "DAY is not set" in run(write, succeeds=False).log
    (here / "names.csv").write_text(f"{here}/a.txt,{here}/${{DAY}}/x\n")
    read = transform("Read", "CSVInput", filename=here / "names.csv", separator=",", fields=fields("from", "to"))
    copy = transform(
        "Do", "ProcessFiles", sourcefilenamefield="from", targetfilenamefield="to", createparentfolder=True
    )
    assert "DAY is not set" in run(pipeline(read, copy), succeeds=False).log


def test_files_whose_names_merely_hold_such_signs_are_handled_like_any(tmp_path):
    files = {"${x}.txt": "1", "50%% or 60%%.txt": "2", "${y}/z.txt": "3"}
    make_tree(tmp_path / "in", files)
    run(acting("COPY_FILES", include_subfolders=True, **transfer(tmp_path / "in", tmp_path / "out")))
    assert read_tree(tmp_path / "out") == files

    listing = transform("List", "GetFileNames", file={"name": tmp_path / "out", "include_subfolders": True})
    run(pipeline(listing, transform("Do", "ProcessFiles", operation_type="delete", sourcefilenamefield="filename")))
    assert read_tree(tmp_path / "out") == {}

    delete = workflow(START, action("Act", "DELETE_FILE", filename="${FILE}"), parameters={"FILE": ""})
    passed = {"variablemapping": {"variable": "FILE", "field": "filename"}}
    each = transform("Each", "WorkflowExecutor", filename=save(tmp_path, "delete.hwf", delete), parameters=passed)
    listing["file"]["name"] = tmp_path / "in"
    run(pipeline(listing, {**each, "group_size": 1}), home=tmp_path)
    assert read_tree(tmp_path / "in") == {}


def test_looking_for_a_file_is_no_error_but_reading_it_names_the_variable(here):
    assert run(acting("FILE_EXISTS", filename="${IN}/x"), succeeds=False).result.reason.endswith("does not exist")
    read = transform("Read", "CSVInput", filename="${IN}/x", fields=fields("a"))
    assert "The variable IN is not set" in run(pipeline(read), succeeds=False).log


@pytest.mark.parametrize(
    "path",
    [
        *(
            r"\\server\share\x",
            r"\\tmp\share\x",
            "//server/share/x",
            "file:////server/share/x",
            "file://server/share/x",
        ),
        *(r"\\?\C:\x", r"zip:\\server\share\a.zip!/x", "C:", "C:x.txt", "file:///C|/x"),
    ],
)
def test_a_windows_path_is_refused(path):
    with pytest.raises(HopError, match="is a Windows path. Remap"):
        locate(path)


def test_spare_slashes_before_a_folder_of_this_machine_are_harmless(tmp_path):
    assert {locate(f"{start}{tmp_path}/x").local_path for start in ("/", "file:///", "file:/")} == {tmp_path / "x"}


@pytest.mark.parametrize("path", [r"\\SERVER\share\x", "file:////server/share/x", "file://server/share/x"])
def test_a_share_can_be_remapped(tmp_path, path):
    project = load_project(project_at(tmp_path))
    project.path_prefixes = [("\\\\server\\share\\", "${PROJECT_HOME}/")]
    assert project.locate(path).local_path == tmp_path / "x"


def test_the_level_detailed_shows_each_file_once(tmp_path):
    make_tree(tmp_path, {"in/a.txt": "1\n"})
    read = transform("Read", "TextFileInput2", file={"name": "${PROJECT_HOME}/in"}, fields=fields("a"))
    copying = pipeline(read, transform("Out", "TextFileOutput", file={"name": "${PROJECT_HOME}/out"}))
    log = run(copying, home=tmp_path, level="Detailed").log + "\n"
    assert [log.count(f"Path: {tmp_path}/{name}\n") for name in ("in/a.txt", "out")] == [1, 1]
    assert "Path:" not in run(copying, home=tmp_path).log

import threading

import pytest

from engine.locations import LocalLocation
from tests.engine.connectors.files.trees import make_tree, result_names


def test_a_missing_file_is_false_but_no_error(act):
    act("FILE_EXISTS", filename="in/a.txt")
    result = act("FILE_EXISTS", filename="in/no", succeeds=False).result
    assert (result.errors, "in/no does not exist" in result.reason) == (0, True)


@pytest.mark.parametrize("subfolders", [True, False])
def test_all_listed_files_must_exist(act, subfolders):
    deep = {"name": "in", "filemask": "c.*", "include_subfolders": subfolders}
    assert act("FILES_EXIST", {"name": "in/a.txt"}, deep, succeeds=subfolders).result.errors == 0


@pytest.mark.parametrize(("subfolders", "empty"), [(False, True), (True, False)])
def test_a_folder_is_empty_of_matching_files(act, subfolders, empty):
    wildcard = {"specify_wildcard": True, "wildcard": "c.*"}
    assert (
        act("FOLDER_IS_EMPTY", foldername="in", include_subfolders=subfolders, succeeds=empty, **wildcard).result.errors
        == 0
    )


def test_a_file_is_locked_if_its_folder_is_read_only(act, monkeypatch):
    act("CHECK_FILES_LOCKED", {"name": "in"}, {"name": "no"})
    # Rights do not bind the superuser, who may be running this.
    monkeypatch.setattr(LocalLocation, "is_writable", lambda folder: folder.name != "sub")
    assert "c.txt is locked" in act("CHECK_FILES_LOCKED", {"name": "in"}, include_subfolders=True, succeeds=False).log


def test_waiting_ends_when_the_file_appears(tree, act):
    threading.Timer(0.3, make_tree, (tree, {"late": ""})).start()
    assert result_names(act("WAIT_FOR_FILE", filename="late", check_cycle_time=1, add_filename_result=True)) == ["late"]


def test_waiting_ends_at_the_timeout(act):
    assert "did not appear" in act("WAIT_FOR_FILE", filename="never", maximum_timeout=1, succeeds=False).result.reason


def test_files_are_compared_by_content(tree, act):
    make_tree(tree, {"same": "a"})
    act("FILE_COMPARE", filename1="in/a.txt", filename2="same")
    assert act("FILE_COMPARE", filename1="in/b.csv", filename2="same", succeeds=False).result.errors == 0
    assert act("FILE_COMPARE", filename1="no", filename2="same", succeeds=False).result.errors == 1


def test_folders_are_compared_by_path_and_optionally_content(tree, act):
    make_tree(tree, {"out/a.txt": "a", "out/b.csv": "bb", "out/sub/c.txt": "other"})
    both = {"filename1": "in", "filename2": "out", "compareonly": "only_files"}
    act("FOLDERS_COMPARE", compare_filecontent=True, **both)
    act("FOLDERS_COMPARE", include_subfolders=True, **both)
    outcome = act("FOLDERS_COMPARE", include_subfolders=True, compare_filecontent=True, succeeds=False, **both)
    assert outcome.result.reason.endswith("differ in sub/c.txt")


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"evaluation_type": "count", "successnumbercondition": "equal", "comparevalue": 3}, True),
        ({"successnumbercondition": "between", "minvalue": 4, "maxvalue": 4}, True),
        ({"successnumbercondition": "greater", "comparevalue": "0.5", "scale": "kbytes"}, False),
    ],
)
def test_the_size_or_number_of_files_is_judged(act, options, holds):
    listed = {"source_filefolder": "in", "include_subFolders": True}
    assert act("EVAL_FILES_METRICS", listed, succeeds=holds, **options).result.errors == 0

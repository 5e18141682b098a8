import re

import pytest

from engine.actions.files import delete, line_ends
from engine.errors import HopError
from engine.locations import LocalLocation
from tests.engine.connectors.files.trees import make_tree, read_tree, result_names
from tests.engine.support import action

ALL = {"source_filefolder": "in", "destination_filefolder": "out"}
ONE = {"source_filefolder": "in/a.txt", "destination_filefolder": "out"}
REMEMBER = [action("Add", "ADD_RESULT_FILENAMES", fields={"field": {"name": "in"}})]


def test_text_is_written_and_appended_in_its_encoding(tree, act):
    assert "does not exist" in act("WRITE_TO_FILE", filename="new/x", succeeds=False).log
    for _ in range(2):
        act(
            "WRITE_TO_FILE",
            filename="new/x",
            content="é$[0A]",
            encoding="ISO-8859-1",
            createParentFolder=True,
            appendFile=True,
        )
    assert (tree / "new/x").read_bytes() == b"\xe9\n\xe9\n"


def test_files_and_folders_are_created_but_not_emptied(tree, act):
    act("CREATE_FOLDER", foldername="x/y")
    act("CREATE_FOLDER", foldername="x/y", fail_of_folder_exists=True, succeeds=False)
    act("CREATE_FILE", filename="x/z/new")
    act("CREATE_FILE", filename="in/a.txt", fail_if_file_exists=True, succeeds=False)
    assert (read_tree(tree / "x"), (tree / "in/a.txt").read_text()) == ({"z/new": ""}, "a")


def test_a_file_is_deleted_but_not_a_full_folder(tree, act):
    act("DELETE_FILE", filename="in/a.txt")
    act("DELETE_FILE", filename="in/a.txt", fail_if_file_not_exists=True, succeeds=False)
    act("DELETE_FILE", filename="in/sub", succeeds=False)
    assert list(read_tree(tree / "in")) == ["b.csv", "sub/c.txt"]


def test_matching_files_are_deleted_and_a_blank_name_deletes_nothing(tree, act):
    act("DELETE_FILES", {"name": "in", "filemask": r".*\.txt"}, {"name": ""}, {"name": "no"}, include_subfolders=True)
    assert list(read_tree(tree)) == ["in/b.csv"]


def test_the_files_to_delete_may_come_from_result_rows(tree, act):
    act("DELETE_FILES", arg_from_previous=True, rows=[("in", "a.*")])
    assert list(read_tree(tree / "in")) == ["b.csv", "sub/c.txt"]


def test_a_deleted_folder_does_not_take_what_it_links_to(tree, act):
    make_tree(tree, {"out/kept": "k"})
    (tree / "in/link").symlink_to(tree / "out")
    assert act("DELETE_FOLDERS", {"name": "in"}).result.lines.deleted == 1
    assert read_tree(tree) == {"out/kept": "k"}


def test_the_root_folder_is_never_a_place_to_delete_from():
    with pytest.raises(HopError, match="root folder"):
        delete._below_root(LocalLocation("/"))


@pytest.mark.parametrize(("condition", "goes_on"), [("success_if_no_errors", False), ("success_when_at_least", True)])
def test_the_success_condition_decides_whether_work_goes_on(tree, act, condition, goes_on):
    act(
        "DELETE_FOLDERS",
        {"name": "in/a.txt"},
        {"name": "out"},
        success_condition=condition,
        limit_folders=2,
        succeeds=False,
    )
    assert (tree / "out").exists() is not goes_on


def test_a_folder_is_copied_with_its_empty_folders_but_overwrites_nothing(tree, act):
    make_tree(tree, {"out/a.txt": "old"})
    outcome = act("COPY_FILES", ALL, ONE, include_subfolders=True, copy_empty_folders=True, add_result_filesname=True)
    assert read_tree(tree / "out") == {"a.txt": "old", "b.csv": "bb", "sub/c.txt": "c"}
    assert ((tree / "out/empty").is_dir(), result_names(outcome)) == (True, ["b.csv", "c.txt"])


def test_a_file_is_copied_to_a_new_name_and_then_removed(tree, act):
    line = {"source_filefolder": "EMPTY_SOURCE_URL-0-in/a.txt", "destination_filefolder": "out/x/new"}
    act("COPY_FILES", line, destination_is_a_file=True, create_destination_folder=True, remove_source_files=True)
    assert (read_tree(tree / "out"), (tree / "in/a.txt").exists()) == ({"x/new": "a"}, False)


def test_moved_files_get_a_stamp_and_may_lose_their_folders(tree, act):
    stamp = {"SpecifyFormat": True, "date_time_format": "'-moved'", "AddDateBeforeExtension": True}
    act("MOVE_FILES", ALL | {"wildcard": ".*txt"}, include_subfolders=True, DoNotKeepFolderStructure=True, **stamp)
    assert read_tree(tree) == {"in/b.csv": "bb", "out/a-moved.txt": "a", "out/c-moved.txt": "c"}


@pytest.mark.parametrize(
    ("choice", "after"),
    [
        ("do_nothing", {"in/a.txt": "a", "out/a.txt": "old"}),
        ("fail", {"in/a.txt": "a", "out/a.txt": "old"}),
        ("overwrite_file", {"out/a.txt": "a"}),
        ("delete_file", {"out/a.txt": "old"}),
        ("move_file", {"aside/a.txt": "a", "out/a.txt": "old"}),
        ("unique_name", {"out/a.txt": "old", "out/a.txt*": "a"}),
    ],
)
def test_a_move_onto_an_existing_file_does_what_was_chosen(tree, act, choice, after):
    make_tree(tree, {"out/a.txt": "old"})
    act(
        "MOVE_FILES",
        ONE,
        iffileexists=choice,
        destinationFolder="aside",
        create_move_to_folder=True,
        succeeds=choice != "fail",
    )
    assert {re.sub(r"[\d_]+$", "*", name): text for name, text in read_tree(tree).items() if "a.txt" in name} == after


def test_result_files_are_added_and_forgotten(act):
    assert result_names(act("DELETE_RESULT_FILENAMES", after=REMEMBER, specify_wildcard=True, wildcard="a.*")) == [
        "b.csv"
    ]


def test_result_files_are_moved_and_the_result_follows(tree, act):
    moving = {
        "action": "move",
        "destination_folder": "out",
        "RemovedSourceFilename": True,
        "AddDestinationFilename": True,
    }
    outcome = act("COPY_MOVE_RESULT_FILENAMES", after=REMEMBER, **moving)
    assert [str(file.location) for file in outcome.result.files.values()] == [f"{tree}/out/a.txt", f"{tree}/out/b.csv"]
    assert list(read_tree(tree / "in")) == ["sub/c.txt"]


def test_line_ends_are_guessed_and_swapped(tree, act, monkeypatch):
    monkeypatch.setattr(line_ends, "CHUNK_BYTES", 2)
    make_tree(tree, {"out/dos": "1\r\n2\r\n", "out/unix": "1\n2\n"})
    act("DOS_UNIX_CONVERTER", {"source_filefolder": "out", "ConversionType": "guess"})
    assert read_tree(tree / "out") == {"dos": "1\n2\n", "unix": "1\r\n2\r\n"}


def test_a_letter_that_the_encoding_lacks_leaves_the_file_as_it_was(tree, act):
    outcome = act("WRITE_TO_FILE", filename="in/a.txt", content="Łódź", encoding="ISO-8859-1", succeeds=False)
    assert ("ISO-8859-1 has no 'Ł'" in outcome.log, (tree / "in/a.txt").read_text()) == (True, "a")

import pytest

from tests.engine.connectors.files.trees import make_tree, make_zip, read_tree, read_zip, result_names

UNZIP = {"zipfilename": "z.zip", "targetdirectory": "out"}


def test_matching_files_are_zipped_and_then_deleted(tree, act):
    act("ZIP_FILE", sourcedirectory="in", wildcard="[ac].*", include_subfolders=True, zipfilename="z.zip", afterzip=1)
    assert read_zip(tree / "z.zip") == {"a.txt": "a", "sub/c.txt": "c"}
    assert list(read_tree(tree / "in")) == ["b.csv"]


@pytest.mark.parametrize(("choice", "entries", "archives"), [(0, 1, 2), (1, 2, 1), (2, 1, 1), (3, 1, 1)])
def test_an_existing_zip_file_is_treated_as_chosen(tree, act, choice, entries, archives):
    make_zip(tree / "z.zip", {"old": "0"})
    act("ZIP_FILE", sourcedirectory="in/a.txt", zipfilename="z.zip", ifzipfileexists=choice, succeeds=choice != 3)
    assert (len(read_zip(tree / "z.zip")), len(list(tree.glob("z*.zip")))) == (entries, archives)


def test_a_failed_append_keeps_the_zip_file(tree, act):
    make_zip(tree / "z.zip", {"a.txt": "old"})
    act("ZIP_FILE", sourcedirectory="in/a.txt", zipfilename="z.zip", ifzipfileexists=1, afterzip=1, succeeds=False)
    assert (read_zip(tree / "z.zip"), (tree / "in/a.txt").exists()) == ({"a.txt": "old"}, True)


def test_a_later_row_does_not_zip_over_a_deleted_file(tree, act):
    lines = [(name, "", "", "z.zip") for name in ("in/a.txt", "in/b.csv")]
    outcome = act("ZIP_FILE", isfromprevious=True, ifzipfileexists=-1, afterzip=1, rows=lines, succeeds=False)
    assert "the only copy of a.txt" in outcome.log
    assert (read_zip(tree / "z.zip"), (tree / "in/b.csv").exists()) == ({"a.txt": "a"}, True)


def test_matching_entries_are_unzipped_and_the_archive_moved(tree, act):
    make_zip(tree / "z.zip", {"d/x.txt": "x", "y.csv": "y"})
    moving = {"afterunzip": 2, "movetodirectory": "done", "create_move_to_directory": True}
    outcome = act("UNZIP", wildcard=".*txt", rootzip=True, addfiletoresult=True, **UNZIP, **moving)
    assert (read_tree(tree / "out"), result_names(outcome)) == ({"z/d/x.txt": "x"}, ["x.txt"])
    assert (tree / "done/z.zip").exists()


@pytest.mark.parametrize(
    ("choice", "contents"), [("SKIP", ["old"]), (1, ["newer"]), (2, ["old", "newer"]), (6, ["newer"]), (8, ["old"])]
)
def test_an_existing_file_is_treated_as_chosen(tree, act, choice, contents):
    make_zip(make_tree(tree, {"out/x": "old"}) / "z.zip", {"x": "newer"})
    act("UNZIP", iffileexists=choice, **UNZIP)
    assert list(read_tree(tree / "out").values()) == contents


@pytest.mark.parametrize("name", ["../in/new", "..\\in\\new", "link/new"])
def test_an_entry_cannot_leave_its_folder(tree, act, name):
    (tree / "out/link").symlink_to(tree / "in")
    make_zip(tree / "z.zip", {"fine": "", name: ""})
    assert "would end up outside" in act("UNZIP", afterunzip=1, succeeds=False, **UNZIP).log
    assert [(tree / path).exists() for path in ("in/new", "out/fine", "z.zip")] == [False, False, True]


def test_a_damaged_archive_is_named(act):
    assert (
        "a.txt cannot be decompressed"
        in act("UNZIP", zipfilename="in/a.txt", targetdirectory="out", succeeds=False).log
    )


def test_rows_without_a_name_are_passed_over_and_depth_0_keeps_the_whole_path(tree, act):
    rows = [("", "", "", "z.zip"), ("in/b.csv", "", "", ""), ("in/a.txt", "", "", "z.zip")]
    act("ZIP_FILE", isfromprevious=True, stored_source_path_depth=0, rows=rows)
    assert read_zip(tree / "z.zip") == {f"{tree}/in/a.txt": "a"}


def test_unzipping_goes_on_after_an_allowed_error_but_keeps_the_archive(tree, act):
    make_zip(make_tree(tree, {"out/x": "old"}) / "z.zip", {"x": "new", "y": "y"})
    allowing = {"success_condition": "success_if_errors_less", "nr_limit": 2}
    assert act("UNZIP", iffileexists=3, afterunzip=1, succeeds=False, **allowing, **UNZIP).result.errors == 1
    assert (read_tree(tree / "out"), (tree / "z.zip").exists()) == ({"x": "old", "y": "y"}, True)

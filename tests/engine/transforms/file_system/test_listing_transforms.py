import pytest

from tests.engine.connectors.files.trees import fields, make_tree, result_names
from tests.engine.support import grid, pipeline, run, transform


@pytest.fixture
def tree(tmp_path):
    return make_tree(tmp_path, {"b.txt": "1\n2", "a/c.txt": "3\n", "a/d/": "", "a.csv": "", "skip.txt": "é"})


def test_file_names_are_filtered_sorted_and_described(tree):
    file = {"name": tree, "filemask": r".*\.txt", "exclude_filemask": "skip.*", "include_subfolders": True}
    outcome = run(
        pipeline(transform("List", "GetFileNames", file=file, rownum=True, rownum_field="n", isaddresult=True))
    )
    described = outcome.batch("List").select(["filename", "type", "size", "extension", "uri", "n"]).rows()
    assert described == [
        (f"{tree}/a/c.txt", "file", 2, "txt", f"file://{tree}/a/c.txt", 1),
        (f"{tree}/b.txt", "file", 3, "txt", f"file://{tree}/b.txt", 2),
    ]
    assert result_names(outcome) == ["c.txt", "b.txt"]


def test_folders_may_be_listed_up_to_a_limit(tree):
    step = transform("List", "GetFileNames", file={"name": tree}, filter={"filterfiletype": "all_files"}, limit=2)
    assert run(pipeline(step)).batch("List").select(["short_filename", "type"]).rows() == [
        ("a", "folder"),
        ("a.csv", "file"),
    ]


def test_a_named_folder_without_files_goes_down_the_error_hop(tree):
    names = grid("Names", ["folder", "mask"], [(tree, "z.*"), (tree, "b.*")])
    from_field = {"filefield": True, "filename_Field": "folder", "wildcard_Field": "mask"}
    step = transform("List", "GetFileNames", raiseAnExceptionIfNoFile=True, **from_field)
    outcome = run(pipeline(names, step, transform("Bad", "Dummy"), errors=[("List", "Bad")]))
    assert outcome.batch("List").select(["mask", "short_filename"]).rows() == [("b.*", "b.txt")]
    assert outcome.batch("Bad").values("error_description") == [f"No files were found in {tree}"]


def test_subfolders_are_listed_with_their_number_of_children(tree):
    outcome = run(pipeline(transform("List", "GetSubFolders", file={"name": tree}, limit=2)))
    assert outcome.batch("List").select(["short_folderName", "childrens"]).rows() == [("a", 2), ("d", 0)]


@pytest.mark.parametrize(("smart", "rows"), [(False, 1), (True, 3)])
def test_rows_are_counted_over_all_files(tree, smart, rows):
    names = {"rows_count_fieldname": "rows", "files_count": True, "files_count_fieldname": "files"}
    step = transform(
        "Count", "GetFilesRowsCount", file={"name": tree}, rowseparator_format="LINEFEED", smartCount=smart, **names
    )
    assert run(pipeline(step)).rows("Count") == [(rows, 3)]


def test_content_and_size_are_loaded_and_empty_files_skipped(tree):
    declared = fields("text", "raw:Binary", {"name": "size", "element_type": "size"})
    step = transform(
        "Load", "LoadFileInput", file={"name": tree}, fields=declared, IsIgnoreEmptyFile=True, shortFileFieldName="name"
    )
    assert run(pipeline(step)).rows("Load") == [("1\n2", b"1\n2", 3, "b.txt"), ("é", "é".encode(), 2, "skip.txt")]


def test_an_empty_file_repeats_the_value_before_it_on_request(tmp_path):
    (tmp_path / "a").write_text("7")
    (tmp_path / "b").touch()
    fields = [{"name": "kept", "type": "Integer", "repeat": True}, {"name": "own", "type": "Integer"}]
    step = transform("Load", "LoadFileInput", file={"name": tmp_path}, fields={"field": fields})
    assert run(pipeline(step)).rows("Load") == [(7, 7), (7, None)]


def test_files_are_checked_for_existence_and_locks(tree):
    names = grid("Names", ["name"], [(tree / "b.txt",), (tree / "a",), (tree / "no",), ("",)])
    kinds = {"includefiletype": True, "filetypefieldname": "kind"}
    exists = transform("Exists", "FileExists", filenamefield="name", resultfieldname="there", **kinds)
    locked = transform("Locked", "FileLocked", filenamefield="name", resultfieldname="locked")
    answers = [row[1:] for row in run(pipeline(names, exists, locked)).rows("Locked")]
    assert answers == [(True, "file", False), (True, "folder", False), (False, None, False), (False, None, False)]


def test_loaded_files_leave_as_soon_as_they_fill_a_batch(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.connectors.files.per_name.BATCH_BYTES", 1500)
    make_tree(tmp_path, dict.fromkeys("abcde", "x" * 1000))
    load = transform("Load", "LoadFileInput", file={"name": tmp_path}, fields={"field": {"name": "text"}})
    sizes = [len(batch) for batch in run(pipeline(load)).written["Load"]]
    assert (sum(sizes), max(sizes) <= 2) == (5, True)

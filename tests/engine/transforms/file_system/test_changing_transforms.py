import pytest

from tests.engine.connectors.files.trees import make_tree, read_tree, read_zip
from tests.engine.support import START, action, grid, pipeline, run, transform, with_row_set, workflow

ENDS = {"sourcefilenamefield": "source", "targetfilenamefield": "target"}


def pairs(folder, *names):
    return grid("Names", ["source", "target", "base"], [(folder / a, folder / b, folder) for a, b in names])


@pytest.mark.parametrize(
    ("options", "after"),
    [
        ({"operation_type": "copy"}, {"a": "1", "b": "2", "new/a": "1", "taken": "0"}),
        ({"operation_type": "move", "overwritetargetfile": True}, {"new/a": "1", "taken": "2"}),
        ({"operation_type": "delete"}, {"taken": "0"}),
        ({"operation_type": "move", "simulate": True}, {"a": "1", "b": "2", "taken": "0"}),
    ],
)
def test_files_are_copied_moved_or_deleted(tmp_path, options, after):
    make_tree(tmp_path, {"a": "1", "b": "2", "taken": "0"})
    step = transform("Process", "ProcessFiles", createparentfolder=True, **ENDS, **options)
    assert len(run(pipeline(pairs(tmp_path, ("a", "new/a"), ("b", "taken")), step)).rows("Process")) == 2
    assert read_tree(tmp_path) == after


def test_a_file_copied_onto_itself_is_kept(tmp_path):
    make_tree(tmp_path, {"a": "1"})
    (tmp_path / "link").symlink_to("a")
    step = transform("Process", "ProcessFiles", overwritetargetfile=True, **ENDS)
    assert "onto itself" in run(pipeline(pairs(tmp_path, ("a", "link")), step), succeeds=False).log
    assert (tmp_path / "a").read_text() == "1"


def test_binary_content_is_written_but_not_over_a_file(tmp_path):
    rows = grid("Rows", ["name", "content:Binary"], [(tmp_path / "a", "first"), (tmp_path / "a", "second")])
    step = transform("Write", "BinaryFileOutput", filenamefield="name", binaryfield="content")
    outcome = run(pipeline(rows, step, transform("Bad", "Dummy"), errors=[("Write", "Bad")]))
    assert read_tree(tmp_path) == {"a": "first"}
    assert outcome.batch("Bad").values("content") == [b"second"]


def test_a_file_changes_its_encoding_in_place_or_not_at_all(tmp_path):
    make_tree(tmp_path, {"a": "€é".encode("cp1252")})

    def recode(source, succeeds):
        names = {"filenamefield": "source", "targetfilenamefield": "target"}
        step = transform("Recode", "ChangeFileEncoding", sourceencoding=source, targetencoding="UTF-8", **names)
        return run(pipeline(pairs(tmp_path, ("a", "a")), step), succeeds=succeeds)

    assert "is not in the encoding UTF-8" in recode("UTF-8", False).log
    recode("windows-1252", True)
    assert read_tree(tmp_path) == {"a": "€é"}


@pytest.mark.parametrize("base", ["base", ""])
def test_files_are_added_to_a_zip_file_under_their_folders(tmp_path, base):
    make_tree(tmp_path, {"a": "1", "x/b": "2"})
    keeping = {"keepsourcefolder": True, "baseFolderField": base}
    step = transform("Zip", "ZipFile", overwritezipentry=True, operation_type="delete", **keeping, **ENDS)
    run(pipeline(pairs(tmp_path, ("a", "z.zip"), ("x/b", "z.zip")), step))
    top = "" if base else f"{tmp_path}/"
    assert read_zip(tmp_path / "z.zip") == {f"{top}a": "1", f"{top}x/b": "2"}
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(("second", "append"), [("b", False), ("x/a", True)])
def test_the_only_copy_of_a_file_is_not_zipped_over(tmp_path, second, append):
    make_tree(tmp_path, {"a": "1", second: "2"})
    step = transform("Zip", "ZipFile", operation_type="delete", overwritezipentry=append, **ENDS)
    run(pipeline(pairs(tmp_path, ("a", "z.zip"), (second, "z.zip")), step), succeeds=False)
    assert (read_zip(tmp_path / "z.zip"), (tmp_path / second).read_text()) == ({"a": "1"}, "2")


def test_copies_that_append_to_one_zip_file_lose_nothing(tmp_path):
    files = {f"f{n}": str(n) * 200_000 for n in range(12)}
    make_tree(tmp_path, files)
    step = transform("Zip", "ZipFile", operation_type="delete", overwritezipentry=True, copies=2, **ENDS)
    run(pipeline(pairs(tmp_path, *((name, "z.zip") for name in files)), step))
    assert read_zip(tmp_path / "z.zip").keys() == files.keys()


def test_result_files_pass_from_one_pipeline_to_the_next(tmp_path):
    give = pipeline(
        pairs(tmp_path, ("a.log", "")), transform("Give", "FilesToResult", filename_field="source", file_type="LOG")
    )
    listed = {"field": [{"name": "type"}, {"name": "filename"}, {"name": "origin"}]}
    write = transform("Write", "TextFileOutput", file={"name": tmp_path / "out"}, fields=listed)
    make_tree(tmp_path, {"give.hpl": give, "take.hpl": pipeline(transform("Take", "FilesFromResult"), write)})
    calls = [
        action(name, "PIPELINE", filename=tmp_path / f"{name}.hpl", wait_until_finished=True)
        for name in ("give", "take")
    ]
    run(workflow(START, *calls))
    assert (tmp_path / "out").read_text() == "Log;a.log;Give\n"


def test_a_file_that_the_new_encoding_cannot_hold_is_named_and_kept(tmp_path):
    make_tree(tmp_path, {"a": "Łódź"})
    step = transform("Change", "ChangeFileEncoding", targetencoding="ISO-8859-1", filenamefield="source", **ENDS)
    reason = run(pipeline(pairs(tmp_path, ("a", "a")), step), succeeds=False).result.reason
    assert f"{tmp_path}/a: The encoding ISO-8859-1 has no 'Ł'" in reason
    assert read_tree(tmp_path) == {"a": "Łódź"}


WRITE_BYTES = transform("Write", "BinaryFileOutput", binaryfield="source", filenamefield="target")


def test_the_rows_of_files_that_were_written_before_a_failure_are_passed_on(tmp_path):
    outcome = run(pipeline(pairs(tmp_path, "ax", "ay", "ax"), WRITE_BYTES), succeeds=False)
    assert [row[1] for row in outcome.rows("Write")] == [str(tmp_path / name) for name in "xy"]


def test_file_exists_sees_the_files_that_rows_more_than_a_row_set_earlier_have_made(tmp_path):
    names = pairs(tmp_path, *(("a", f"{number}.bin") for number in [*range(40)] * 2))
    looking = transform("Look", "FileExists", filenamefield="target", resultfieldname="there")
    condition = {"condition": {"leftvalue": "there", "function": "=", "value": {"type": "Boolean", "text": "N"}}}
    missing = transform("Missing", "FilterRows", compare=condition)
    outcome = with_row_set(pipeline(names, looking, missing, WRITE_BYTES), tmp_path, 10)
    assert outcome.execution.run().success, outcome.log
    assert [row[-1] for row in outcome.rows("Look")] == [False] * 40 + [True] * 40

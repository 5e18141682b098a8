import io

import pytest

from engine.actions.control.abort import Abort
from engine.actions.control.start import Start
from engine.actions.control.success import Success
from engine.api import HopError, Pipeline, Workflow
from engine.transforms.flow.dummy import Dummy
from tests.engine.support import START, grid, pipeline, workflow

NUMBERS = grid("Numbers", ["n:Integer"], [[1], [2]])


def save(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize(
    ("cls", "name", "text"), [(Pipeline, "a.hpl", pipeline(NUMBERS)), (Workflow, "a.hwf", workflow(START))]
)
def test_what_is_loaded_is_saved_as_the_same_bytes(cls, name, text, tmp_path):
    loaded, stream = cls.load(save(tmp_path, name, text)), io.BytesIO()
    assert loaded.run().success
    for target in (tmp_path / name, (tmp_path / "new" / name).as_uri(), stream):
        loaded.save(target)
    assert {(tmp_path / name).read_bytes(), (tmp_path / "new" / name).read_bytes(), stream.getvalue()} == {
        text.encode()
    }


def test_a_change_is_saved_once_however_often_one_saves(tmp_path):
    changed = Pipeline.load(file := save(tmp_path, "a.hpl", pipeline(NUMBERS)))
    changed.add("Out", Dummy)
    changed.hop("numbers", "out")
    changed.save(file)
    changed.save(file)
    saved = Pipeline.load(file)
    assert [(hop.source, hop.target) for hop in saved.definition.hops] == [("Numbers", "Out")]
    assert len(saved.preview("Out")) == 2


def test_a_save_that_fails_says_why_and_leaves_the_file(tmp_path):
    loaded = Pipeline.load(file := save(tmp_path, "a.hpl", text := pipeline(NUMBERS)))
    with pytest.raises(HopError, match="is the name of a workflow, but this is a pipeline"):
        loaded.save(tmp_path / "a.hwf")
    with pytest.raises(HopError, match="cannot be written"):
        loaded.save(file / "b.hpl")
    loaded.definition.properties.description = "\0"
    with pytest.raises(HopError, match=r"U\+0000"):
        loaded.save(file)
    assert file.read_text() == text


@pytest.mark.parametrize(("on", "succeeds"), [("success", False), ("failure", True), ("always", False)])
def test_a_built_workflow_follows_its_hops(on, succeeds, tmp_path):
    built = Workflow("built")
    for name, action in (("Start", Start), ("Fine", Success), ("Abort", Abort)):
        built.add(name, action)
    built.hop("Start", "Fine", on="failure")
    built.hop("Fine", "Abort", on=on)
    built.save(tmp_path / "built.hwf")
    assert [each.run().success for each in (built, Workflow.load(tmp_path / "built.hwf"))] == [succeeds, succeeds]


def test_a_file_of_the_other_kind_is_refused(tmp_path):
    with pytest.raises(HopError, match="is a pipeline, not a workflow"):
        Workflow.load(save(tmp_path, "a.hpl", pipeline()))

import json
import os
import re
from html import unescape
from pathlib import Path

import pytest

from engine.definitions.parsing import parse_definition
from jobs import limits
from jobs.access.users import remove_user
from jobs.drafts.details import DraftDetails
from jobs.drafts.editing import change, redo, undo
from jobs.drafts.opening import new_draft, open_draft, put_companion, read_companion
from jobs.drafts.saving import Conflict, save, take_in
from jobs.errors import Missing, Refused, WrongState
from jobs.housekeeping.project_deletion import delete_project
from jobs.models import AuditEntry, Draft, DraftState, Project
from tests.engine.support import grid, pipeline, transform
from tests.jobs.drafts.support import BOTH, FILE, MINE, THEIRS, as_bytes, edited, never
from tests.servers.git import write_files

pytestmark = pytest.mark.usefixtures("unchecked")


@pytest.fixture
def project(db, tmp_path):
    write_files(tmp_path / "etl", {"a.hpl": FILE})
    return Project.objects.create(name="etl", folder=str(tmp_path / "etl"))


@pytest.fixture
def ann(make_user, project):
    return make_user("developer", "ann", project)


@pytest.fixture
def draft(project, ann):
    return open_draft(project, "a.hpl", ann)


@pytest.fixture
def file(project):
    return project.home / "a.hpl"


def test_undo_and_redo_go_as_far_as_the_limit_and_a_stale_version_is_refused(draft, monkeypatch):
    monkeypatch.setattr(limits, "UNDO_STEPS", 2)
    for content in (MINE, BOTH, THEIRS):
        edited(draft, content)
    seen = []
    for step in (undo, undo, undo, redo):
        step(draft, draft.version)
        seen.append(draft.content)
    assert seen == [BOTH, MINE, MINE, BOTH]
    redo(edited(draft, FILE), draft.version)
    assert (draft.content, draft.is_changed) == (FILE, False)
    with pytest.raises(WrongState, match="another tab"):
        change(draft, draft.version - 1, MINE)


def test_a_draft_follows_its_file_only_while_it_has_nothing_to_lose(draft, project, ann, file):
    file.write_bytes(THEIRS)
    edited(open_draft(project, "a.hpl", ann), BOTH)
    file.unlink()
    again = open_draft(project, "a.hpl", ann)
    assert (again.pk, again.base, again.content) == (draft.pk, THEIRS, BOTH)
    with pytest.raises(Missing):
        open_draft(project, "b.hpl", ann)


def test_saving_writes_the_file_and_its_companions_and_keeps_its_permissions(draft, project, ann, file):
    file.chmod(0o640)
    assert save(draft, draft.version, by=ann) == "There was nothing to save"
    put_companion(edited(draft), "datasets/a.csv", b"a\n")
    assert save(draft, draft.version, by=ann) == "Saved a.hpl"
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (MINE, 0o640)
    assert read_companion(draft, "datasets/a.csv") == b"a\n"
    assert sorted(os.listdir(project.home)) == ["a.hpl", "datasets"]
    assert not (Draft.objects.get().is_changed or draft.companions.exists())
    assert AuditEntry.objects.get(action="file.save").detail == "datasets/a.csv, a.hpl"


def test_a_change_made_meanwhile_is_not_overwritten_and_can_be_taken_in(draft, project, ann, file):
    put_companion(edited(draft), "a.csv", b"a\n")
    file.write_bytes(THEIRS)
    with pytest.raises(Conflict):
        save(draft, draft.version, by=ann)
    assert (os.listdir(project.home), file.read_bytes()) == (["a.hpl"], THEIRS)
    take_in(draft, draft.version, ask=never)
    undo(draft, draft.version)
    save(draft, draft.version, by=ann)
    assert file.read_bytes() == BOTH


def test_a_change_made_while_the_file_is_written_is_kept_too(draft, ann, file, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: file.write_bytes(THEIRS))
    with pytest.raises(Conflict):
        save(edited(draft), draft.version, by=ann)
    assert (os.listdir(file.parent), file.read_bytes()) == (["a.hpl"], THEIRS)


def test_a_draft_whose_file_is_gone_or_broken_can_still_be_saved(draft, project, ann, file):
    file.write_bytes(b"<<<<<<< HEAD")
    with pytest.raises(Refused, match="under another name"):
        take_in(edited(draft), draft.version, ask=never)
    put_companion(draft, "test.json", b'{"pipeline_filename": "./a.hpl"}')
    save(draft, draft.version, by=ann, path="new/b")
    assert json.loads((project.home / "test.json").read_text()) == {"pipeline_filename": "./new/b.hpl"}
    assert (file.read_bytes(), (project.home / "new/b.hpl").read_bytes()) == (b"<<<<<<< HEAD", MINE)
    with pytest.raises(Refused, match="already a file 'a.hpl'"):
        save(draft, draft.version, by=ann, path="a.hpl")

    (project.home / "new/b.hpl").unlink()
    with pytest.raises(Conflict):
        save(edited(draft, BOTH), draft.version, by=ann)
    take_in(draft, draft.version, ask=never)
    save(draft, draft.version, by=ann)
    assert (project.home / "new/b.hpl").read_bytes() == BOTH


def test_a_new_workflow_has_a_start_and_takes_no_other_files_place(project, ann):
    draft = new_draft(project, "flows/first", "workflow", ann)
    assert (draft.path, parse_definition(draft.content).start().name) == ("flows/first.hwf", "Start")
    for name, kind, cause in (
        ("flows/first.hwf", "workflow", "already have a draft"),
        ("a", "pipeline", "already a file"),
        ("b.hwf", "pipeline", "ends in .hpl"),
    ):
        with pytest.raises(Refused, match=cause):
            new_draft(project, name, kind, ann)
    write_files(project.home, {draft.path: FILE})
    with pytest.raises(Conflict):
        save(draft, draft.version, by=ann)


def test_nothing_outside_the_project_is_read_or_written(draft, project, ann, tmp_path):
    write_files(tmp_path, {"theirs/b.hpl": FILE, "etl/inner/b.hpl": FILE, "etl/.git/b.hpl": FILE})
    write_files(project.home, {"link.hpl": Path("../theirs/b.hpl"), "out": Path("../theirs")})
    os.mkfifo(project.home / "pipe.hpl")
    Project.objects.create(name="inner", folder=str(project.home / "inner"))
    outside = ("../theirs/b.hpl", f"{tmp_path}/theirs/b.hpl", "out/b.hpl", "out/c.hpl", "link.hpl", "pipe.hpl")
    for path in (*outside, "inner/b.hpl", ".git/b.hpl", "a\0.hpl", "a.hpl/b.hpl"):
        for attempt in (
            lambda path: open_draft(project, path, ann),
            lambda path: new_draft(project, path, "pipeline", ann),
            lambda path: save(edited(draft), draft.version, by=ann, path=path),
            lambda path: put_companion(draft, path, b"x"),
        ):
            with pytest.raises(Refused):
                attempt(path)
    assert os.listdir(tmp_path / "theirs") == ["b.hpl"]


def test_the_pages_show_the_change_and_a_rival_but_no_password_and_no_other_users_draft(
    project, ann, file, client, client_as
):
    file.write_bytes(FILE.replace(b"<sql>", b"<password>hunter22</password><sql>"))
    client.force_login(ann)
    assert client.get(f"/projects/{project.pk}/edit/a.hpl").status_code == 200
    draft = edited(Draft.objects.get(), file.read_bytes().replace(b"select 1", b"select &lt;b&gt;"))
    address, form = f"/drafts/{draft.pk}/", {"version": draft.version}
    shown = client.get(address + "save/").text
    assert "Changed Query" in shown and 'class="node changed"' in shown and "hunter22" not in shown
    assert "select &lt;b&gt;" in unescape(re.search(r'class="added">\+(.*)', shown)[1])
    assert "Your unsaved drafts" in client.get(f"/projects/{project.pk}/").text
    assert client_as("admin").post(address + "save/", form).status_code == 404

    file.write_bytes(THEIRS)
    assert "Changed in the project meanwhile" in client.get(f"/projects/{project.pk}/edit/a.hpl").text
    assert "Someone else has changed a.hpl" in client.post(address + "save/", form).text
    taken = client.post(address + "take-in/", form)
    form["version"] = json.loads(taken["HX-Trigger"])["editor:changed"]["version"]
    question = client.post(address + "discard/", form, headers={"HX-Request": "true"}).json()
    client.post(address + "discard/", form, headers={"Confirmed": question["answer"]})
    assert not Draft.objects.exists()


def test_drafts_go_with_their_user_and_their_project(draft, project, ann, admin_user):
    put_companion(edited(draft), "a.csv", b"a")
    others = edited(open_draft(project, "a.hpl", admin_user))
    remove_user(ann, by=admin_user)
    assert list(Draft.objects.all()) == [others]
    delete_project(project, by=admin_user)
    assert not (Draft.objects.exists() or DraftState.objects.exists())


def test_a_draft_is_checked_in_place_of_its_file(draft):
    sort = transform("Sort", "SortRows", fields={"field": [{"name": "b"}]})
    details = DraftDetails(edited(draft, as_bytes(pipeline(grid("In", ["a"], [["1"]]), sort))))
    assert [field["name"] for field in details.steps[1]["inputs"][0]["fields"]] == ["a"]
    assert "'b'" in details.steps[1]["problems"][0] and not details.problems

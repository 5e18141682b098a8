"""Previews, runs and unit tests of a draft. The job's process is played by the test's own."""

import json

import pytest

from jobs.drafts.opening import open_draft
from jobs.errors import Forbidden
from jobs.models import Alert, Handback, Job, Preferences, Role, Status, Tally, Trigger
from jobs.pages.editor import data
from jobs.process.handback import Collector
from jobs.process.setup import make_context, make_execution
from jobs.projects.specifying import specify
from jobs.queue.launching import relaunch
from jobs.queue.transitions import finish
from tests.engine.support import OUT, START, action, grid, numbers, pipeline, save_metadata, transform, workflow
from tests.hopapi.real_hop import hop_run, needs_hop
from tests.jobs.access.fixtures import make_user  # noqa: F401

WRITE = transform("Write", "TextFileOutput", file={"name": "${Internal.Entry.Current.Folder}/out"})
AWKWARD = grid(
    "Rows",
    ["id:Integer", "price:Number:0.0", "day:Date:yyyy-MM-dd", "note"],
    [[1, "1.25", "2027-01-31", 'a "b", c'], [2, "-0.5", None, " ünï\nnext "], [None, None, "1999-12-31", None]],
)


class Editor:
    def __init__(self, client, draft, scratch):
        self.client, self.draft, self._scratch = client, draft, scratch

    def post(self, address, status=200, headers=None, **values):
        self.draft.refresh_from_db()
        values = {"version": self.draft.version, **values}
        headers = {"HX-Request": "true", **(headers or {})}
        response = self.client.post(f"/drafts/{self.draft.pk}/{address}/", values, headers=headers)
        assert response.status_code == status, response.content
        return response

    def get(self, address, **query):
        return self.client.get(f"/drafts/{self.draft.pk}/{address}/", query, headers={"HX-Request": "true"})

    def run(self, address, **values):
        self.post(address, **values)
        return self.work(Job.objects.first())

    def work(self, job):
        specification = specify(job).with_scratch(self._scratch)
        context = make_context(specification)
        context.secrets.add(["hunter22"])
        execution = make_execution(specification, context)
        collector, result = Collector(specification, execution), execution.run()
        job.rows = Handback.objects.create(job=job, **collector.news()).preview
        Job.objects.filter(pk=job.pk).update(status=Status.RUNNING)
        finish(job, Status.COMPLETED if result.success else Status.FAILED, result.reason)
        return job

    def make_data_set(self, step, name):
        self.post("data-sets", 204, name=name, job=self.run("preview", step=step).pk)

    def attach(self, role, step, data_set):
        columns = [
            name for name, *_ in self.get("tests/set", role=role, step=step, data_set=data_set).context["columns"]
        ]
        self.post("tests/set", role=role, step=step, data_set=data_set, column=columns, field=columns)

    def files(self):
        return {each.path: bytes(each.content) for each in self.draft.companions.all()}


@pytest.fixture
def edit(project, admin_user, admin_client, tmp_path, monkeypatch):
    monkeypatch.setattr(data, "_AWAITED_SECONDS", 0)

    def open_with(*transforms, **options):
        (project.home / "sales").mkdir()
        (project.home / "sales/load.hpl").write_text(pipeline(OUT))
        draft = open_draft(project, "sales/load.hpl", admin_user)
        draft.content = pipeline(*transforms, **options).encode()
        draft.save()
        return Editor(admin_client, draft, tmp_path)

    return open_with


def test_a_preview_writes_nothing_also_when_relaunched_and_a_run_writes_beside_the_file(edit, project, admin_user):
    editor, written = edit(*numbers(3), WRITE), project.home / "sales/out"
    job = editor.run("preview", step="Write")
    assert (job.rows["rows"], job.rows["has_enough"]) == ([["1"], ["2"], ["3"]], False)
    assert "was left out, as it writes to a file" in editor.get("job").text
    assert editor.work(relaunch(job, trigger=Trigger.API, by=admin_user)).rows["kept"] == 3
    assert not written.exists()
    assert editor.run("run", log_level="Basic").status == Status.COMPLETED
    assert written.exists()


def test_a_preview_stops_at_its_limit_or_where_the_condition_holds(edit):
    editor = edit(*numbers(10**9))
    first = editor.run("preview", step="Numbers", rows=2).rows
    assert (first["rows"], first["has_enough"]) == ([["1"], ["2"]], True)
    last = editor.run("preview", step="Numbers", rows=2, field="n", function=">", value="70000").rows
    assert (last["rows"], last["first"]) == ([["70000"], ["70001"]], 70000)
    for wrong in ({"field": "m", "value": "1"}, {"field": "n", "value": "many"}):
        assert "The condition cannot be tested" in editor.run("preview", step="Numbers", **wrong).reason
    assert Handback.objects.exclude(preview=None).count() == 1


def test_a_preview_takes_the_parameters_of_the_last_run_and_masks_secrets(edit):
    read = transform("Read", "GetVariable", fields={"field": {"name": "word", "variable": "${WORD}", "type": "String"}})
    editor = edit(read, OUT, parameters={"WORD": "default"})
    editor.run("run", log_level="Basic", **{"parameters-name": "WORD", "parameters-value": "is hunter22"})
    job = editor.run("preview", step="Read")
    assert job.rows["rows"][0][0].startswith("is ") and "hunter22" not in json.dumps(job.rows)
    assert "secrets" in editor.post("data-sets", 409, name="words", job=job.pk).json()["detail"]


def test_a_preview_gives_way_to_the_next_job_and_a_run_does_not(edit):
    editor = edit(*numbers(3))
    for _ in range(2):
        editor.post("preview", step="Numbers", headers={"Idempotency-Key": "one"})
    editor.post("run", log_level="Basic")
    assert "still running" in editor.post("preview", 409, step="Numbers").json()["detail"]
    assert [(job.draft, job.status) for job in Job.objects.all()] == [("run", "queued"), ("preview", "cancelled")]


def test_a_draft_that_fails_disturbs_nobody(edit, project, make_user):  # noqa: F811
    Preferences.objects.filter(pk=Preferences.load().pk).update(alert_webhook="http://127.0.0.1/hook")
    editor = edit(*numbers(1), transform("Stop", "Abort", abort_option="ABORT_WITH_ERROR"))
    job = editor.run("run", log_level="Basic")
    assert job.status == Status.FAILED
    assert not Alert.objects.exists() and not Tally.objects.exists()
    listed = [[each for each, *_ in editor.client.get(address).context["jobs"]] for address in ("/", "/?drafts=on")]
    assert listed == [[], [job]]
    with pytest.raises(Forbidden, match="not in service"):
        relaunch(job, trigger=Trigger.API, by=make_user(Role.OPERATOR, "operator", project))


def with_a_test(edit):
    """Its source fails and two later transforms would, unless the test replaces them."""
    editor = edit(AWKWARD, OUT)
    editor.make_data_set("Rows", "orders")
    broken = [transform(name, "Abort", abort_option="ABORT_WITH_ERROR") for name in ("Check", "Other")]
    hops = [("Rows", "Check"), ("Check", "Out"), ("Check", "Other")]
    editor.draft.content = pipeline(grid("Rows", ["x"], [["no"]]), *broken, OUT, hops=hops).encode()
    editor.draft.save()
    editor.attach("input", "Rows", "orders")
    editor.attach("golden", "Out", "orders")
    editor.post("tests/set", role="bypass", step="Check")
    editor.post("tests/set", role="remove", step="Other")
    return editor


def test_a_unit_test_runs_on_files_that_are_not_saved(edit, project):
    editor = with_a_test(edit)
    assert set(editor.files()) == {
        "datasets/orders.csv",
        "metadata/dataset/orders.json",
        "metadata/unit-test/load UNIT.json",
    }
    assert b"1.25" in editor.files()["datasets/orders.csv"] and not (project.home / "metadata").exists()
    assert editor.run("tests/run", test="load UNIT").status == Status.COMPLETED
    editor.post("tests/set", role="golden", step="Out", data_set="orders", column="id", field="price")
    assert "price is [1.25] but should be [1]" in editor.run("tests/run", test="load UNIT").reason
    editor.post("tests/clear", role="bypass", step="Check")
    assert "Check" in editor.run("tests/run", test="load UNIT").reason
    editor.draft.content = editor.draft.content.replace(b">Out<", b">End<")
    editor.draft.save()
    assert "'Out', which is gone" in editor.post("tests/run", 400, test="load UNIT").json()["detail"]


def test_a_test_follows_a_rename_and_its_undo(edit):
    editor, file = edit(*numbers(1)), "metadata/unit-test/load UNIT.json"
    editor.post("tests/set", role="bypass", step="Numbers")
    editor.post("edit", edit=json.dumps({"do": "rename", "step": "Numbers", "name": "Count"}))
    assert b'"transformName": "Count"' in editor.files()[file]
    editor.post("undo")
    assert b'"transformName": "Numbers"' in editor.files()[file]


def test_a_saved_test_keeps_what_the_editor_does_not_know_and_is_unchanged_when_a_change_is_taken_back(edit, project):
    editor, file = edit(*numbers(1)), "metadata/unit-test/old.json"
    save_metadata(project.home, "unit-test", "old", pipeline_filename="./sales/load.hpl", trans_test_tweaks=[], more=1)
    editor.post("tests/set", role="bypass", step="Numbers")
    assert json.loads(editor.files()[file])["more"] == 1
    editor.post("tests/clear", role="bypass", step="Numbers")
    assert not editor.files()


def test_a_data_set_replaces_nothing_unasked_and_stays_in_the_project(edit, project):
    editor = edit(*numbers(2))
    editor.make_data_set("Numbers", "two")
    job = Job.objects.first().pk
    answer = editor.post("data-sets", 409, name="TWO", job=job).json()["answer"]
    editor.post("data-sets", 204, name="TWO", job=job, is_empty="on", headers={"Confirmed": answer})
    assert editor.files()["datasets/two.csv"] == b"n\r\n"
    (project.home / "datasets").mkdir()
    (project.home / "datasets/other.csv").write_text("precious")
    for name in ("other", "../up", ".git"):
        editor.post("data-sets", 400, name=name, job=job)
    editor.post("data-sets", 409, name="stale", job=job, version=0)
    assert len(editor.files()) == 2


@needs_hop
@pytest.mark.parametrize("is_right", [True, False])
def test_hop_runs_the_test(edit, project, is_right):
    editor = with_a_test(edit)
    if not is_right:
        editor.post("tests/set", role="golden", step="Out", data_set="orders", column="id", field="price")
    runs = action("Test", "RunPipelineTests", test_names={"test_name": {"name": "load UNIT"}})
    files = editor.files() | {"sales/load.hpl": editor.draft.content, "test.hwf": workflow(START, runs).encode()}
    for path, content in files.items():
        (project.home / path).parent.mkdir(parents=True, exist_ok=True)
        (project.home / path).write_bytes(content)
    for kind in ("pipeline", "workflow"):
        save_metadata(project.home, f"{kind}-run-configuration", "local", engineRunConfiguration={"Local": {}})
    with hop_run(project.home, "test.hwf", "local") as hop:
        output = hop.communicate()[0]
    assert (hop.returncode == 0) is is_right, output
    assert is_right or "orders" in output

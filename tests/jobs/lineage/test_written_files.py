import os

import pytest

from jobs import limits
from jobs.models import AuditEntry
from tests.engine.support import START, action, grid, pipeline, save, transform, workflow
from tests.jobs.access.fixtures import make_user  # noqa: F401
from tests.jobs.lineage.support import read, write
from tests.servers.fixtures import s3  # noqa: F401

SOURCE = read("in.csv", "id", "Größe")


@pytest.fixture
def wrote(run, home, api):
    """Runs a step, and gives the address of the job's files."""

    def wrote(step, source=SOURCE):
        save(home, "write.hpl", pipeline(source, step))
        return f"/api/jobs/{run('write.hpl').pk}/files/"

    return wrote


def states(api, files):
    return {file["name"]: file["state"] for file in api.get(files).json()["results"]}


def test_a_file_is_shown_as_text_and_downloaded_as_bytes_with_a_record(wrote, home, api, admin_client):
    files = wrote(write("out/a"), grid("In", ["<i>x</i>"], [["<script>1</script>"]]))
    assert api.get(f"{files}0/").json()["rows"] == [["<i>x</i>"], ["<script>1</script>"]]
    assert "<td>&lt;script&gt;1" in admin_client.get(f"{files}0/".removeprefix("/api")).text
    answer = api.get(f"{files}0/download/", headers={"Accept": "text/html"})
    assert answer.getvalue() == (home / "out/a.csv").read_bytes()
    assert answer["Content-Type"] == "application/octet-stream" and answer["X-Content-Type-Options"] == "nosniff"
    assert answer["Content-Disposition"] == 'attachment; filename="a.csv"'
    assert AuditEntry.objects.get(action="job.download").detail == "out/a.csv"


def test_only_operators_are_offered_files(wrote, admin_client, client, make_user):  # noqa: F811
    page = wrote(write("a")).removeprefix("/api").removesuffix("files/")
    client.force_login(make_user("viewer", "vera"))
    assert "/download/" in admin_client.get(page).text and "/download/" not in client.get(page).text


def test_what_has_changed_or_gone_is_named_and_not_served(wrote, home, api, tmp_path):
    first, second = wrote(write("out/a")), wrote(write("out/a"))
    assert (states(api, first), states(api, second)) == ({"out/a.csv": "changed"}, {"out/a.csv": "available"})
    assert api.get(f"{first}0/download/").status_code == api.get(f"{first}0/").status_code == 409
    # The very same file, behind a link.
    (home / "out").rename(tmp_path / "moved")
    assert states(api, second) == {"out/a.csv": "gone"}
    (home / "out").symlink_to(tmp_path / "moved")
    assert states(api, second) == {"out/a.csv": "changed"}
    assert not AuditEntry.objects.filter(action="job.download").exists()


def test_a_download_breaks_off_if_the_file_changes_meanwhile(wrote, home, api):
    answer = api.get(f"{wrote(write('a'))}0/download/")
    (home / "a.csv").write_text("another's")
    with pytest.raises(OSError, match="changed while"):
        answer.getvalue()


def test_neither_a_link_nor_a_file_of_the_service_is_served(wrote, home, api, tmp_path, settings):
    (tmp_path / "private.csv").write_text("another's\n")
    (home / "link.csv").symlink_to(tmp_path / "private.csv")
    settings.DATA_DIR = home / ".hopcontrol"
    settings.DATA_DIR.mkdir()
    (home / "door").symlink_to(settings.DATA_DIR)
    for name, state in {"link": "link", ".hopcontrol/key": "withheld", "door/key": "withheld"}.items():
        files = wrote(write(name, append=True))
        assert (states(api, files), api.get(f"{files}0/download/").status_code) == ({f"{name}.csv": state}, 409)


def test_a_file_that_is_not_here_is_on_its_workers_machine(wrote, api, tmp_path, monkeypatch):
    files = wrote(write("a") | {"file": {"name": f"{tmp_path}/a", "extention": "csv"}})
    monkeypatch.setattr("socket.gethostname", lambda: "web")
    assert states(api, files) == {f"{tmp_path}/a.csv": "available"}
    (tmp_path / "a.csv").unlink()
    assert api.get(files).json()["results"][0]["note"] == f"It lies on another machine, {os.uname().nodename}"


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.csv", '\ufeffa;b\r\n"1;\r\n2";é\r\n', {"rows": [["a", "b"], ["1;\r\n2", "é"]], "is_partial": False}),
        ("a.csv", "a,b\n" + "1,234567\n" * 9, {"rows": [["a", "b"], *[["1", "234567"]] * 2], "is_partial": True}),
        ("a.txt", "x" + "é" * 20, {"text": "x" + "é" * 14, "is_partial": True}),
        ("a.json", '{"a":[0.10]}', {"text": '{\n  "a": [\n    0.10\n  ]\n}', "is_partial": False}),
        ("a.gz", "\0", {"note": "It is not UTF-8 text, so there is no preview"}),
    ],
)
def test_a_preview_is_of_the_start_of_what_an_action_copied(run, home, api, monkeypatch, name, content, shown):
    monkeypatch.setattr(limits, "PREVIEW_TEXT_BYTES", 30)
    (home / "source").write_bytes(content.encode())
    moved = {"source_filefolder": "${PROJECT_HOME}/source", "destination_filefolder": f"${{PROJECT_HOME}}/{name}"}
    move = action("Move", "MOVE_FILES", destination_is_a_file=True, fields={"field": moved})
    save(home, "move.hwf", workflow(START, move))
    assert api.get(f"/api/jobs/{run('move.hwf').pk}/files/0/").json().items() >= shown.items()


def test_workbooks_and_parquet_files_are_shown_as_tables(wrote, api):
    name = "${PROJECT_HOME}/a"
    excel = transform("Out", "TypeExitExcelWriterTransform", header=True, file={"name": name, "extention": "xlsx"})
    parquet = transform("Out", "ParquetFileOutput", filename_base=name, filename_ext="parquet")
    for step in (excel, parquet):
        assert api.get(f"{wrote(step)}0/").json()["rows"] == [["id", "Größe"], ["1", "5"], ["2", "6"], ["3", "7"]]


def test_a_file_on_a_server_is_named_and_not_served(wrote, api, s3):  # noqa: F811
    files = wrote(write("a") | {"file": {"name": f"{s3}/a", "extention": "csv"}})
    assert (states(api, files), api.get(f"{files}0/").status_code) == ({f"{s3}/a.csv": "on_a_server"}, 409)

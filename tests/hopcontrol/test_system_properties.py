"""Java's system properties, such as the locale, for a project whose files stay as they are."""

import pytest

from hopcontrol.command import main
from tests.engine.support import START, action, grid, pipeline, transform, workflow

GERMAN = {"user.language": "de", "user.country": "DE"}
DOUBLING = pipeline(
    grid("In", ["amount:Number:#.00", "at:Date:yyyy-MM-dd HH:mm"], [["1499,50", "2026-01-01 09:00"]]),
    transform(
        "Twice",
        "Calculator",
        calculation={"field_name": "twice", "calc_type": "ADD", "field_a": "amount", "field_b": "amount"},
    ),
    transform("Zone", "SelectValues", fields={"meta": {"name": "at", "type": "Date", "conversion_mask": "HH:mm Z"}}),
    transform("Say", "WriteToLog", displayHeader=True, logmessage="on ${DB_HOST}"),
)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "etl").mkdir()
    (tmp_path / "etl/a.hpl").write_text(DOUBLING)
    return tmp_path / "etl"


def test_run_takes_them_from_hop_options(home, monkeypatch, capfd):
    monkeypatch.setenv("HOP_OPTIONS", "-Xmx2g -Duser.timezone=Asia/Tokyo -Duser.language=de -DDB_HOST=prod")
    assert main(["run", "-f", str(home / "a.hpl")]) == 0
    log = capfd.readouterr().out
    assert "on prod" in log and "twice = 2999" in log and "at = 09:00 +0900" in log


def test_a_job_takes_them_from_hop_options_and_over_those_from_its_projects_variables(home, start_service):
    script = action("Show", "SHELL", insertScript=True, script='echo "${DB_PASSWORD};$HOP_API_KEY" > out')
    fetch = action("Ask", "HTTP", url="file:///nothing", username="a", password="${DB_PASSWORD}")
    (home / "b.hwf").write_text(workflow(START, script))
    (home / "c.hwf").write_text(workflow(START, fetch))
    options = "-Duser.timezone=Asia/Tokyo -Duser.language=en -DDB_HOST=prod -DDB_PASSWORD=sesame"
    service = start_service("--project", home, HOP_OPTIONS=options, HOP_API_KEY="letmein")
    assert "The worker has the secret DB_PASSWORD" in service.run("c.hwf")["reason"]
    assert "Warning: The worker has the secret" in service.log(service.run("b.hwf")["id"])
    assert (home / "out").read_text() == ";\n"
    service.api("PATCH", "projects/1/confinement/", worker_secrets=["DB_*", "HOP_API_KEY"])
    service.run("b.hwf")
    assert (home / "out").read_text() == "sesame;letmein\n"

    assert "1499,50" in service.run("a.hpl")["reason"]
    service.api("PATCH", "projects/1/settings/", variables=GERMAN)
    log = service.log(service.run("a.hpl")["id"])
    assert "on prod" in log and "twice = 2999" in log and "at = 09:00 +0900" in log

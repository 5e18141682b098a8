import csv
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from django.utils import timezone

from hopcontrol.command import main
from jobs.models import Job, Schedule, Trigger
from jobs.projects.catalog import serve_folder
from jobs.projects.configuring import configure_folder
from jobs.schedules.editing import run_now
from tests.engine.support import run
from tests.jobs.projects.support import run_here
from tests.jobs.support import someone


@pytest.fixture
def project(tmp_path):
    examples = Path(__file__).parent.parent / "examples"
    return shutil.copytree(examples, tmp_path / "examples", ignore=shutil.ignore_patterns("output"))


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_workflow_reports_revenue_and_sets_bad_orders_aside(project):
    outcome = run(project / "workflows/daily-orders.hwf", home=project)

    countries = {customer["customer_id"]: customer["country"] for customer in read(project / "data/customers.csv")}
    expected = Counter()
    for order in read(project / "data/orders.csv"):
        if order["status"] != "cancelled" and order["quantity"].isdigit():
            key = countries[order["customer_id"]], order["product"].strip().lower()
            expected[key] += Decimal(order["price"]) * int(order["quantity"])
    report = read(project / "output/revenue.csv")
    assert [((row["country"], row["product"]), Decimal(row["revenue"])) for row in report] == sorted(expected.items())
    assert [row["order_id"] for row in read(project / "output/rejected-orders.csv")] == ["5042"]
    assert outcome.visited == ["Start", "Run orders", "Report success", "Done"]


def test_without_its_pipeline_the_workflow_reports_failure_and_fails(project):
    (project / "pipelines/orders.hpl").unlink()
    outcome = run(project / "workflows/daily-orders.hwf", home=project, succeeds=False)
    assert "The orders could not be processed" in outcome.log
    assert "orders.hpl does not exist" in outcome.result.reason


def test_the_packing_line_labels_each_parcel(project):
    run(project / "pipelines/packing-line.hpl", home=project, parameters={"PARCELS": "2"})
    assert (project / "output/labels.csv").read_text() == "parcel,depot\n000001,Rotterdam\n000002,Rotterdam\n"


def test_the_week_bills_the_day_before_and_each_of_its_schedules_can_be_run_at_once(project, db):
    assert configure_folder(serve_folder(project), timezone.now()) == ""
    assert not Job.objects.exists()
    for name in ("Daily sales", "Price lists", "Nightly billing", "Daily sales"):
        schedule = Schedule.objects.get(name=name)
        run_here(run_now(schedule, trigger=Trigger.API, by=someone(), due_at="2026-11-03T02:30:00+01:00"))
    assert (project / "output/sales/2026-11-02.csv").read_text() == "country,sales\nFrance,261.50\nGermany,279.00\n"
    assert read(project / "output/prices.csv")[2] == {"product": "filter roast", "price": "21.50"}


def test_every_example_passes_the_check(project):
    assert main(["check", str(project)]) == 0

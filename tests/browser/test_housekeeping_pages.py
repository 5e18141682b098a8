"""Scheduled tasks, and the REST API's reference."""

import json
import shutil

from playwright.sync_api import expect

from tests.jobs.service import ROOT, eventually


def test_run_now_counts_and_the_page_follows(page, service):
    def cleaning():
        return next((task for task in service.api("GET", "tasks/")["results"] if "old commits" in task["name"]), None)

    before = eventually(cleaning)
    page.goto("/tasks/")
    row = page.locator(f"#task-{before['id']}")
    row.get_by_role("button", name="Run now").click()
    expect(row.locator(".number")).to_have_text(str(before["total_run_count"] + 1))
    expect(row.locator("time")).to_be_visible()
    assert cleaning()["last_run_at"] > (before["last_run_at"] or "")


def try_out(page, operation, **parameters):
    """The status and the answer, with the body as the reference offers it."""
    block = page.locator(f"#operations-jobs-{operation}")
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Try it out").click()
    for name, value in parameters.items():
        block.get_by_placeholder(name, exact=True).fill(str(value))
    with page.expect_response(lambda response: response.request.method == "POST") as reply:
        block.get_by_role("button", name="Execute").click()
    return reply.value.status, json.loads(reply.value.text())


def test_the_references_examples_launch_and_sniff_the_example_project(browse, start_service, tmp_path):
    service = start_service("--project", shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    page = browse(service)
    page.goto("/api/docs/")
    status, job = try_out(page, "jobs_create")
    assert (status, job["retries"], service.ended(job["id"])["status"]) == (201, 0, "completed")
    status, rows = try_out(page, "jobs_sniff_create", id=service.started("pipelines/packing-line.hpl"))
    assert status == 200 and rows["rows"]
    service.clear_queue()

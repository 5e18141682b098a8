"""Hop's tutorials "Create a pipeline" and "Your first workflow", as docs/guides/draw-a-pipeline.md has them."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import between, centre, click, drag, expect_drawn, press, step
from tests.hopapi.real_hop import hop_run, needs_hop, point_at

ORDERS = ["product;id", "tea;1", "tea;2", "tea;3"]


def type_into(page, label, text):
    page.locator("#side").get_by_label(label, exact=True).click()
    press(page, "Control+a")
    page.keyboard.insert_text(text)


def close_the_form(page):
    page.locator("#side").get_by_role("button", name="Close").click()
    expect(page.locator("#side")).to_be_hidden()


def start_a_file(page, kind):
    click(page, "Projects", "link")
    click(page, "orders", "link")
    click(page, f"New {kind}", "link")
    expect(page.get_by_label("File name")).to_be_focused()
    page.keyboard.type(f"first-{kind}\n")
    expect(page.get_by_text("Click anywhere to add")).to_be_visible()


def save(page):
    press(page, "Control+s")
    expect(page.get_by_role("dialog").get_by_role("button", name="Save")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_text("Not saved")).to_be_hidden()


def run(page, status):
    press(page, "F8")
    expect(page.get_by_role("button", name="Launch")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#draft-job > header [role=status]")).to_have_text(status)


def create_a_pipeline(page):
    start_a_file(page, "pipeline")
    for x, words, name in [(200, "generate", "Generate rows"), (400, "sequence", "Add sequence")]:
        page.mouse.click(x, 300)
        page.keyboard.type(words)
        click(page, name, "option")
        expect(step(page, name)).to_be_visible()
    drag(page, centre(page, "Generate rows"), centre(page, "Add sequence"), "Shift")
    x, y = centre(page, "Add sequence")
    page.mouse.move(x, y)
    drag(page, (x + 31, y), (x + 200, y))
    page.keyboard.type("text file output\n")
    expect_drawn(page, "hops", ["Generate rows to Add sequence: main", "Add sequence to Text file output: main"])

    page.mouse.click(*centre(page, "Generate rows"))
    click(page, "Edit")
    type_into(page, "Limit", "3")
    click(page, "Add row")
    type_into(page, "Name, row 1", "product")
    type_into(page, "Value, row 1", "tea")
    close_the_form(page)
    page.mouse.dblclick(*centre(page, "Add sequence"))
    type_into(page, "Name of value", "id")
    close_the_form(page)
    page.mouse.dblclick(*centre(page, "Text file output"))
    type_into(page, "Filename", "${PROJECT_HOME}/orders")
    click(page, "Get fields")
    expect(page.get_by_label("Name, row 2", exact=True)).to_have_value("id")
    close_the_form(page)

    page.mouse.click(*centre(page, "Add sequence"), button="right")
    click(page, "Preview output")
    expect(page.get_by_role("table", name="Rows").locator("tbody tr")).to_have_text(["1tea1", "2tea2", "3tea3"])

    page.mouse.dblclick(300, 480)
    type_into(page, "Description", "Makes three orders")
    save(page)


def tab_to(page, field):
    for _ in range(10):
        press(page, "Tab")
        if field.and_(page.locator(":focus")).count():
            return
    pytest.fail(f"Tab does not reach {field}")


def fill_in_by_keys(page, name, texts):
    """Opens the selected action, and goes from field to field with Tab."""
    press(page, "Enter")
    expect(page.locator("#side").get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.insert_text(name)
    for label, text in texts.items():
        tab_to(page, page.locator("#side").get_by_label(label, exact=True))
        page.keyboard.type(text)
    press(page, "Escape")
    expect(page.get_by_role("application")).to_be_focused()
    expect(step(page, name)).to_be_visible()


def follow_with(page, words):
    """Draws a hop from the selected action to a new one."""
    page.keyboard.type(f"ha{words}")
    expect(page.get_by_role("option", selected=True)).to_be_visible()
    press(page, "Enter")


def create_a_workflow(page):
    start_a_file(page, "workflow")
    press(page, "ArrowRight")
    follow_with(page, "pipeline")
    fill_in_by_keys(page, "run first pipeline", {"Pipeline": "${PROJECT_HOME}/first-pipeline.hpl"})
    follow_with(page, "write to log")
    fill_in_by_keys(page, "report success", {"Log level": "Basic", "Log message": "Orders file written."})
    press(page, "ArrowLeft ArrowLeft")
    follow_with(page, "write to log")
    fill_in_by_keys(page, "report failure", {"Log level": "Error", "Log message": "No orders today."})
    page.mouse.click(*between(page, "run first pipeline", "report failure"), button="right")
    click(page, "Failure hop")
    hops = [
        "Start to run first pipeline: always",
        "run first pipeline to report success: success",
        "run first pipeline to report failure: failure",
    ]
    expect_drawn(page, "hops", hops)
    save(page)

    run(page, "Completed")
    visits = page.get_by_role("table", name="Metrics").locator("tbody td:first-child")
    expect(visits).to_contain_text(["Start", "run first pipeline", "report success"])
    expect(page.locator("#draft-log")).to_contain_text("report success - Orders file written.")
    expect(step(page, "report failure")).to_contain_class("skipped")


def prove_the_failure_path(page):
    page.mouse.dblclick(*centre(page, "run first pipeline"))
    type_into(page, "Pipeline", "${PROJECT_HOME}/nope.hpl")
    run(page, "Failed")
    expect(page.locator("#draft-log")).to_contain_text("No orders today.")
    expect(step(page, "report success")).to_contain_class("skipped")
    click(page, "Undo")
    expect(page.get_by_text("Not saved")).to_be_hidden()


@pytest.fixture
def followed(browse, start_service, tmp_path):
    """The page at the end of both tutorials, and the project's folder, which was empty."""
    home = tmp_path / "orders"
    home.mkdir()
    page = browse(start_service("--project", home))
    create_a_pipeline(page)
    assert not (home / "orders.txt").exists()
    create_a_workflow(page)
    prove_the_failure_path(page)
    (home / "orders.txt").unlink()
    return page, home


def test_a_newcomer_gets_from_an_empty_project_to_a_scheduled_workflow(followed):
    page, home = followed
    click(page, "Hop Jobs", "link")
    click(page, "New schedule", "link")
    page.locator("#id_name").click()
    page.keyboard.type("Daily orders")
    tab_to(page, page.get_by_label("File", exact=True))
    page.keyboard.type("first-w")
    expect(page.get_by_label("Run configuration")).to_have_value("local")
    click(page, "Save schedule")
    click(page, "Run Daily orders now")
    expect(page.locator("#schedules")).to_contain_text("Completed")
    assert (home / "orders.txt").read_text().splitlines() == ORDERS
    assert "<description>Makes three orders</description>" in (home / "first-pipeline.hpl").read_text()


@needs_hop
def test_what_the_tutorials_made_runs_in_hop(followed):
    _, home = followed
    point_at(home, 0, "", "")

    def in_hop():
        with hop_run(home, "first-workflow.hwf", "local") as process:
            return process.stdout.read(), process.wait()

    log, code = in_hop()
    assert code == 0 and "Orders file written." in log and "No orders today." not in log, log
    assert (home / "orders.txt").read_text().splitlines() == ORDERS
    (home / "first-pipeline.hpl").unlink()
    log, _ = in_hop()
    assert "No orders today." in log and "Orders file written." not in log, log

"""A job's page says what is so: its status, its reason and its buttons, and a graph that can be read."""

from playwright.sync_api import expect

from tests.engine.support import OUT, START, action, grid, pipeline, save, say, transform, workflow
from tests.jobs.service import eventually

SLOW = transform("Slow", "Delay", timeout=600, scaletime="seconds")
ROWS = grid("Rows", ["n"], [["1"], ["one"], ["3"]])


def node(page, name):
    return page.locator(f'.node[data-name="{name}"]')


def shown_in_the_log(page):
    page.locator("#reason").get_by_role("button", name="Show in the log").click()
    return page.locator("#log-lines .current")


def test_a_paused_workflow_lets_its_script_end_and_starts_nothing_more(page, service, tmp_path):
    script = f"echo begun; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    steps = action("Script", "SHELL", insertScript=True, script=script), say("Went on")
    save(service.home, "pauses.hwf", workflow(START, *steps))
    number = service.launch("pauses.hwf")
    eventually(lambda: "begun" in service.log(number))
    page.goto(f"/jobs/{number}/")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#job-heading .status")).to_have_text("Pausing")
    expect(node(page, "Script")).to_have_class("node running")
    eventually(lambda: "Told to pause" in service.log(number))
    (tmp_path / "go").touch()
    expect(page.locator("#job-heading .status")).to_have_text("Paused")
    expect(node(page, "Went on")).to_have_class("node waiting")
    assert service.job(number)["held"] and service.snapshot(number)["status"] == "Paused"
    service.api("POST", f"jobs/{number}/resume/")
    assert service.ended(number)["status"] == "completed" and "said - Went on" in service.log(number)


def test_the_failures_box_leads_to_its_cause_and_to_its_retry(page, service):
    convert = transform("Convert", "SelectValues", fields={"meta": [{"name": "n", "type": "Integer"}]})
    guard = transform("Guard", "Abort", abort_option="ABORT_WITH_ERROR", message="The cause")
    links = [("Rows", "Convert"), ("Convert", "Out"), ("Convert", "Guard")]
    cause = pipeline(ROWS, convert, OUT, guard, hops=links, errors=[("Convert", "Out")])
    other = pipeline(ROWS, guard | {"message": "Another"})
    files = {"Early": ("other.hpl", other), "Load": ("cause.hpl", cause), "Tidy": ("other.hpl", other)}
    calls = [action(name, "PIPELINE", filename=save(service.home, *file)) for name, file in files.items()]
    hops = [("Start", "Early", "always"), ("Early", "Load", "always"), ("Load", "Tidy", "failure")]
    save(
        service.home,
        "boxed.hwf",
        workflow(START, *calls, action("End", "ABORT"), hops=[*hops, ("Tidy", "End", "always")]),
    )
    job = service.run("boxed.hwf", retries=1, retry_delay_seconds=3600)
    assert job["reason"].startswith("Transform 'Guard': The cause (in action 'Load'). Transform 'Guard': Another")
    assert job["first_error_line"] < job["failure_line"] and (job["failure_execution"], job["failure_step"]) == (
        2,
        "Guard",
    )

    page.goto(f"/jobs/{job['id']}/")
    page.get_by_role("link", name="Open cause").click()
    expect(node(page, "Guard")).to_have_class("node failed")
    expect(shown_in_the_log(page)).to_contain_text("Guard.0 - ERROR: The cause")
    expect(page.locator("#retry")).to_have_text(f"Job {job['retry']}, its retry, is queued. It is due in 1 hour.")
    expect(page.locator("#retry a")).to_have_attribute("href", f"/jobs/{job['retry']}/")
    expect(page.locator("#relaunch")).to_have_count(0)
    service.api("POST", f"jobs/{job['retry']}/cancel/")
    expect(page.locator("#relaunch")).to_be_visible()


def test_a_sniff_says_when_no_more_rows_will_pass(page, service):
    save(service.home, "drained.hpl", pipeline(ROWS, SLOW, OUT))
    number = service.started("drained.hpl")
    page.goto(f"/jobs/{number}/?step=Rows")
    expect(page.locator("#step")).to_contain_text("It has finished, so no more rows will pass")
    page.locator("#transforms").get_by_role("link", name="Slow").click()
    page.get_by_label("Which rows").select_option("on")
    page.get_by_role("button", name="Sniff rows").click()
    expect(page.locator("#step output")).to_have_text("It has read all of its rows, so no more will pass.")
    expect(page.get_by_role("button", name="Sniff rows")).to_have_attribute("aria-pressed", "false")


def test_a_large_graph_keeps_its_size_and_shows_the_failed_step(page, service):
    names = [f"Load the orders of the region with the number {number}" for number in range(38)]
    steps = [START, *(action(name, "DUMMY") for name in names), action("Give up", "ABORT")]
    placed = [step | {"xloc": 96 * place, "yloc": 32 * place} for place, step in enumerate(steps)]
    save(service.home, f"{'long-' * 30}.hwf", workflow(*placed))
    number = service.run(f"{'long-' * 30}.hwf")["id"]
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"/jobs/{number}/")
        tile = node(page, "Give up").locator(".tile")
        expect(page.locator("#job-heading .status")).to_be_in_viewport(ratio=0.99)
        page.locator("#graph").evaluate("card => card.scrollIntoView()")
        expect(tile).to_be_in_viewport(ratio=0.99)
        assert tile.bounding_box()["width"] >= 40
        assert page.evaluate("document.documentElement.scrollWidth") == width
    left, right = (node(page, name).locator(".label").first.bounding_box() for name in names[:2])
    assert left["x"] + left["width"] <= right["x"]
    expect(node(page, names[37]).locator(".label").last).to_contain_text("37")

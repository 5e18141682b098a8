from pathlib import Path

from playwright.sync_api import expect

from tests.engine.support import START, action, grid, pipeline, transform, workflow
from tests.jobs.service import eventually


def node(page, name):
    return page.locator(f'.node[data-name="{name}"]')


def test_a_running_pipeline_is_watched_sniffed_paused_resumed_and_cancelled(page, service):
    number = service.started("endless.hpl")
    page.goto(f"/jobs/{number}/")
    counter = node(page, "Out").locator(".caption")
    expect(counter).not_to_have_text(counter.text_content())
    expect(page.locator("#chart polyline")).to_have_count(2)

    node(page, "Out").locator(".tile").click()
    expect(page.get_by_role("table", name="Fields")).to_contain_text("word")
    page.get_by_role("button", name="Sniff rows").click()
    sniffed = page.get_by_role("table", name="Sniffed rows")
    expect(sniffed).to_contain_text("hello")
    expect(sniffed).not_to_have_text(sniffed.text_content())

    page.get_by_role("button", name="Pause").click()
    expect(node(page, "Out")).to_have_class("node paused")
    page.get_by_role("button", name="Resume").click()
    expect(node(page, "Out")).to_have_class("node running")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#reason")).to_have_text("Cancelled by boss")
    expect(page.locator("#log-lines")).to_contain_text("Finished processing")
    expect(sniffed).to_contain_text("hello")
    assert [entry["subject"] for entry in service.api("GET", "audit/?action=job.sniff")["results"]].count(
        f"Job {number} (endless.hpl)"
    ) == 1


def test_a_failure_is_named_at_the_top_and_leads_into_the_nested_run_and_the_log(page, service):
    child = pipeline(
        grid("Rows", ["n:Integer"], [[1]]), transform("Guard", "Abort", abort_option="ABORT_WITH_ERROR"), name="child"
    )
    (service.home / "child.hpl").write_text(child)
    calls = action("Load", "PIPELINE", filename="${PROJECT_HOME}/child.hpl")
    (service.home / "parent.hwf").write_text(workflow(START, calls, action("Done", "SUCCESS"), name="parent"))
    page.goto(f"/jobs/{service.run('parent.hwf')['id']}/")
    expect(page.locator("#reason")).to_contain_text("Transform 'Guard': Aborting after")
    expect(page.locator("#actions .status")).to_have_text(["Success", "Failure"])
    expect(node(page, "Done")).to_have_class("node skipped")
    page.get_by_role("button", name="Show in the log").click()
    expect(page.locator("#log-lines .current")).to_contain_text("ERROR")

    page.locator("#actions").get_by_role("link", name="child").click()
    expect(node(page, "Guard")).to_have_class("node failed")
    page.locator("#graph").get_by_role("link", name="parent").click()
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("/")
    expect(page.locator("#notices")).to_contain_text("Deleted job")


def test_a_long_log_is_followed_searched_scrolled_and_downloaded_with_few_lines_in_the_page(page, service):
    def says(name, level, lines):
        return action(name, "WRITE_TO_LOG", loglevel=level, logsubject=name, logmessage="\n".join(lines))

    before, after = ([f"{word} {number}." for number in range(10_000)] for word in ("Early", "Late"))
    steps = says("One", "Basic", before), says("Two", "Error", ["Trouble"]), says("Three", "Basic", after)
    (service.home / "talks.hwf").write_text(workflow(START, *steps))
    service.api("PATCH", "queue/", max_parallel=0)
    number = service.launch("talks.hwf")
    page.goto(f"/jobs/{number}/")
    expect(page.locator("#log-empty")).to_be_visible()
    service.api("PATCH", "queue/", max_parallel=1)
    service.ended(number)
    whole = service.log(number).splitlines()
    lines, current = page.locator("#log-lines > div"), page.locator("#log-lines .current")
    expect(lines.last).to_have_attribute("data-number", str(len(whole)))

    page.get_by_role("button", name="First error").click()
    expect(current).to_contain_text("ERROR: Trouble")
    expect(current).to_be_in_viewport()
    page.get_by_label("Search the log").fill(" 7777.")
    for found in ("Early 7777.", "Late 7777.", "Early 7777."):
        page.keyboard.press("Enter")
        expect(current).to_contain_text(found)
    expect(page.locator("#log-search output")).to_have_text("1 of 2")

    def scrolled_back():
        page.locator("#log-lines").evaluate("log => log.scrollTop = 0")
        return int(lines.first.get_attribute("data-number")) < 6500

    eventually(scrolled_back)
    shown = lines.evaluate_all("lines => lines.map(line => [Number(line.dataset.number), line.textContent])")
    first = shown[0][0]
    assert len(shown) <= 900
    assert shown == [[place, whole[place - 1]] for place in range(first, first + len(shown))]

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert Path(download.value.path()).read_text().splitlines() == whole

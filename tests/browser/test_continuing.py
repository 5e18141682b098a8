from playwright.sync_api import expect

from tests.engine.support import START, action, save, say, workflow


def test_a_failed_workflow_is_continued_from_its_page(page, service, tmp_path):
    gate = action("Gate", "FILE_EXISTS", filename=f"{tmp_path}/go")
    save(service.home, "continued.hwf", workflow(START, say("First"), gate))
    first = service.run("continued.hwf")["id"]
    (tmp_path / "go").touch()
    page.goto(f"/jobs/{first}/")
    page.get_by_role("button", name="Continue").dblclick()
    expect(page.locator("#job-heading .status")).to_have_text("Completed")
    expect(page.locator("#action-1")).to_contain_text(f"Taken over from job {first}")
    page.locator("#continues a").click()
    expect(page.locator("#continuation")).to_contain_text(f"Job {first + 1} continues it, and has completed")
    expect(page.get_by_role("button", name="Continue")).to_have_count(0)

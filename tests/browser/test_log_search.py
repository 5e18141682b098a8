from playwright.sync_api import expect

from tests.engine.support import START, action, workflow


def test_a_search_goes_around_either_end_and_leaves_no_highlights_behind(page, service):
    message = "\n".join(f"Row {number}." for number in range(1, 28_601))
    (service.home / "rows.hwf").write_text(
        workflow(START, action("Say", "WRITE_TO_LOG", loglevel="Basic", logsubject="Note", logmessage=message))
    )
    page.goto(f"/jobs/{service.run('rows.hwf')['id']}/")
    field, output = page.get_by_label("Search the log"), page.locator("#log-search output")
    current, marks = page.locator("#log-lines .current"), page.locator("#log-lines mark")

    field.fill("row ")
    for button, place in [("Next", 1), ("Previous", 28_600), ("Previous", 28_599), ("Next", 28_600), ("Next", 1)]:
        page.get_by_label(f"{button} match").click()
        expect(output).to_have_text(f"{place:,} of 28,600")
        expect(current).to_contain_text(f"Row {place}.")
    # Past a batch's end, faster than the service answers.
    page.evaluate("for (let n = 0; n < 1001; n++) document.querySelector('[name=previous]').click()")
    expect(current).to_contain_text("Row 27600.")

    field.fill("no such text")
    expect(marks).to_have_count(0)
    field.press("Enter")
    expect(output).to_have_text("No match")
    field.fill("Row 2860")
    page.get_by_label("Previous match").click()
    expect(current).to_contain_text("Row 28600.")
    field.press("Escape")
    expect(output).to_be_empty()
    expect(marks.or_(current)).to_have_count(0)

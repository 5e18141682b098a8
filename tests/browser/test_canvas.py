from playwright.sync_api import expect

from engine.definitions.parsing import parse_definition
from tests.browser.editor import between, centre, click, drag, expect_drawn, press, step
from tests.engine.support import dummy, grid, pipeline


def open_three_steps(service, page, path):
    steps = [grid("In", ["a"], [["1"]]), dummy("Mid"), dummy("Out")]
    placed = [each | {"GUI": {"xloc": 96 + 192 * index, "yloc": 96}} for index, each in enumerate(steps)]
    (service.home / path).write_text(pipeline(*placed))
    page.goto(f"/projects/1/edit/{path}")
    expect_drawn(page, "steps", ["In", "Mid", "Out"])


def test_the_canvas_is_edited_by_mouse_and_keys_and_hasty_edits_keep_their_order(service, page):
    open_three_steps(service, page, "canvas.hpl")
    x, y = centre(page, "Mid")
    page.mouse.click(x, y + 200)
    page.keyboard.type("filter r\n")
    drag(page, centre(page, "Filter rows"), between(page, "In", "Mid"))
    drag(page, centre(page, "Filter rows"), centre(page, "Out"), button="middle")
    click(page, "Result is FALSE")
    page.mouse.click(*between(page, "Mid", "Out"))
    page.get_by_role("button", name="Disable hop").click()
    expect(page.locator("#hops .disabled")).to_have_count(1)
    press(page, "Control+z Control+z Control+z Control+z")
    expect_drawn(page, "hops", ["In to Mid: main", "Mid to Out: main"])

    # No answer comes until all of this has been done.
    held = []
    page.route("**/edit/", lambda route: held.append(route))
    page.mouse.click(*centre(page, "In"))
    press(page, "F2")
    page.keyboard.type("Source\n")
    drag(page, centre(page, "In"), (centre(page, "In")[0], y + 100))
    press(page, "Shift+ArrowRight Shift+ArrowRight")
    assert centre(page, "In") == (x - 160, y + 100)
    drag(page, (x - 60, y - 60), (x + 260, y + 40))
    press(page, "Control+c Delete Control+z")
    page.mouse.move(x, y + 300)
    press(page, "Control+v")
    page.keyboard.type("asort rows\n")
    press(page, "Delete")
    (first,) = held
    first.continue_()
    page.unroute("**/edit/")

    press(page, "Control+s")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    file = service.home / "canvas.hpl"
    expect(page.get_by_role("dialog")).to_be_hidden()
    saved = parse_definition(file.read_bytes())
    assert [(each.name, each.x, each.y) for each in saved.steps] == [
        ("Source", 128, 176),
        ("Mid", 288, 96),
        ("Out", 480, 96),
        ("Mid 2", 288, 336),
        ("Out 2", 480, 336),
    ]
    assert [(hop.source, hop.target) for hop in saved.hops] == [("Source", "Mid"), ("Mid", "Out"), ("Mid 2", "Out 2")]

    page.mouse.click(x + 400, y + 200)
    press(page, "Control+v")
    expect(step(page, "Out 3")).to_have_attribute("aria-current", "true")
    press(page, "Control+z")
    expect(page.get_by_text("Not saved")).to_be_hidden()
    file.unlink()

"""The editor's canvas, worked as a user does: by what is on the screen, with the mouse and the keyboard."""

from playwright.sync_api import expect


def step(page, name):
    return page.get_by_role("application").get_by_role("button", name=name, exact=True)


def centre(page, name):
    box = step(page, name).locator(".tile").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def between(page, source, target):
    return [sum(ends) / 2 for ends in zip(centre(page, source), centre(page, target), strict=True)]


def drag(page, start, end, key=None, button="left"):
    page.mouse.move(*start)
    if key:
        page.keyboard.down(key)
    page.mouse.down(button=button)
    page.mouse.move(*end, steps=3)
    page.mouse.up(button=button)
    if key:
        page.keyboard.up(key)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def expect_drawn(page, sort, labels):
    """`sort` is steps, hops or notes."""
    drawn = page.locator(f"#{sort} > *")
    expect(drawn).to_have_count(len(labels))
    for index, label in enumerate(labels):
        expect(drawn.nth(index)).to_have_accessible_name(label)

from playwright.sync_api import expect

from tests.browser.editor import centre, click, press
from tests.engine.support import pipeline, transform


def test_a_pipeline_is_mended_in_its_forms_and_only_that_changes(service, page):
    def at(x):
        return {"GUI": {"xloc": x, "yloc": 100}}

    def box(label):
        return page.locator("#side").get_by_label(label, exact=True)

    def open_form(name):
        page.mouse.dblclick(*centre(page, name))
        expect(box("Name")).to_have_value(name)

    def close_form():
        click(page, "Close")
        expect(page.locator("#side")).to_be_hidden()

    (service.home / "teas.csv").write_text("tea,price\ngreen,3\nblack,12\n")
    script = {"jsScript": {"jsScript_type": 0, "jsScript_name": "Own", "jsScript_script": "SCRIPT"}}
    steps = (
        transform("Read", "CSVInput", header="Y", **at(100)),
        transform("Dear", "FilterRows", **at(250)),
        transform("Count", "ScriptValueMod", jsScripts=script, **at(400)),
    )
    file = service.home / "mended.hpl"
    file.write_text(pipeline(*steps).replace("SCRIPT", "var a = 1;&#xd;\nvar b = 2;"))
    page.goto("/projects/1/edit/mended.hpl")

    open_form("Read")
    box("Filename").fill("teas")
    click(page, "${PROJECT_HOME}/teas.csv", "option")
    click(page, "Get fields")
    expect(box("Type, row 2")).to_have_value("INTEGER")
    close_form()

    open_form("Dear")
    box("Field").fill("pri")
    expect(page.get_by_role("option", name="price")).to_be_visible()
    press(page, "ArrowDown Enter")
    box("Function").fill(">")
    box("Value").fill("5")
    close_form()

    open_form("Count")
    box("Script").focus()
    press(page, "Control+End Enter")
    page.keyboard.type("b++;")
    close_form()

    click(page, "Save")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_text("Not saved")).to_be_hidden()
    saved = "".join(file.read_text().split())
    assert "<leftvalue>price</leftvalue><function>&gt;</function>" in saved
    assert "<type>Integer</type><text>5</text>" in saved
    assert "vara=1;&#xd;varb=2;&#xd;b++;" in saved

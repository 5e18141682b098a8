from pathlib import Path

from lxml import etree

from engine.definitions.parsing import parse_definition
from jobs.graph.svg import draw

EXAMPLES = Path(__file__).parents[3] / "examples"


def definition(path, old=b"", new=b""):
    return parse_definition((EXAMPLES / path).read_bytes().replace(old, new))


def parts(picture, kind):
    return [part for part in etree.fromstring(picture) if part.get("class").startswith(kind)]


def states(picture):
    return {node.get("data-name"): node.get("class").split()[1] for node in parts(picture, "node")}


def visit(name, success, reason=""):
    return {"name": name, "result": {"success": success, "reason": reason}}


def copy(name, status, written=0, errors=0):
    return {"name": name, "status": status, "read": 0, "written": written, "input": 0, "output": 0, "errors": errors}


def test_actions_stand_where_the_file_puts_them_and_hops_are_black_green_and_red():
    picture = draw(definition("workflows/daily-orders.hwf"))
    assert [node.get("transform") for node in parts(picture, "node")][:2] == [
        "translate(112 216)",
        "translate(288 216)",
    ]
    assert [hop.get("stroke") for hop in parts(picture, "hop")] == ["#000000", "#15803d", "#15803d", "#d1242f"]


def test_actions_that_a_finished_run_never_reached_are_greyed():
    trail = [visit("Start", True), visit("Run orders", False, "no file"), visit("Report failure", True)]
    picture = draw(definition("workflows/daily-orders.hwf"), {"ended_at": 1.0, "actions": trail})
    assert states(picture) == {
        "Start": "completed",
        "Run orders": "failed",
        "Report success": "skipped",
        "Done": "skipped",
        "Report failure": "completed",
    }
    assert [node.get("opacity") for node in parts(picture, "node skipped")] == ["0.4", "0.4"]


def test_a_transforms_copies_are_summed_and_the_worst_gives_its_state():
    copies = [copy("Parcels", "Finished", 1500), copy("Parcels", "Running", 1000), copy("Pack", "Stopped", errors=1)]
    picture = draw(definition("pipelines/packing-line.hpl"), {"transforms": copies})
    assert (states(picture)["Parcels"], states(picture)["Pack"]) == ("running", "failed")
    assert [text.text for text in parts(picture, "node")[0].findall("{*}text")] == ["Parcels", "2,500 rows", "2 copies"]


def test_a_name_stays_text():
    picture = draw(definition("workflows/daily-orders.hwf", b"Done", b"&lt;script&gt;&quot;"))
    assert '<script>"' in states(picture)
    assert "<script" not in picture


def test_an_empty_file_and_a_hop_to_a_deleted_step_are_drawn():
    assert parts(draw(parse_definition(b"<pipeline/>")), "node") == []
    picture = draw(definition("workflows/daily-orders.hwf", b"<to>Done", b"<to>Gone"))
    assert len(parts(picture, "hop")) == 3

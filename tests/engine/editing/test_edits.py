import difflib

import pytest

from engine.definitions.parsing import parse_definition
from engine.editing import outline, palette
from engine.errors import HopError
from tests.engine.editing.support import IS_ONE, copy, edited, hop
from tests.engine.support import START, action, dummy, grid, pipeline, run, transform, workflow, xml

LOGGED = {"group": {"name": "debug_plugin", "attribute": {"key": "Pick : log_level", "value": "Debug"}}}
# The filter's true rows are the lookup's info, and the lookup has an error hop.
ROUTED = (
    pipeline(
        grid("Rows", ["a"], [["1"], ["2"]]),
        transform("Pick", "FilterRows", compare=IS_ONE, send_true_to="Look", send_false_to="Rest"),
        transform("Look", "StreamLookup", **{"from": "pick"}),
        transform("Rest", "SelectValues", fields={"select_unspecified": True}),
        dummy("Bad"),
        dummy("Spare"),
        hops=[("Rows", "Pick"), ("Pick", "Look"), ("Pick", "Rest"), ("Rest", "Look"), ("Rest", "Bad")],
        errors=[{"source_transform": "Rest", "target_transform": "Bad", "nr_valuename": "count"}],
    )
    .replace("</pipeline>", xml("attributes", LOGGED) + "</pipeline>")
    .replace("><", ">\n<")
    .replace(">\n</item", "></item")
    .encode()
)
STYLES = {"Rows>Pick": "", "Pick>Look": "true, lookup", "Pick>Rest": "false", "Rest>Look": "", "Rest>Bad": "error"}
FLOW = workflow(START, action("A", "WRITE_TO_LOG"), action("B", "Exotic", odd="1"), hops=[]).encode()
UNKNOWN = pipeline(dummy("A"), transform("U", "Exotic", deep={"source": "A"}), dummy("B")).encode()


def hops_in(content, key="caption"):
    return {f"{each['from']}>{each['to']}": each[key] for each in outline(content)["hops"]}


def tag_in(content, step, path):
    return next(each for each in parse_definition(content).steps if each.name == step).source.get(path)


def test_the_outline_has_the_kinds_that_the_types_declare():
    assert hops_in(ROUTED) == STYLES
    steps = {step["name"]: step for step in outline(ROUTED)["steps"]}
    assert [kind["label"] for kind in steps["Pick"]["outlets"]] == ["Main output", "Result is TRUE", "Result is FALSE"]
    assert [kind["id"] for kind in steps["Rest"]["outlets"] + steps["Look"]["inlets"]] == [
        "main",
        "error",
        "from:source",
    ]
    assert steps["Pick"]["log_level"] == "Debug"


@pytest.mark.parametrize("name", ["Pick", "Look", "Rest", "Bad"])
def test_a_rename_changes_just_the_lines_that_name_the_step(name):
    renamed = edited(ROUTED, {"do": "rename", "step": name, "name": " New "})
    assert renamed == ROUTED.replace(f">{name}".encode(), b">New").replace(f">{name.lower()}<".encode(), b">New<")


def test_deleting_a_step_leaves_nothing_that_names_it():
    for name in ("Pick", "Look", "Rest", "Bad"):
        assert f">{name.lower()}".encode() not in edited(ROUTED, {"do": "delete", "steps": [name]}).lower()


def test_a_row_that_is_about_a_deleted_step_goes_but_one_that_a_blank_would_change_stays():
    content = pipeline(
        dummy("A"),
        transform("Wait", "BlockUntilTransformsFinish", transforms={"transform": [{"name": "A"}, {"name": "Inject"}]}),
        transform("Inject", "MetaInject", source_transform="A", mappings={"mapping": {"source_transform": "A"}}),
        transform("Many", "MultiwayMergeJoin", transforms={"transform": ["A", "Wait"]}),
    ).encode()
    renamed = edited(content, {"do": "rename", "step": "A", "name": "Z"})
    # That one is a step of the injected pipeline.
    assert (renamed.count(b">A<"), tag_in(renamed, "Inject", "source_transform")) == (1, "A")
    left = edited(content, {"do": "delete", "steps": ["A"]})
    assert tag_in(left, "Wait", "transforms/transform/name") == "Inject"
    assert tag_in(left, "Inject", "mappings/mapping/source_transform") == "A"


@pytest.mark.parametrize(
    ("edit", "changes"),
    [
        (hop("set_kind", "Pick>Look", kind="main"), {"Pick>Look": ""}),
        (hop("set_kind", "Pick>Look", kind="to:false_target"), {"Pick>Look": "false, lookup", "Pick>Rest": ""}),
        (hop("set_kind", "Rest>Look", kind="from:source"), {"Pick>Look": "true", "Rest>Look": "lookup"}),
        (hop("set_kind", "Rest>Bad", kind="main"), {"Rest>Bad": ""}),
        (hop("connect", "Pick>Spare", kind="to:false_target"), {"Pick>Spare": "false", "Pick>Rest": ""}),
        (hop("insert", "Pick>Look", step="Spare"), {"Pick>Look": None, "Pick>Spare": "true", "Spare>Look": "lookup"}),
        (hop("insert", "Rest>Bad", step="Spare"), {"Rest>Bad": None, "Rest>Spare": "error", "Spare>Bad": ""}),
        ({"do": "detach", "steps": ["Rest"]}, {"Pick>Rest": None, "Rest>Look": None, "Rest>Bad": None}),
    ],
)
def test_hops_keep_their_kinds(edit, changes):
    assert hops_in(edited(ROUTED, edit)) == {
        ends: kind for ends, kind in (STYLES | changes).items() if kind is not None
    }


@pytest.mark.parametrize("ends", STYLES)
def test_detaching_takes_back_an_insertion_and_a_hop_drawn_again_is_a_plain_one(ends):
    assert hops_in(edited(ROUTED, hop("insert", ends, step="Spare"), {"do": "detach", "steps": ["Spare"]})) == STYLES
    assert hops_in(edited(ROUTED, hop("disconnect", ends), hop("connect", ends))) == STYLES | {ends: ""}


def test_an_error_hop_is_disabled_in_both_places_and_its_fields_outlast_it():
    disabled = edited(ROUTED, hop("enable", "Rest>Bad", enabled=False))
    assert (b"<is_enabled>N" in disabled, hops_in(disabled, "enabled")["Rest>Bad"]) == (True, False)
    moved = edited(disabled, hop("disconnect", "Rest>Bad"), hop("connect", "Rest>Spare", kind="error"))
    handling = parse_definition(moved).error_hop_of("Rest")
    assert (handling.target, handling.enabled, handling.count_field) == ("Spare", True, "count")


def test_rows_go_where_the_cases_are_drawn():
    cases = {"case": [{"value": "1"}, {"value": "2"}]}
    rows = grid("Rows", ["a"], [["1"], ["2"], ["3"]])
    content = edited(
        pipeline(rows, transform("Switch", "SwitchCase", fieldname="a", cases=cases)).encode(),
        *({"do": "add", "type": "dummy", "name": name} for name in "XY"),
        hop("connect", "Switch>X", kind="to:cases.0.target"),
        hop("connect", "Switch>Y", kind="to:cases.1.target"),
        hop("set_kind", "Switch>X", kind="to:default_target"),
    )
    assert hops_in(content) == {"Rows>Switch": "", "Switch>X": "case 1, default", "Switch>Y": "case 2"}
    ran = run(content.decode())
    assert (ran.rows("X"), ran.rows("Y")) == ([("1",), ("3",)], [("2",)])


def test_a_workflows_hop_is_a_success_hop_but_from_start_and_may_loop():
    drawn = edited(
        FLOW, *(hop("connect", ends) for ends in ("Start>A", "A>B", "B>A")), hop("set_kind", "B>A", kind="failure")
    )
    assert hops_in(drawn, "style") == {"Start>A": "always", "A>B": "success", "B>A": "failure"}


@pytest.mark.parametrize(
    ("content", "edits", "reason"),
    [
        (ROUTED, [hop("connect", "Bad>Pick")], "loop: Bad -> Pick -> Rest -> Bad"),
        (ROUTED, [hop("insert", "Rows>Pick", step="Bad")], "loop"),
        (ROUTED, [hop("insert", "Rest>Bad", step="Rows")], "loop"),
        (
            ROUTED,
            [hop("enable", "Rows>Pick", enabled=False), hop("connect", "Bad>Rows"), hop("enable", "Rows>Pick")],
            "loop",
        ),
        (ROUTED, [hop("connect", "rows>pick")], "already"),
        (ROUTED, [hop("connect", "Bad>Bad")], "itself"),
        (ROUTED, [hop("connect", "Rest>Spare", kind="error")], "already sends its errors to 'Bad'"),
        (ROUTED, [hop("connect", "Bad>Spare", kind="error")], "cannot be of the kind"),
        (ROUTED, [{"do": "rename", "step": "Bad", "name": "REST"}], "Another transform is named"),
        (ROUTED, [{"do": "rename", "step": "Bad", "name": " "}], "needs a name"),
        (ROUTED, [{"do": "rename", "step": "Bad", "name": "a\0"}], "U.0000"),
        (ROUTED, [{"do": "add", "type": "Exotic"}], "not supported"),
        (ROUTED, [{"do": "move", "steps": ["Gone"]}], "no transform 'Gone'"),
        (ROUTED, [{"do": "move", "steps": ["Bad"], "dx": "NaN"}], "should be a number"),
        (ROUTED, [{"do": "delete", "notes": [0]}], "note is not there"),
        (ROUTED, [{"do": "fly"}], "no edit 'fly'"),
        (ROUTED, [{"do": "paste", "text": "<pipeline-transforms><transforms>"}], "not well-formed"),
        (ROUTED, [{"do": "paste", "text": copy(FLOW, "A")}], "actions, which cannot be pasted into a pipeline"),
        (FLOW, [{"do": "add", "type": "SPECIAL"}], "only one Start"),
        (FLOW, [{"do": "paste", "text": copy(FLOW, "Start")}], "only one Start"),
        (FLOW, [hop("connect", "A>Start")], "starts there"),
        (FLOW, [hop("connect", "Start>A", kind="failure")], "cannot be of the kind"),
        (UNKNOWN, [{"do": "rename", "step": "A", "name": "Z"}], "'U' may refer to 'A' in its <source>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_hop_would_not_open_is_refused(content, edits, reason):
    with pytest.raises(HopError, match=reason):
        edited(content, *edits)


def test_a_new_step_inherits_no_hop_of_a_deleted_one():
    content = pipeline(dummy("A"), hops=[("A", "B")], errors=[("A", "B")]).encode()
    assert hops_in(edited(content, {"do": "add", "type": "Dummy", "name": "B"})) == {}


def test_a_group_stops_at_the_edge_in_its_shape():
    adding = [{"do": "add", "type": "SortRows", "x": x, "y": 50.4} for x in (30, 100)]
    content = edited(pipeline().encode(), *adding, {"do": "add_note", "text": "Hi", "x": 40, "y": 10})
    moved = edited(content, {"do": "move", "steps": ["Sort rows", "Sort rows 2"], "notes": [0], "dx": -99, "dy": 5})
    drawn = outline(moved)
    assert [(each["x"], each["y"]) for each in drawn["steps"] + drawn["notes"]] == [(0, 55), (70, 55), (10, 15)]
    differing = difflib.ndiff(content.decode().splitlines(), moved.decode().splitlines())
    assert all("loc>" in line for line in differing if line[0] in "+-")


def test_pasted_steps_name_each_other_and_none_that_stayed_behind():
    pasted = edited(ROUTED, {"do": "paste", "text": copy(ROUTED, "Pick", "Rest", "Bad"), "x": 70, "y": 80})
    assert hops_in(pasted) == STYLES | {"Pick 2>Rest 2": "false", "Rest 2>Bad 2": "error"}
    assert (tag_in(pasted, "Pick 2", "send_true_to"), tag_in(pasted, "Bad 2", "GUI/yloc")) == ("", "80")


def test_hop_guis_clipboard_keeps_tags_that_we_do_not_know_and_other_text_is_a_note():
    body = {
        "actions": {"action": [action("B", "Exotic", odd="é", xloc=5, yloc=5), action("B 2", "ABORT", xloc=9, yloc=5)]},
        "hops": {"hop": {"from": "B", "to": "B 2", "enabled": True, "evaluation": False}},
        "notepads": {"notepad": {"note": "Hi", "xloc": 5, "yloc": 5, "fontbold": True}},
    }
    text = '<?xml version="1.0" encoding="UTF-8"?>\r\n' + xml("workflow-actions", body)
    pasted = edited(FLOW, {"do": "paste", "text": text}, {"do": "paste", "text": "a < b\r\nc"})
    assert (hops_in(pasted, "style"), tag_in(pasted, "B 3", "odd")) == ({"B 3>B 2": "failure"}, "é")
    assert [note["text"] for note in outline(pasted)["notes"]] == ["Hi", "a < b\nc"]
    assert "<fontbold>Y" in copy(pasted, notes=[0])


def test_an_unknown_type_is_moved_copied_and_connected_untouched():
    edits = [
        {"do": "paste", "text": copy(UNKNOWN, "U")},
        {"do": "move", "steps": ["U"], "dx": 9},
        hop("connect", "B>U 2"),
    ]
    content = edited(UNKNOWN, *edits)
    assert [tag_in(content, name, "deep/source") for name in ("U", "U 2")] == ["A", "A"]
    assert [(step["known"], step["x"]) for step in outline(content)["steps"][1::2]] == [(False, 9), (False, 0)]


@pytest.mark.parametrize(("kind", "empty"), [("pipeline", pipeline()), ("workflow", workflow())], ids=["", ""])
def test_each_type_is_once_in_the_palette_and_can_be_added(kind, empty):
    types = palette(kind)
    assert len({each["title"] for each in types}) == len(types) > 40
    for each in types:
        [step] = outline(edited(empty.encode(), {"do": "add", "type": each["type"]}))["steps"]
        assert (step["name"], each["category"] != "Other") == (each["title"], True)

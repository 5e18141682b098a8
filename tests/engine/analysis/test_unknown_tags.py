from pathlib import Path

import pytest

from engine.definitions.node import Node
from engine.definitions.options import read_options
from engine.definitions.parsing import parse_definition
from engine.definitions.pipeline import TransformStep
from engine.definitions.unknown_tags import unknown_tags
from engine.definitions.workflow import ActionStep
from engine.runtime.plugin_ids import known_types
from engine.runtime.refusals import doubts, refuse
from engine.runtime.registry import options_of
from tests.engine.support import START, action, pipeline, run, save, transform, workflow

# What Hop's main branch saves, which includes all that 2.19 does. SavedTags.java prints these lines.
LINES = Path(__file__).with_name("saved_tags.txt").read_text().splitlines()
SAVED = {(role, plugin_id): paths for role, plugin_id, *paths in map(str.split, LINES)}
EXAMPLES = Path(__file__).parents[3] / "examples"


def doubts_in(content):
    definition = parse_definition(content.encode())
    refuse(definition)
    return list(doubts(definition))


def leaf_at(node, path):
    for name in path.split("/"):
        if name not in [child.name for child in node.children]:
            node.children.append(Node(name))
        node = next(child for child in node.children if child.name == name)
    return node


def test_every_tag_that_hop_saves_is_read_or_harmless():
    unknown = {}
    for (role, plugin_id), paths in SAVED.items():
        source = Node(role, children=[Node("type", plugin_id)])
        leaves = [leaf_at(source, path) for path in paths]
        options_of(role, read_options(TransformStep if role == "transform" else ActionStep, source))
        # Only now, since no one text suits every option.
        for leaf in leaves:
            leaf.text = "Y"
        if found := unknown_tags(plugin_id, source):
            unknown[plugin_id] = found
    assert unknown == {}


def test_hop_s_tags_are_listed_for_every_type():
    ours = {(role, plugin_id) for role in ("transform", "action") for plugin_id in known_types(role)}
    # Neither branch has a type with these ids.
    assert ours - SAVED.keys() == {("transform", "DataSetOutput"), ("transform", "TextFileInput")}


def test_an_unknown_tag_is_named_once_by_its_path_and_without_its_value():
    fields = [{"name": name, "type": "String", "scramble": True} for name in "ab"]
    rows = transform("Rows", "RowGenerator", limit=1, fields={"field": fields}, vault={"key": "secret"})
    assert doubts_in(pipeline(rows)) == [
        "transform 'Rows': <fields/field/scramble> is set, but it is not known here and is ignored",
        "transform 'Rows': <vault/key> is set, but it is not known here and is ignored",
    ]


@pytest.mark.parametrize("value", ["", " ", "N", "false", 0, -1, "None", {"inner": ""}])
def test_an_unknown_tag_that_was_left_alone_is_no_doubt(value):
    assert doubts_in(pipeline(transform("Rows", "RowGenerator", limit=1, later=value))) == []


def test_a_tag_is_harmless_for_its_own_type_only():
    old = {"GUI": {"xloc": 5, "draw": True}, "PREFIX": "out"}
    sort, dummy = transform("Sort", "sortrows", **old), transform("Other", "Dummy", **old)
    assert [doubt.partition(" is set")[0] for doubt in doubts_in(pipeline(sort, dummy))] == [
        "transform 'Other': <PREFIX>"
    ]


def test_a_step_that_never_runs_is_no_doubt():
    assert doubts_in(workflow(START, action("Apart", "SUCCESS", later=True), hops=[])) == []


def test_the_examples_raise_no_doubt():
    files = [*EXAMPLES.rglob("*.hpl"), *EXAMPLES.rglob("*.hwf")]
    assert files
    assert [doubt for file in files for doubt in doubts_in(file.read_text())] == []


def test_the_log_names_a_file_s_unknown_tag_once_in_each_job(tmp_path):
    child = save(tmp_path, "child.hpl", pipeline(transform("Rows", "RowGenerator", limit=1, shuffle=True)))
    calls = action("First", "PIPELINE", filename=child, retries=3), action("Second", "PIPELINE", filename=child)
    for _ in range(2):
        outcome = run(workflow(START, *calls), home=tmp_path, level="Minimal")
        assert [(line.subject, line.message.partition(" is set")[0]) for line in outcome.lines] == [
            ("test", "Warning: action 'First': <retries>"),
            ("child", "Warning: transform 'Rows': <shuffle>"),
        ]

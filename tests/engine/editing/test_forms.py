import json

import pytest

from engine.definitions.options import options, tag
from engine.definitions.parsing import parse_definition
from engine.definitions.writing import write_definition
from engine.editing import apply_edit
from engine.editing.form_values import values_of, with_values
from engine.editing.forms import form_of
from engine.errors import HopError
from engine.runtime.registry import options_of
from tests.engine.definitions.samples import every_type, filled, holding
from tests.engine.support import START, action, dummy, pipeline, transform, workflow


def opened(content, step):
    return json.loads(json.dumps(form_of(parse_definition(content), step)))


def applied(content, form, **changes):
    edit = {"do": "configure", "step": form["name"], "name": form["name"], "seen": form["seen"]}
    return apply_edit(content, edit | {"values": form["values"]} | changes)


def having(type, **tags):
    content = pipeline(transform("Step", type, **tags)).encode()
    return content, opened(content, "Step")


def paths_in(form, key):
    for option in form["shapes"][key]["options"]:
        yield option["name"]
        if option["kind"] == "group":
            yield from (f"{option['name']}.{path}" for path in paths_in(form, option["shape"]))


def test_every_types_form_changes_no_byte_by_itself_and_can_set_every_option():
    for role, plugin_id, cls in every_type():
        content = write_definition(holding(role, plugin_id, filled(cls, 1), filled(cls, 2)))
        form, other = opened(content, "Step 0"), opened(content, "Step 1")
        assert not form["failure"]
        assert applied(content, form) == content, plugin_id
        assert opened(applied(content, form, values=other["values"]), "Step 0")["values"] == other["values"], plugin_id
        for key, shape in form["shapes"].items():
            assert set(shape.get("first") or ()) <= set(paths_in(form, key)), key
            switches = {"", *(each["name"] for each in shape["options"] if each["kind"] == "switch")}
            assert {each.get("when", "").removeprefix("not ") for each in shape["options"]} <= switches, key


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        ("a&#xd;\nb&#xd;\nc", "a\r\nnew\r\nb\r\nc"),
        ("a&#xd;b&#xd;c", "a\rnew\rb\rc"),
        ("a\nb&#xd;\nc", "a\nnew\nb\r\nc"),
    ],
)
def test_each_line_keeps_its_end(stored, wanted):
    content = having("TableInput", sql="SQL")[0].replace(b"SQL", stored.encode())
    form = opened(content, "Step")
    assert form["values"]["sql"] == "a\nb\nc"
    assert applied(content, form) == content
    changed = applied(content, form, values={"sql": "a\nnew\nb\nc"})
    assert options_of("transform", parse_definition(changed).steps[0]).sql == wanted


def test_secrets_are_not_shown_and_stay_with_their_rows():
    headers = {"header": [{"header_name": name, "header_value": f"secret-{name}"} for name in "ab"]}
    fetch = action("Get", "HTTP", url="http://ann:secret-url@host/a", password="secret-own", headers=headers)
    content = workflow(START, fetch).encode()
    form = opened(content, "Get")
    assert "secret-" not in json.dumps(form)
    form["values"]["headers"].reverse()
    form["values"]["url"] += "b"
    declared = options_of("action", parse_definition(applied(content, form)).steps[1])
    assert [(each.name, each.value) for each in declared.headers] == [("b", "secret-b"), ("a", "secret-a")]
    assert (declared.url, declared.password) == ("http://ann:secret-url@host/ab", "secret-own")
    assert b"secret-own" not in applied(content, form, values={"password": ""})


def test_a_form_that_was_overtaken_overwrites_nothing():
    content, form = having("TableInput", sql="select 1")
    with pytest.raises(HopError, match="has been changed since"):
        applied(applied(content, form, values={"limit": "5"}), form)


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"fields": [{"length": "1.5"}]}, "Length is '1.5', but should be a whole number"),
        ({"fields": [{"type": "TEXT"}]}, "Type is 'TEXT'"),
        ({"fields": ["a"]}, "do not fit"),
        ({"header": "yes"}, "do not fit"),
        ({"separator": "\x00"}, "XML"),
    ],
)
def test_a_bad_value_is_refused(values, complaint):
    with pytest.raises(HopError, match=complaint):
        applied(*having("CSVInput"), values=values)


def test_a_tag_that_cannot_be_read_is_told_of_and_can_be_mended():
    content, form = having("CSVInput", fields={"field": {"name": "a", "length": "wide"}})
    assert form["unreadable"] == ["option <length> is 'wide', but should be a number"]
    form["values"]["fields"][0]["length"] = "9"
    assert applied(content, form) == content.replace(b"wide", b"9")


def test_a_type_that_we_do_not_know_can_only_be_renamed():
    content = pipeline(transform("Odd", "NoSuchType", own="1"), dummy("Out")).encode()
    form = opened(content, "Odd")
    assert form["failure"] == "the type 'NoSuchType' is not supported"
    assert applied(content, form, name="Even") == content.replace(b"Odd", b"Even")


def test_options_of_kinds_that_only_a_plug_in_has():
    @options
    class Own:
        rate: float = 0.5
        sizes: list[int] = tag(factory=list)

    changed = with_values(Own(), {"rate": "2.5", "sizes": [{"value": "3"}]})
    assert changed == Own(rate=2.5, sizes=[3])
    assert values_of(changed) == {"rate": "2.5", "sizes": [{"@": 0, "value": "3"}]}


@pytest.mark.parametrize("function", ["SUM", "CUM_SUM"])
def test_a_choice_that_hop_lacks_is_offered_only_where_it_is_made_already(function):
    _, form = having("MemoryGroupBy", fields={"field": [{"aggregate": "a", "subject": "n", "type": function}]})
    options = [each for shape in form["shapes"].values() for each in shape["options"]]
    offered = {code for each in options for code, _ in each.get("choices", ())}
    assert offered & {"SUM", "CUM_SUM", "CUM_AVG"} == {"SUM", function}

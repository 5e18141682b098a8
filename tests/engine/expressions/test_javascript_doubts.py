import pytest

from engine.expressions.javascript.doubts import doubts_about_fields


@pytest.mark.parametrize(
    ("script", "doubt"),
    [
        ('var is = name === "Ana"', "'===' and '!==' never find the field 'name' equal"),
        ('if (n > 1 && "Ana" !== name) n = 0', "the field 'name' equal"),
        ("switch (status) { case 1: break }", "no case of a switch matches the field 'status'"),
        ("if (flag) x = 1", "the field 'flag' counts as true"),
        ("if (a > 1 && !flag) x = 1", "the field 'flag' counts as true"),
        ("var x = flag ? 1 : 2", "the field 'flag' counts as true"),
    ],
)
def test_a_field_that_is_taken_for_a_plain_value_is_pointed_out(script, doubt):
    (found,) = doubts_about_fields(script)
    assert doubt in found


@pytest.mark.parametrize(
    "script",
    [
        'if (name == "Ana" || name === null || undefined !== name) x = 1',
        'if (typeof name === "object" && String(name) === "Ana" && name.length === 3 && n % size === 0) x = 1',
        'var own = String(name); if (own) switch (own) { case "a": x = own === "a" }',
        "function pick(flag, other) { return flag ? 1 : other === 2 }",
        "list.filter(each => each === 1); var a, b; if (b) x = 1",
        '// if (flag)\nvar text = "name === 1"',
        'var x = a == b ? 1 : 2, y = name || "none"',
        "if (pipeline_Status === SKIP_PIPELINE || x === true) x = pipeline_Status = 1",
    ],
)
def test_what_works_is_not(script):
    assert list(doubts_about_fields(script)) == []

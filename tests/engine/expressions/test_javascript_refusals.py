import json

import pytest

from engine.expressions.javascript.java_members import INSTANCE_METHODS, STATIC_METHODS
from engine.expressions.javascript.refusals import ACTION_OBJECTS, JAVA_CLASSES, TRANSFORM_OBJECTS, refusals
from tests.engine.expressions.test_javascript import values_of
from tests.engine.support import START, action, run, workflow

METHODS_OF = """function methodsOf(object) {
    var names = [];
    for (; object !== Object.prototype && object !== Function.prototype; object = Object.getPrototypeOf(object))
        for (var [name, member] of Object.entries(Object.getOwnPropertyDescriptors(object)))
            if (typeof member.value == "function") names.push(name);
    return names.join(" ");
};"""
NOT_JAVA = {"constructor", "toString", "toJSON", "fromNanoseconds", "toNanoseconds"}


def refused(script):
    found = refusals(script, ACTION_OBJECTS | TRANSFORM_OBJECTS)
    return [text.removesuffix(" in a script") for text in found]


def names(listed):
    return set(listed.split()) - NOT_JAVA


def test_other_classes_and_rhinos_own_extras_are_refused_by_name():
    assert refused('new java.net.URL("x"); new Packages.com.acme.Tool(); new XML(text); var xml = <person/>') == [
        "the Java class java.net.URL",
        "the Java class com.acme.Tool",
        "Rhino's XML",
        "an XML literal (E4X)",
    ]


@pytest.mark.parametrize(
    ("script", "method"),
    [
        ("java.lang.Integer.bitCount(3)", "java.lang.Integer.bitCount"),
        ("org.apache.hop.core.Const.getHostname()", "org.apache.hop.core.Const.getHostname"),
        ("var U = Packages.java.util.UUID\nU.nameUUIDFromBytes(b)", "java.util.UUID.nameUUIDFromBytes"),
        ('new java.text.DecimalFormat(f("#)")).setGroupingUsed(true)', "DecimalFormat.setGroupingUsed"),
        ("var c = java.util.Calendar.getInstance(); if (late) { c.roll(1, 1) }", "Calendar.roll"),
        ("var L = java.util.ArrayList; var l = new L(); f(l); l.sort(null)", "ArrayList.sort"),
        ("java.util.Calendar.getInstance()\n  .getTime().toInstant()", "Date.toInstant"),
        ('new java.math.BigDecimal("1").sqrt(context)', "BigDecimal.sqrt"),
        ("var p = _transform_.getPipeline(); p.getRowSets()", "Pipeline.getRowSets"),
        ("previous_result.getRows().subList(0, 1)", "ArrayList.subList"),
    ],
)
def test_a_missing_method_is_refused_where_the_class_is_certain(script, method):
    assert refused(script) == [f"Java's {method}"]


@pytest.mark.parametrize(
    "script",
    [
        '// java.io.File\nvar a = "java.io.File" + /"/.test(org.unit.Name.length / 2) + java.util.Calendar.YEAR',
        'x = "a"<b; y = "<p>"; f(1, c<d) // z = <e>',
        "var l = new java.util.ArrayList(); l = l.toArray(); l.sort()",
        "var l = new java.util.ArrayList(); function f(l, m) { l.sort() }",
        "var l = new java.util.ArrayList(); lists.map(l => l.sort())",
        "var l = new java.util.ArrayList(); for each (l in lists) l.sort()",
        "var l = new java.util.ArrayList(); [l, m] = lists; l.sort()",
        "var l = new java.util.ArrayList(); eval(text); l.sort()",
        "var l = new java.util.ArrayList().toArray(); l.sort()",
        'var d = new java.util.Date()\n + ""; d.trim()',
        "name = new java.lang.StringBuilder(name.trim())",
        "var log = []; log.push(1); own.action.go()",
    ],
)
def test_nothing_is_refused_on_a_guess(script):
    assert refused(script) == []


def test_every_class_that_is_not_refused_exists():
    assert set(values_of(*(f"typeof Packages.{name}" for name in JAVA_CLASSES))) == {"function", "object"}


def test_the_listed_static_methods_are_those_that_exist():
    found = values_of(*(f"{METHODS_OF} methodsOf({name})" for name in STATIC_METHODS))
    for (name, listed), present in zip(STATIC_METHODS.items(), found, strict=True):
        # Math also has JavaScript's own functions.
        assert names(listed) <= names(present) if name == "java.lang.Math" else names(listed) == names(present)


def test_the_listed_instance_methods_are_those_that_exist():
    samples = {name.rpartition(".")[2]: f"{name}.prototype" for name in STATIC_METHODS}
    samples |= {"UUID": "java.util.UUID.randomUUID()", "Transform": "_transform_"}
    samples["Pipeline"] = "_transform_.getPipeline()"
    samples = {kind: code for kind, code in samples.items() if kind in INSTANCE_METHODS}
    found = dict(
        zip(samples, values_of(*(f"{METHODS_OF} methodsOf({code})" for code in samples.values())), strict=True)
    )

    given = ", ".join(f"{kind}: methodsOf({name})" for name, kind in ACTION_OBJECTS.items())
    script = f"{METHODS_OF} parent_workflow.setVariable('FOUND', JSON.stringify({{{given}}})); true"
    found |= json.loads(run(workflow(START, action("List", "EVAL", script=script))).execution.variables["FOUND"])
    assert {kind: names(each) for kind, each in found.items()} == {
        kind: names(each) for kind, each in INSTANCE_METHODS.items()
    }

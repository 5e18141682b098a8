import contextlib
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import HopError, UnsupportedError
from engine.expressions.java.compiler import read_java
from engine.expressions.java.expression import JavaExpression
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType

VALUES = {
    Field("s"): " Ab é,c",
    Field("none"): None,
    Field("i", HopType.INTEGER): 7,
    Field("missing", HopType.INTEGER): None,
    Field("n", HopType.NUMBER): 2.5,
    Field("b", HopType.BOOLEAN): False,
    Field("d", HopType.DATE): 1709212455000,
    Field("big", HopType.BIG_NUMBER): Decimal("1.50"),
}
UTILS = "org.apache.commons.lang3.StringUtils"


def shown(text):
    batch = Batch.from_rows(Layout(VALUES), [list(VALUES.values())])
    return JavaExpression(f'"" + ({text})', batch.layout, {"who": "me"}).values(batch, HopType.STRING).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-i / 2", "-3"),
        ("-i % 3", "-1"),
        ("i / 2.0", "3.5"),
        ("n / 0", "Infinity"),
        ("1.0E10", "1.0E10"),
        ("i + n + none + i", "9.5null7"),
        ("(char) ('a' + 1)", "b"),
        ("(long) (n * 100) / 100.0", "2.5"),
        ("010 + 0x1F + 1_000L", "1039"),
        ("!b ? i : n", "7.0"),
        ("missing == null ? 0 : missing", "0"),
        ("none == null || none.isEmpty()", "true"),
        ('i.equals(7) + "" + i.equals(7L)', "falsetrue"),
        ('s.trim() == "Ab é,c"', "true"),
        ('s.split(",")[1] + s.split(",").length', "c2"),
        ('s.replaceAll("(\\\\w) ", "$1").toUpperCase().substring(1, 4)', "ABÉ"),
        ('"😀x".indexOf(\'x\') + "\\u00e9"', "2é"),
        ('String.join("-", "a", none)', "a-null"),
        ('String.format("%05d|%-3s|%,.2f", i, "a", 1234.565)', "00007|a  |1,234.57"),
        ('new StringBuffer("a").append(i).toString()', "a7"),
        ("Math.round(-n) + Math.max(i, n)", "5.0"),
        ('Long.valueOf("12") + n.intValue()', "14"),
        ("big.multiply(big).setScale(1, java.math.RoundingMode.HALF_EVEN)", "2.2"),
        ("big.divide(new java.math.BigDecimal(7), 3, java.math.BigDecimal.ROUND_HALF_UP)", "0.214"),
        ('new java.text.SimpleDateFormat("yyyy MMM").format(new java.util.Date(d.getTime() + 86400000L))', "2024 Mar"),
        (f"{UTILS}.stripAccents(s) + {UTILS}.leftPad(\"1\", 3, '0') + {UTILS}.isBlank(none)", " Ab e,c001true"),
        ('nvl(none, System.getProperty("who")) /* comment */', "me"),
        (
            'String.format(java.util.Locale.GERMAN, "%,.1f %s %b", new Object[] {n * 1000, none, s})',
            "2.500,0 null true",
        ),
        ('java.util.Arrays.asList("a", none).contains(none)', "true"),
        ('new java.text.SimpleDateFormat("MMMM", new java.util.Locale("pt", "BR")).format(d)', "fevereiro"),
        ("org.apache.commons.lang3.time.DateUtils.addYears(d, 1).getDate()", "28"),
        ("java.util.concurrent.TimeUnit.MINUTES.toHours(-119)", "-1"),
        ("java.text.Normalizer.normalize(s, java.text.Normalizer.Form.NFD).length()", "8"),
        ('java.net.URLEncoder.encode(s, "ISO-8859-1")', "+Ab+%E9%2Cc"),
        ("java.util.Base64.getEncoder().encodeToString(s.getBytes())", "IEFiIMOpLGM="),
        ('org.apache.commons.codec.digest.DigestUtils.md5Hex("a")', "0cc175b9c0f1b6a831c399e269772661"),
    ],
)
def test_expressions_follow_javas_typing(text, expected):
    assert shown(text) == expected


def test_the_environment_can_be_read(monkeypatch):
    monkeypatch.setenv("SHOP", "north")
    assert shown('System.getenv("SHOP") + System.getenv("NO_SUCH_SHOP")') == "northnull"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("missing + 1", "null where Java needs one"),
        ("i / 0", "division by zero"),
        ("1000 * 60 * 60 * 24 * 365", "too large for Java's int"),
        ("s.substring(99)", "no part from 99"),
        ("Integer.parseInt(s)", "not a whole number"),
        ("s * 2", r"no String \* int"),
        ("S.trim()", "'S' is no field"),
        ("i.trim()", r"trim is not available for \(Long\)"),
    ],
)
def test_a_failure_names_its_cause(text, cause):
    with pytest.raises(HopError, match=cause):
        shown(text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("java.time.LocalDate.parse(s)", "java.time.LocalDate.parse"),
        ('new java.io.File("x")', "new java.io.File"),
        ("Runtime.getRuntime()", "Runtime.getRuntime"),
        ("s.chars()", "s.chars"),
        ("s.toUpperCase(java.util.Locale.KOREA)", "java.util.Locale.KOREA"),
        ("x -> x", "cannot be read at '> x'"),
        ("!" * 5000 + "b", "nests more than 200"),
    ],
    ids=range(7),
)
def test_other_java_is_refused_by_name(text, named):
    with pytest.raises(UnsupportedError, match=named):
        read_java(text)


def test_the_deepest_expression_allowed_runs():
    assert shown("s" + ".trim()" * 197) == "Ab é,c"


TERMS = st.recursive(
    st.sampled_from([*(field.name for field in VALUES), "0", "-1", "1e308", "'a'", '""', "null", "Double.NaN"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"({{}} {sign} {{}})" for sign in ("+", "/", "%", "*", "<", "==", "&", "&&")),
                *(f"({{}}).{name}({{}})" for name in ("substring", "equals", "compareTo", "split", "divide")),
                *(f"(({kind}) {{}})" for kind in ("int", "char", "String", "Object", "Long", "boolean")),
                "(b ? {} : {})",
                "Math.pow({}, {})",
                "Math.round({})",
                "String.format({}, {})",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@settings(max_examples=300, deadline=5000)
@given(TERMS | st.text("si0x_.9Le\"'\\u()[]?:+-!, ", max_size=10))
def test_any_text_gives_a_value_or_a_hop_error(text):
    with contextlib.suppress(HopError):
        assert shown(text) is not None

import hashlib
import zlib
from decimal import Decimal

import pytest

from engine.errors import UnsupportedError
from tests.engine.transforms.grids import failure, through

MOMENT = "yyyy-MM-dd HH:mm:ss"
TYPES = {"I": "Integer", "N": "Number", "B": "BigNumber", "S": "String", "L": "Boolean", "D": f"Date:{MOMENT}"}


def arguments(function, types, values, result, **tags):
    """`types` has a letter of TYPES for each operand. A second row has only nulls."""
    names = "abc"[: len(types)]
    fields = [f"{name}:{TYPES[letter]}" for name, letter in zip(names, types, strict=True)]
    operands = {f"field_{name}": name for name in names}
    calculation = {"field_name": "r", "calc_type": function, "value_type": result, **operands, **tags}
    return fields, [values, [None] * len(types)], "Calculator", {"calculation": calculation, "failIfNoFile": True}


def results(*how, zone="UTC", **tags):
    return through(*arguments(*how, **tags), properties={"user.timezone": zone}).batch("It").values("r")


@pytest.mark.parametrize(
    ("function", "types", "values", "result", "expected"),
    [
        ("ADD", "II", [2, 3], "None", 5.0),
        ("ADD", "SN", ["x", 1.5], "String", "x1.5"),
        ("ADD", "LL", ["N", "Y"], "Boolean", True),
        ("ADD3", "BBI", ["0.1", "0.25", 1], "BigNumber", Decimal("1.35")),
        ("SUBTRACT", "DD", ["2024-01-01 00:00:02", "2024-01-01 00:00:00"], "Integer", 2000),
        ("MULTIPLY", "IN", [3, 2.5], "Number", 7.5),
        ("MULTIPLY", "BB", ["0.1", "0.2"], "BigNumber", Decimal("0.02")),
        ("MULTIPLY", "BB", ["1.50", "3.0"], "BigNumber", Decimal("4.50")),
        ("MULTIPLY", "SI", ["ab", 2], "String", "abab"),
        ("DIVIDE", "IN", [1, 2.0], "Number", 0.5),
        ("DIVIDE", "II", [-7, 2], "Number", -3.0),
        ("DIVIDE", "NN", [1, 0], "Number", float("inf")),
        ("DIVIDE", "BB", [2, 3], "BigNumber", Decimal("0." + "6" * 33 + "7")),
        ("REMAINDER", "II", [-7, 2], "Integer", -1),
        ("REMAINDER", "NI", [-7.5, 2], "Number", -1.5),
        ("REMAINDER", "BB", ["7.5", "2"], "BigNumber", Decimal("1.5")),
        ("SQUARE", "I", [-4], "Integer", 16),
        ("SQUARE_ROOT", "I", [8], "Number", 3.0),
        ("PERCENT_1", "II", [1, 3], "Integer", 33),
        ("PERCENT_2", "NN", [80, 25], "Number", 60.0),
        ("PERCENT_3", "BB", ["19.99", "21"], "BigNumber", Decimal("24.1879")),
        ("COMBINATION_1", "III", [1, 2, 3], "Integer", 7),
        ("COMBINATION_2", "II", [3, 4], "Integer", 5),
        ("ABS", "B", ["-12345678901234567890.5"], "BigNumber", Decimal("12345678901234567890.5")),
        ("ABS", "I", [-(2**53) - 1], "None", 2**53 + 1),
        ("ROUND_1", "N", [-2.5], "None", -2),
        ("ROUND_2", "NI", [1.005, 2], "Number", 1.01),
        ("ROUND_2", "II", [1250, -2], "Integer", 1300),
        ("ROUND_STD_1", "N", [-2.5], "None", -3),
        ("ROUND_STD_2", "BI", ["-0.125", 2], "BigNumber", Decimal("-0.13")),
        ("ROUND_CUSTOM_1", "NI", [2.5, 6], "Number", 2.0),
        ("ROUND_CUSTOM_2", "NII", [2.11, 1, 0], "Number", 2.2),
        ("CEIL", "N", [1.1], "None", 2),
        ("FLOOR", "B", ["-1.1"], "None", -2),
        ("NVL", "IS", [None, "4"], "Integer", 4),
        ("NVL", "IS", [1, "no number"], "Integer", 1),
        ("COPY_FIELD", "N", [2.5], "Integer", 3),
        ("-", "I", [1], "Integer", None),
    ],
)
def test_numbers(function, types, values, result, expected):
    assert repr(results(function, types, values, result)) == repr([expected, None])


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("YEAR_OF_DATE", 2021),
        ("QUARTER_OF_DATE", 1),
        ("MONTH_OF_DATE", 1),
        ("DAY_OF_YEAR", 3),
        ("DAY_OF_MONTH", 3),
        ("DAY_OF_WEEK", 1),
        ("WEEK_OF_YEAR", 2),
        ("WEEK_OF_YEAR_ISO8601", 53),
        ("YEAR_OF_DATE_ISO8601", 2020),
        ("HOUR_OF_DAY", 0),
        ("MINUTE_OF_HOUR", 14),
        ("SECOND_OF_MINUTE", 15),
    ],
)
def test_parts_of_a_date_are_those_of_the_default_zone(function, expected):
    assert results(function, "D", ["2021-01-03 00:14:15"], "None", zone="Asia/Kolkata") == [expected, None]


@pytest.mark.parametrize(
    ("function", "types", "values", "expected"),
    [
        ("ADD_DAYS", "DI", ["2024-03-30 12:00:00", 1], "2024-03-31 12:00:00"),
        ("ADD_HOURS", "DI", ["2024-03-30 12:00:00", 24], "2024-03-31 13:00:00"),
        ("ADD_MINUTES", "DI", ["2024-01-01 00:00:00", -1], "2023-12-31 23:59:00"),
        ("ADD_SECONDS", "DI", ["2024-01-01 00:00:00", 61], "2024-01-01 00:01:01"),
        ("ADD_MONTHS", "DI", ["2024-03-31 08:00:00", -13], "2023-02-28 08:00:00"),
        ("ADD_TIME_TO_DATE", "DS", ["2024-01-01 00:00:00", "01:02:03"], "2024-01-01 01:02:03"),
        ("ADD_TIME_TO_DATE", "DSS", ["2024-01-01 00:00:00", "0930", "HHmm"], "2024-01-01 09:30:00"),
        ("REMOVE_TIME_FROM_DATE", "D", ["2024-03-31 12:00:00"], "2024-03-31 00:00:00"),
        ("FIRST_DAY_OF_MONTH", "D", ["2024-03-31 12:00:00"], "2024-03-01 12:00:00"),
        ("LAST_DAY_OF_MONTH", "D", ["2024-02-02 12:00:00"], "2024-02-29 12:00:00"),
    ],
)
def test_date_sums_follow_the_clock_changes_and_give_null_for_null(function, types, values, expected):
    assert results(function, types, values, "String", conversion_mask=MOMENT, zone="Europe/Paris") == [expected, None]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("DATE_DIFF", -3),
        ("DATE_DIFF_HR", -73),
        ("DATE_DIFF_MN", -4380),
        ("DATE_DIFF_SEC", -262_801),
        ("DATE_DIFF_MSEC", -262_801_000),
        ("DATE_WORKING_DIFF", -2),
    ],
)
def test_date_differences_are_on_the_clock(function, expected):
    friday, monday = "2024-03-29 12:00:00", "2024-04-01 13:00:01"
    assert results(function, "DD", [friday, monday], "None", zone="Europe/Paris") == [expected, None]


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        ("UPPER_CASE", "straße", "STRASSE"),
        ("LOWER_CASE", "ÉA", "éa"),
        ("INIT_CAP", "o'NEIL jean-luc", "O'neil Jean-Luc"),
        ("REMOVE_CR", "a\r\nb", "a\nb"),
        ("REMOVE_LF", "a\r\nb", "a\rb"),
        ("REMOVE_CRLF", "a\r\nb", "ab"),
        ("REMOVE_TAB", "a\tb", "ab"),
        ("GET_ONLY_DIGITS", "+1 (23)", "123"),
        ("REMOVE_DIGITS", "a1b", "ab"),
        ("SUBSTITUTE_VARIABLE", "in ${Internal.Transform.Name}", "in It"),
        ("MASK_XML", "<a b='é'>", "&lt;a b=&apos;é&apos;&gt;"),
        ("UNESCAPE_XML", "&amp;lt;&#233;&eacute;", "&lt;é&eacute;"),
        ("ESCAPE_HTML", "é'&", "&eacute;'&amp;"),
        ("UNESCAPE_HTML", "&euro;&#xD83D;&#xDE00;&apos;", "€😀&apos;"),
        ("USE_CDATA", "a]]>b", "<![CDATA[a]]]]><![CDATA[>b]]>"),
        ("ESCAPE_SQL", "it's", "it''s"),
        ("BYTE_TO_HEX_ENCODE", "Aé", "41E9"),
        ("HEX_TO_BYTE_DECODE", "41e9", "Aé"),
        ("CHAR_TO_HEX_ENCODE", "A€", "004120AC"),
        ("HEX_TO_CHAR_DECODE", "4120AC", "A€"),
        ("BASE64_ENCODE", "é", "w6k"),
        ("BASE64_ENCODE_PADDED", "é", "w6k="),
        ("BASE64_DECODE", "w6k", "é"),
        ("URL_ENCODE", "a é~*", "a+%C3%A9%7E*"),
        ("URL_DECODE", "ñ+%C3%A9", "ñ é"),
        ("SOUNDEX", "Ashcraft", "A261"),
        ("REFINED_SOUNDEX", "testing", "T6036084"),
        ("METAPHONE", "Knight", "NT"),
        ("METAPHONE", "thumb", "0M"),
        ("DOUBLE_METAPHONE", "Schmidtberger", "XMTP"),
    ],
)
def test_texts(function, text, expected):
    assert results(function, "S", [text], "None") == [expected, None]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("LEVENSHTEIN_DISTANCE", 3),
        ("DAMERAU_LEVENSHTEIN", 2),
        ("NEEDLEMAN_WUNSH", -2),
        ("JARO", pytest.approx(0.8222, abs=1e-4)),
        ("JARO_WINKLER", pytest.approx(0.8756, abs=1e-4)),
    ],
)
def test_likeness(function, expected):
    assert results(function, "SS", ["martha", "marhtA"], "None") == [expected, None]


def test_the_length_of_text_is_in_javas_units_and_zero_for_null():
    assert results("STRING_LEN", "S", ["a😀"], "None") == [3, 0]


def test_xml_is_checked_for_being_well_formed():
    assert results("CHECK_XML_WELL_FORMED", "S", ["<a><b/></a>"], "None") == [True, False]
    assert results("CHECK_XML_WELL_FORMED", "S", ["<a><b></a>"], "None") == [False, False]


CONTENT = "<a>é</a>".encode()


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("CRC32", [zlib.crc32(CONTENT), 0]),
        ("ADLER32", [zlib.adler32(CONTENT), 0]),
        ("MD5", [hashlib.md5(CONTENT).hexdigest(), None]),
        ("SHA384", [hashlib.sha384(CONTENT).hexdigest(), None]),
        ("LOAD_FILE_CONTENT_BINARY", [CONTENT, None]),
        ("GET_FILE_ENCODING", ["UTF-8", None]),
        ("CHECK_XML_FILE_WELL_FORMED", [True, False]),
    ],
)
def test_files(function, expected, tmp_path):
    (tmp_path / "a.xml").write_bytes(CONTENT)
    assert results(function, "S", [tmp_path / "a.xml"], "None") == expected


def test_a_missing_file_is_an_error_only_if_asked(tmp_path):
    *how, options = arguments("MD5", "S", [tmp_path / "gone"], "None")
    assert "gone' does not exist" in failure(*how, options)
    assert through(*how, options | {"failIfNoFile": False}).batch("It").values("r") == [None, None]


def test_later_calculations_use_earlier_ones_and_temporary_fields_are_dropped():
    rate = {
        "field_name": "rate",
        "calc_type": "CONSTANT",
        "field_a": "0,5",
        "decimal_symbol": ",",
        "grouping_symbol": ".",
    }
    half = {"field_name": "a", "calc_type": "MULTIPLY", "field_a": "a", "field_b": "rate", "value_type": "Integer"}
    outcome = through(
        ["a:Number"], [[5]], "Calculator", {"calculation": [rate | {"value_type": "Number", "remove": True}, half]}
    )
    assert (outcome.names("It"), outcome.rows("It")) == (["a", "a_1"], [(5.0, 3)])


@pytest.mark.parametrize(
    ("function", "types", "values", "cause"),
    [
        ("ADD", "II", [2**63 - 1, 1], "Calculating 'r' (ADD): The result is outside the range of an Integer"),
        ("DIVIDE", "II", [1, 0], "Division by zero"),
        ("DIVIDE", "BB", [1, "0.00"], "Division by zero"),
        ("DIVIDE", "SI", ["1", 1], "'a' is a String, and this needs a number"),
        ("ADD", "I", [1], "has no field B"),
        ("COPY_FIELD", "I", [1], "needs a value type"),
        ("ROUND_CUSTOM_1", "NI", [1, 9], "9 is not a rounding mode"),
        ("ROUND_2", "NI", [1, 10**9], "the limit is 1000"),
        ("MULTIPLY", "SI", ["a", 10**12], "would pass the limit"),
        ("HEX_TO_BYTE_DECODE", "S", ["4g"], "'g' is not a hexadecimal digit"),
        ("URL_DECODE", "S", ["100%"], "has a % without two hexadecimal digits"),
        ("URL_DECODE", "S", ["caf%E9"], "The byte 0xE9"),
        ("BYTE_TO_HEX_ENCODE", "S", ["Łódź"], "'Ł' does not fit in one byte"),
        ("HEX_TO_CHAR_DECODE", "S", ["D800"], "is not utf-16-be"),
        ("BASE64_DECODE", "S", ["a b"], "is not Base64"),
    ],
)
def test_errors_name_their_cause(function, types, values, cause):
    assert cause in failure(*arguments(function, types, values, "None"))


def test_an_unknown_function_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="the function 'CUBE'"):
        through(*arguments("CUBE", "I", [1], "Integer"))

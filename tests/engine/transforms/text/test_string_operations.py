import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.transforms.grids import listing, through


def operate(*operations, texts, field="text", **settings):
    listed = [{"in_stream_name": "text", **each} for each in operations]
    return through([field], [[text] for text in texts], "StringOperations", listing(*listed), **settings)


@pytest.mark.parametrize(
    ("operation", "text", "expected"),
    [
        ({"trim_type": "both", "lower_upper": "upper"}, " straße\t", "STRASSE"),
        ({"lower_upper": "1"}, "ÀB", "àb"),
        ({"init_cap": "yes"}, "o'NEIL van-der_x", "O'neil Van-Der_X"),
        ({"padding_type": "left", "pad_char": "abc", "pad_len": 6}, "12", "cabc12"),
        ({"padding_type": "right", "pad_char": "abc", "pad_len": 6}, "😀", "😀abca"),
        ({"padding_type": "left", "pad_char": "0", "pad_len": 2}, "123", "123"),
        ({"trim_type": "both", "padding_type": "left", "pad_char": "0", "pad_len": 2, "mask_xml": "cdata"}, " ", ""),
        ({"mask_xml": "escapexml"}, "a<'b'", "a&lt;&apos;b&apos;"),
        ({"mask_xml": "unescapehtml"}, "&eacute;", "é"),
        ({"mask_xml": "escapesql"}, "it's", "it''s"),
        ({"digits": "digits_only"}, "a1-2", "12"),
        ({"digits": "remove_digits", "remove_special_characters": "espace"}, "a1 b2", "ab"),
        ({"remove_special_characters": "crlf"}, "a\r\nb", "ab"),
    ],
)
def test_each_operation_changes_text_and_leaves_null(operation, text, expected):
    assert operate(operation, texts=[text, None]).rows("It") == [(expected,), (None,)]
    pairs = min(520, BATCH_ROWS)
    assert operate(operation, texts=[text, None] * pairs).rows("It") == [(expected,), (None,)] * pairs


def test_every_operation_reads_the_incoming_value():
    outcome = operate({"lower_upper": "upper"}, {"out_stream_name": "copy"}, texts=["a"])
    assert outcome.rows("It") == [("A", "a")]
    assert outcome.batch("It").layout["copy"].length == 100


def test_a_field_that_is_no_string_is_named():
    assert "'text' should be a String" in operate({}, texts=["1"], field="text:Integer", succeeds=False).log


def test_a_pad_length_that_is_no_number_is_an_error():
    padding = {"padding_type": "left", "pad_char": "0"}
    assert operate({**padding, "pad_len": "-"}, texts=["1"]).rows("It") == [("1",)]
    reason = operate({**padding, "pad_len": "${WIDTH}"}, texts=["1"], succeeds=False).result.reason
    assert "The pad length of field 'text' should be a whole number, not '${WIDTH}'" in reason

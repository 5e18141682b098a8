import json

import pytest

from engine.errors import UnsupportedError
from tests.engine.support import grid, numbers, pipeline, prepare, run, transform

ROWS = grid(
    "In",
    ["s", "i:Integer", "n:Number", "b:Boolean", "d:Date:yyyy-MM-dd"],
    [['a/"\u2028', 1, "12345678.9", "Y", "2024-01-31"], [None] * 5, ["c", 3, "2", "N", "2024-02-01"]],
)
SALES = grid("In", ["shop", "n:Integer", "extra"], [["a", 1, '{"k":[]}'], ["a", 2, None], ["b", None, '{"k":1}']])


def members(*names, **options):
    return {"field": [{"name": name, "element": name, **options} for name in names]}


def test_members_come_in_hops_order_and_spelling():
    writer = transform("Out", "JsonOutput", operation_type="outputvalue", fields=members("s", "i", "n", "b", "d"))
    assert run(pipeline(ROWS, writer)).rows("Out")[0][-1] == (
        '{"data":[{"b":true,"s":"a\\/\\"\\u2028","d":"2024-01-31","i":1,"n":1.23456789E7},'
        '{"b":null,"s":null,"d":null,"i":null,"n":null},{"b":false,"s":"c","d":"2024-02-01","i":3,"n":2.0}]}'
    )


def test_each_block_is_a_row_and_a_numbered_file(tmp_path):
    file = {"fileName": tmp_path / "new/out", "extension": "json", "createParentFolder": True}
    writer = transform("Out", "JsonOutput", operation_type="both", nrRowsInBloc=2, fields=members("n"), **file)
    documents = ['{"data":[{"n":1},{"n":2}]}', '{"data":[{"n":null}]}']
    assert run(pipeline(SALES, writer)).rows("Out") == [
        ("a", 2, None, documents[0]),
        ("b", None, '{"k":1}', documents[1]),
    ]
    assert [(tmp_path / f"new/out_{n}.json").read_text() for n in (0, 1)] == documents


def test_the_older_file_tags_are_read_and_rows_pass_through(tmp_path):
    (tmp_path / "out.js").write_text("old")
    file = {"name": tmp_path / "out", "extention": "js", "append": True}
    outcome = run(pipeline(SALES, transform("Out", "JsonOutput", jsonBloc="", fields=members("shop"), file=file)))
    assert (tmp_path / "out.js").read_text() == 'old{"":[{"shop":"a"},{"shop":"a"},{"shop":"b"}]}'
    assert len(outcome.rows("Out")) == 3


def enhanced(fields, **options):
    settings = {"operation_type": "outputvalue", "key_fields": {"key_field": {"key_field_name": "shop"}}} | options
    return run(pipeline(SALES, transform("Out", "EnhancedJsonOutput", fields=fields, **settings))).rows("Out")


@pytest.mark.parametrize(
    ("options", "documents"),
    [
        ({}, ['[{"n":1},{"n":2}]', '{"n":null}']),
        ({"use_arrays_with_single_instance": True, "jsonBloc": "r"}, ['{"r":[{"n":1},{"n":2}]}', '{"r":[{"n":null}]}']),
        ({"use_single_item_per_group": True}, ['{"n":[1,2]}', '{"n":[]}']),
        ({"json_prittified": True}, ['[ {\n  "n" : 1\n}, {\n  "n" : 2\n} ]', '{\n  "n" : null\n}']),
    ],
)
def test_enhanced_output_makes_a_document_of_each_group(options, documents):
    assert enhanced(members("n"), **options) == list(zip("ab", documents, strict=True))


def test_enhanced_output_embeds_or_merges_fragments_and_measures_the_text():
    assert enhanced(members("extra", json_fragment=True), json_size_field="size")[1] == ("b", '{"extra":{"k":1}}', 17)
    assert enhanced(members("extra", json_fragment=True, is_without_enclosing=True))[0] == ("a", '[{"k":[]},{}]')


def test_enhanced_output_writes_every_group_to_its_file(tmp_path):
    enhanced(
        members("n", remove_if_blank=True), operation_type="both", outputValue="v", file={"name": tmp_path / "out"}
    )
    assert (tmp_path / "out").read_text() == '[{"shop":"a","v":[{"n":1},{"n":2}]},{"shop":"b","v":{}}]'


def test_enhanced_output_splits_its_file(tmp_path):
    enhanced(members("n"), operation_type="writetofile", file={"name": tmp_path / "out", "split_output_after": 2})
    assert [(tmp_path / f"out_{n}").read_text() for n in (0, 1)] == ['[{"n":1},{"n":2}]', '{"n":null}']


def test_copies_may_not_write_one_file(tmp_path):
    writer = transform("Out", "JsonOutput", fields=members("n"), fileName=tmp_path / "out", copies=2)
    assert "Put the copy number" in run(pipeline(SALES, writer), succeeds=False).log


@pytest.mark.parametrize("size", [0, 1, 2, 4, 7, 9])
def test_each_block_leaves_with_its_last_row(size):
    writer = transform("Out", "JsonOutput", operation_type="outputvalue", nrRowsInBloc=size, fields=members("n"))
    blocks = [list(range(1, 8))[start : start + (size or 7)] for start in range(0, 7, size or 7)]
    rows = run(pipeline(*numbers(7), writer)).rows("Out")
    assert [(n, json.loads(text)) for n, text in rows] == [
        (block[-1], {"data": [{"n": n} for n in block]}) for block in blocks
    ]


@pytest.mark.parametrize("kind", ["JsonOutput", "EnhancedJsonOutput"])
@pytest.mark.parametrize("encoding", ["ISO-8859-1", "Shift_JIS", "UTF-16"])
def test_a_file_loses_no_letter_and_no_digit(tmp_path, kind, encoding):
    rows = grid("In", ["s", "big:BigNumber", "i:Integer"], [["Łódź ¥😀", "99999999999999.9999", 2**53 + 1]] * 2)
    options = {"jsonBloc": "data", "encoding": encoding, "fields": members("s", "big", "i")}
    run(pipeline(rows, transform("Out", kind, fileName=tmp_path / "out", **options)))
    written = json.loads((tmp_path / "out").read_text(encoding), parse_float=str)
    assert written == {"data": [{"s": "Łódź ¥😀", "big": "99999999999999.9999", "i": 2**53 + 1}] * 2}


def test_a_number_that_json_lacks_is_text():
    rows = grid("In", ["n:Number"], [["∞"], ["1"], [None]])
    writer = transform("Out", "JsonOutput", operation_type="outputvalue", fields=members("n"))
    assert run(pipeline(rows, writer)).rows("Out")[0][-1] == '{"data":[{"n":"Infinity"},{"n":1.0},{"n":null}]}'


@pytest.mark.parametrize("options", [{"fileAsCommand": True}, {"fileCompression": "GZip"}])
def test_options_that_no_dialog_sets_are_refused(options):
    with pytest.raises(UnsupportedError, match=r"fileAsCommand|compression 'GZip'"):
        prepare(pipeline(SALES, transform("Out", "JsonOutput", **options)))


@pytest.mark.parametrize("block", ["", "r{}"])
@pytest.mark.parametrize("pretty", [False, True])
def test_enhanced_output_lays_its_file_out_as_its_value(tmp_path, block, pretty):
    options = {"jsonBloc": block, "json_prittified": pretty, "file": {"name": tmp_path / "out"}, "key_fields": {}}
    [(document,)] = enhanced(members("n", "shop"), operation_type="both", **options)
    assert (tmp_path / "out").read_text() == document


def test_enhanced_output_emits_the_groups_before_a_bad_fragment():
    rows = grid("In", ["k", "j"], [["a", "99999999999999.999"], ["b", "oops"]])
    options = {"key_fields": {"key_field": {"key_field_name": "k"}}, "fields": members("j", json_fragment=True)}
    outcome = run(
        pipeline(rows, transform("Out", "EnhancedJsonOutput", operation_type="outputvalue", **options)), succeeds=False
    )
    assert outcome.rows("Out") == [("a", '{"j":99999999999999.999}')]
    assert "Field 'j' is marked as a JSON fragment. This is not valid JSON" in outcome.log


def test_enhanced_output_whose_field_nobody_reads_only_writes_its_file(tmp_path):
    writer = transform("Out", "EnhancedJsonOutput", fileName=tmp_path / "out", fields=members("n"))
    outcome = prepare(pipeline(*numbers(7), writer))
    outcome.copy("Out").write_listeners.clear()
    assert outcome.execution.run().success
    assert json.loads((tmp_path / "out").read_text()) == [{"n": n} for n in range(1, 8)]

import pytest

from tests.engine.support import grid, pipeline, run, transform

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
    assert run(pipeline(SALES, writer)).rows("Out") == [("a", 2, None, documents[0]), (None, None, None, documents[1])]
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

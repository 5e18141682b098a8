from decimal import Decimal

import pytest

from engine.transforms.json.json_input import JsonInput
from engine.values.sizes import BATCH_BYTES
from tests.engine.support import grid, pipeline, run, transform


def fields(*specs):
    """A field is "path" or "path Type", or a dict of tags."""
    declared = [
        each if isinstance(each, dict) else dict(zip(("path", "type"), each.split(), strict=False)) for each in specs
    ]
    return {"field": [{"name": f"f{n}", **each} for n, each in enumerate(declared)]}


def reading(documents, *specs, kind="JsonInput", **options):
    settings = {"IsInFields": True, "valueField": "j", "removeSourceField": True, "ignoreMissingPath": True} | options
    return grid("In", ["j"], [[each] for each in documents]), transform("Read", kind, fields=fields(*specs), **settings)


def read(documents, *specs, **options):
    return run(pipeline(*reading(documents, *specs, **options))).rows("Read")


def failure(documents, *specs, **options):
    return run(pipeline(*reading(documents, *specs, **options)), succeeds=False).log


def from_file(tmp_path, content, *specs, succeeds=True, **options):
    (tmp_path / "in.json").write_bytes(content)
    reader = transform("Read", "JsonInput", file={"name": tmp_path / "in.json"}, fields=fields(*specs), **options)
    return run(pipeline(reader), succeeds=succeeds)


def test_the_values_of_the_paths_are_lined_up_into_rows():
    rows = read(
        ['{"a":[{"x":1,"y":"p"},{"x":2}]}'], "$.a[*].x Integer", "$.a[*].y", "$.b[*]", rownum=True, rownum_field="n"
    )
    assert rows == [(1, "p", None, 1), (2, None, None, 2)]


def test_a_path_may_start_with_a_bracket():
    assert read(['[{"x":1},{"x":2}]'], "$[*].x Integer") == [(1,), (2,)]


def test_paths_that_find_different_numbers_of_values_fail():
    assert "$.id finds 1 values, but $.a[*] finds 2" in failure(['{"id":1,"a":[1,2]}'], "$.id", "$.a[*]")


def test_a_missing_path_fails_unless_it_is_ignored():
    assert "Nothing was found at the path $.b" in failure(['{"a":1}'], "$.b", ignoreMissingPath=False)
    assert read(['{"a":1}', None, "plain text"], "$.b") == [(None,)] * 3


def test_values_become_text_as_java_writes_them():
    document = '{"v":[2.50,1e10,true,{"k":"/"},["\\u2028"],0.12345678901234567890]}'
    texts = ["2.5", "1.0E10", "true", '{"k":"\\/"}', '["\\u2028"]', "0.12345678901234567890"]
    assert read([document], "$.v[*]") == [(text,) for text in texts]


def test_symbols_apply_only_to_numbers_in_quotes():
    field = {"path": "$.v[*]", "type": "BigNumber", "decimal": ",", "group": "."}
    assert read(['{"v":[2.5,"1.000,5",7]}'], field) == [(Decimal("2.5"),), (Decimal("1000.5"),), (7,)]


def test_half_a_character_is_an_error_for_its_row():
    outcome = run(pipeline(*reading(['["\\ud83d\\ude00", "a\\ud83d"]'], "$[*]")), succeeds=False)
    assert outcome.rows("Read") == [("😀",)]
    assert "Row 2: Field 'f0' holds \\uD83D, which is half of a character" in outcome.log


READERS = pytest.mark.parametrize(
    ("kind", "path"), [("JsonInput", "$[*].v"), ("JsonNormalizeInput", "v"), ("YamlInput", "v")]
)


@READERS
@pytest.mark.parametrize("differs", ["N", "Y"])
@pytest.mark.parametrize("count", [1, 8])
def test_null_stays_null_and_text_stays_as_it_is(kind, path, differs, count):
    document = '[{"v": ""}, {"v": null}, {}, {"v": " "}, {"v": "\\ud83d\\ude00"}]'
    steps = reading([document] * count, path, kind=kind)
    outcome = run(pipeline(*steps), properties={"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": differs})
    assert outcome.rows("Read") == [("",), (None,), (None,), (" ",), ("😀",)] * count


@READERS
@pytest.mark.parametrize("digits", ["99999999999999.999", "9007199254740993", "0.12345678901234567891", "1.0E+400"])
def test_a_long_number_keeps_its_digits(kind, path, digits):
    rows = read([f'[{{"v": {digits}}}]'], f"{path} BigNumber", path, kind=kind)
    assert rows == [(Decimal(digits), digits)]


def test_a_number_that_no_double_holds_is_an_error():
    assert "too large for a Number" in failure(["[1e400]"], "$[*] Number")


def test_short_and_long_numbers_are_added_up():
    assert read(['{"a":[0.5,0.25000000000000000001]}'], "$.a.sum() Number") == [(0.75,)]


def test_the_yaml_documents_before_a_bad_one_are_read():
    outcome = run(pipeline(*reading(["a: x\n---\na: y\n---\na: ["], "a", kind="YamlInput")), succeeds=False)
    assert outcome.rows("Read") == [("x",), ("y",)]


@pytest.mark.parametrize("value", ['"%s"', '{"a":"%s"}'])
def test_large_values_are_converted_a_batch_at_a_time(tmp_path, monkeypatch, value):
    built = []
    monkeypatch.setattr(JsonInput, "emit", lambda _, batch: built.append((len(batch), batch.size)))
    from_file(tmp_path, f"[{','.join([value % ('x' * 100_000)] * 400)}]".encode(), "$[*]")
    assert sum(rows for rows, _ in built) == 400
    assert max(size for _, size in built) < 1.1 * BATCH_BYTES


def test_loose_json_is_read_as_hop_reads_it():
    assert read(["{a:[{x:'it\\'s',},{x:b c}]}"], "$.a[*].x") == [("it's",), ("b c",)]


def test_a_null_repeats_the_value_before_across_documents():
    assert read(['{"a":"x"}', "{}", '{"a":"y"}'], {"path": "$.a", "repeat": True}) == [("x",), ("x",), ("y",)]


def test_the_limit_counts_rows():
    assert read(["[1,2]", "[3,4]", "[5]"], "$.[*] Integer", limit=3) == [(1,), (2,), (3,)]


def test_rows_of_nulls_are_dropped_if_the_setting_says_so():
    definition = pipeline(*reading(['[{"a":1},{}]'], "$.[*].a Integer"))
    assert run(definition, properties={"HOP_JSON_INPUT_INCLUDE_NULLS": "N"}).rows("Read") == [(1,)]


def test_a_bad_document_and_a_bad_value_go_down_the_error_hop():
    steps = reading(['{"a":1}', '{"a":', '{"a":"x"}', '{"a":4}'], "$.a Integer", rownum=True, rownum_field="n")
    hops = [("In", "Read"), ("Read", "Good"), ("Read", "Bad")]
    sinks = transform("Good", "Dummy"), transform("Bad", "Dummy")
    outcome = run(pipeline(*steps, *sinks, hops=hops, errors=[("Read", "Bad")]))
    assert outcome.rows("Good") == [(1, 1), (4, 2)]
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [
        ('{"a":', "JsonInput001"),
        ('{"a":"x"}', "JsonInput001"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_with_its_details(tmp_path, encoding):
    options = {
        "include": True,
        "include_field": "file",
        "rownum": True,
        "rownum_field": "n",
        "extensionFieldName": "ext",
    }
    outcome = from_file(tmp_path, '{"a":"é"}'.encode(encoding), "$.a", addresultfile=True, **options)
    assert outcome.rows("Read") == [("é", str(tmp_path / "in.json"), 1, "json")]
    assert len(outcome.result.files) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a":1}\n{"a":2}', "More follows the JSON document at line 2"),
        (b"<html>", "not valid JSON"),
        (b"", "is empty"),
        (b'{"a":"x"}', "[x] to Integer"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=["lines", "html", "empty", "value", "deep"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    log = from_file(tmp_path, content, "$.a Integer", succeeds=False).log
    assert cause in log
    assert "in.json" in log


def test_an_empty_file_can_be_skipped(tmp_path):
    outcome = from_file(tmp_path, b"", "$.a", IsIgnoreEmptyFile=True)
    assert (outcome.names("Read"), outcome.rows("Read")) == (["f0"], [])


def normalized(document, *specs, **options):
    return read([document], *specs, kind="JsonNormalizeInput", **options)


def test_normalize_flattens_each_record():
    document = '{"r":[{"a":{"b":1,"c":["/"]}},{"a":null}]}'
    assert normalized(document, "a_b Integer", "a_c", recordPath="$.r[*]", fieldSeparator="_") == [
        (1, '["/"]'),
        (None, None),
    ]


def test_normalize_takes_the_items_of_an_array_that_the_path_finds():
    assert normalized('[{"a":"x"},{"a":"y"}]', "a") == [("x",), ("y",)]


def test_normalize_limits_depth_and_unwraps_arrays():
    document = '{"a":{"b":{"c":1}},"l":[{"d":2}]}'
    assert normalized(document, "a.b", "l.d", maxFlattenDepth=1, arrayHandling="SINGLE_ELEMENT") == [('{"c":1}', "2")]
    assert "'l' is an array of 1" in failure([document], "l", kind="JsonNormalizeInput", arrayHandling="ERROR")
    assert "A record has no 'z'" in failure([document], "z", kind="JsonNormalizeInput", ignoreMissingField=False)


def test_yaml_gives_a_row_for_each_document_item_and_list_value():
    text = "name: a\nports: [1, 2]\nmore: {k: yes}\n---\n- name: b\n- name: c\n"
    rows = read([text], "name", "ports Integer", "more", kind="YamlInput")
    assert rows == [("a", 1, "{k:  true}"), ("a", 2, "{k:  true}"), ("b", None, None), ("c", None, None)]


def test_a_yaml_date_is_in_utc():
    assert read(["day: 1970-01-02"], "day Date", kind="YamlInput") == [(86_400_000,)]


def test_yaml_that_runs_code_or_multiplies_is_refused():
    assert "not valid YAML" in failure(["a: !!python/name:os.getcwd"], "a", kind="YamlInput")
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    assert "aliases in the YAML expand" in failure([bomb], "a12", kind="YamlInput")


def test_yaml_has_hops_numbers_and_texts():
    assert read(["a: 1e3\nb: 1.5e3\nc: ="], "a Number", "b", "c", kind="YamlInput") == [(1000.0, "1500.0", "=")]

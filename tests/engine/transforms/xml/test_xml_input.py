import pytest

from tests.engine.support import grid, pipeline, run, transform

ITEMS = '<r xmlns:p="u:p"><i id="1" p:z="9"><a> x </a><p:b>2</p:b><c>t<![CDATA[<d>]]></c></i><i id="2"><a/></i></r>'
BOMB = (
    '<!DOCTYPE r [<!ENTITY e0 "laugh">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    + "]><r><i>&e10;</i></r>"
)


def reader(*paths, **options):
    declared = [each if isinstance(each, dict) else {"xpath": each} for each in paths]
    fields = {"field": [{"name": f"f{n}", **each} for n, each in enumerate(declared)]}
    return transform("Read", "getXMLData", fields=fields, **{"loopxpath": "/r/i", **options})


def read(document, *paths, **options):
    steps = grid("In", ["x"], [[document]]), reader(*paths, IsInFields=True, XmlField="x", **options)
    return [row[1:] for row in run(pipeline(*steps)).rows("Read")]


def saved(tmp_path, content):
    (tmp_path / "in.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "in.xml"


def test_a_computed_number_has_all_its_digits_and_no_exponent():
    paths = ["a * 10000000000", "a div 3", "-a * 0", "number(b)", "a div 0"]
    assert read("<r><i><a>3.5</a></i></r>", *paths) == [("35000000000", "1.1666666666666667", "0", "NaN", "Infinity")]


def test_each_node_of_the_loop_is_a_row():
    attribute = {"xpath": "id", "element_type": "attribut", "type": "Integer"}
    rows = read(
        ITEMS, attribute, {"xpath": "a", "trim_type": "both", "repeat": True}, "p:b", "@p:z", "c", "count(../i)"
    )
    assert rows == [(1, "x", "2", "9", "t<d>", "2"), (2, "x", "", "", "", "2")]


def test_a_single_node_is_given_as_xml():
    nodes = [{"xpath": path, "result_type": "singlenode"} for path in ("c", "@id", "missing")]
    assert read(ITEMS, *nodes)[0] == ("<c>t<![CDATA[<d>]]></c>", 'id="1"', "")


def test_a_default_namespace_needs_no_prefix():
    document = '<r xmlns="u:d"><i><div>6</div><or>2</or></i></r>'
    assert read(document, "div div or", "*[name()='or']", "pre0:div", loopxpath="r/i[div and or]") == [("3", "2", "6")]


def test_the_loop_may_be_over_attributes():
    assert read(ITEMS, ".", "../a", loopxpath="/r/i/@id") == [("1", " x "), ("2", "")]


def test_a_token_stands_for_the_value_of_an_earlier_field():
    document = """<r><i k="it's"/><v k="it's">found</v></r>"""
    assert read(document, "@k", "../v[@k=@_f0-]", usetoken=True) == [("it's", "found")]


@pytest.mark.parametrize("prune", ["", "/r/i", "/r"])
def test_pruning_gives_the_same_rows(tmp_path, prune):
    file = saved(tmp_path, "<r v='k'>" + "".join(f"<i><n>{n}</n><i/></i>" for n in range(3000)) + "</r>")
    outcome = run(pipeline(reader({"xpath": "n", "type": "Integer"}, "../@v", file={"name": file}, prunePath=prune)))
    assert outcome.rows("Read") == [(n, "k") for n in range(3000)]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ('<?xml version="1.0" encoding="ISO-8859-1"?><r><i>é</i></r>'.encode("latin-1"), "UTF-8"),
        ("<r><i>é</i></r>".encode("latin-1"), "ISO-8859-1"),
        ("<r><i>é</i></r>".encode("utf-16"), "UTF-8"),
        ('<!DOCTYPE r SYSTEM "absent.dtd" [<!ENTITY e "é">]><r><i>&e;</i></r>'.encode("utf-8-sig"), ""),
    ],
    ids=["declared", "option", "utf-16", "entity"],
)
def test_both_readers_read_a_file_however_it_is_saved(tmp_path, content, option):
    file = saved(tmp_path, content)
    assert run(pipeline(reader(".", file={"name": file}, encoding=option))).rows("Read") == [("é",)]
    events = transform("Read", "XMLInputStream", filename=file, encoding=option, includeXmlDataValueField=True)
    assert ("é",) in run(pipeline(events)).rows("Read")


def test_a_rejected_row_has_the_fields_that_were_read_before_the_bad_one():
    steps = (
        grid("In", ["x"], [["<r><i a='k'>x</i></r>"], ["<r>"]]),
        reader("@a", {"xpath": ".", "type": "Integer"}, IsInFields=True, XmlField="x"),
    )
    outcome = run(pipeline(*steps, transform("Bad", "Dummy"), errors=[("Read", "Bad")]))
    assert [(*row[1:3], row[-1]) for row in outcome.rows("Bad")] == [
        ("k", None, "GetXMLData001"),
        (None, None, "GetXMLData002"),
    ]


def test_a_document_is_validated_if_the_option_says_so(tmp_path):
    file = saved(tmp_path, "<!DOCTYPE r [<!ELEMENT r EMPTY>]><r><i/></r>")
    assert "declared EMPTY" in run(pipeline(reader(".", file={"name": file}, validating=True)), succeeds=False).log


@pytest.mark.parametrize("kind", ["whole", "pruned", "events"])
def test_external_entities_are_not_read_and_a_bomb_is_refused(tmp_path, kind):
    (tmp_path / "secret").write_text("classified")
    external = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]><r><i>&e;</i></r>'
    for document, cause in ((external, "never read"), (BOMB, "amplification")):
        file = saved(tmp_path, document)
        step = reader(".", file={"name": file}, prunePath="/r/i" * (kind == "pruned"))
        if kind == "events":
            step = transform("Read", "XMLInputStream", filename=file, includeXmlDataValueField=True)
        outcome = run(pipeline(step), succeeds=False)
        assert cause in outcome.log
        assert "classified" not in outcome.log + str([batch.rows() for batch in outcome.written["Read"]])


def stream(**options):
    columns = ("DataTypeDescription", "XmlElementID", "XmlParentElementID", "XmlPath", "XmlDataName", "XmlDataValue")
    return transform("Read", "XMLInputStream", **{f"include{name}Field": True for name in columns}, **options)


def test_the_stream_gives_a_row_for_each_event():
    document = '<p:r xmlns:p="u"> <a k="1">x &amp; y<![CDATA[z]]></a></p:r>'
    step = stream(sourceFromInput=True, sourceFieldName="x", enableNamespaces=True, enableTrim=True)
    assert [row[1:] for row in run(pipeline(grid("In", ["x"], [[document]]), step)).rows("Read")] == [
        ("START_DOCUMENT", 0, None, "", None, None),
        ("START_ELEMENT", 1, 0, "/p:r", "p:r", None),
        ("NAMESPACE", 1, 0, "/p:r", "p", "u"),
        ("START_ELEMENT", 2, 1, "/p:r/a", "a", None),
        ("ATTRIBUTE", 2, 1, "/p:r/a", "k", "1"),
        ("CHARACTERS", 2, 1, "/p:r/a", "a", "x & y"),
        ("CDATA", 2, 1, "/p:r/a", "a", "z"),
        ("END_ELEMENT", 2, 1, "/p:r/a", "a", None),
        ("END_ELEMENT", 1, 0, "/p:r", "p:r", None),
        ("END_DOCUMENT", 0, None, "", None, None),
    ]


def test_the_stream_takes_file_names_from_a_field_and_skips_and_limits_rows(tmp_path):
    names = grid("In", ["file"], [[saved(tmp_path, ITEMS)]])
    rows = run(pipeline(names, stream(filename="file", nrRowsToSkip=1, rowLimit=2))).rows("Read")
    assert [row[1:] for row in rows] == [("START_ELEMENT", 1, 0, "/r", "r", None)]


def test_outside_a_predicate_the_position_is_0_and_the_last_one_1_as_in_hop():
    paths = ["position()", "concat(last(), '[last()')", "../i[position() = last()]/@id"]
    assert read(ITEMS, *paths) == [("0", "1[last()", "2")] * 2


def test_the_stream_places_an_empty_element_and_the_end_of_the_document_as_hop_does(tmp_path):
    places = {"includeXmlLocationLineField": True, "includeXmlLocationColumnField": True}
    step = transform("Read", "XMLInputStream", filename=saved(tmp_path, "<r><a/><b></b></r>\n"), **places)
    assert run(pipeline(step)).rows("Read") == [(1, column) for column in (1, 1, 4, 4, 8, 11, 15, 19)]

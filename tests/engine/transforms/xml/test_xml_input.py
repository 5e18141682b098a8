import pytest
from lxml import etree

from engine.formats.xml import field_paths as field_reader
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
    for document, cause in (
        (external, "never read"),
        (BOMB, "amplification" if kind == "events" else "entities that multiply"),
    ):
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


GROUP = (
    '<g n="{0}"><h k="h{0}"><batch>{0}</batch></h><i id="1"><a>2</a></i><!--c--><i id="2"><a>3</a></i>'
    '<h k="x"><batch>9</batch></h><i id="3"><a>4</a></i><i id="4"><a>5</a></i><v k="2">two</v></g>'
)
OUTWARD = [
    "../h/batch",
    "../../g[1]/@n",
    "/r/g[last()]/h/@k",
    "//batch",
    "ancestor::g/h[2]/batch",
    "parent::*/v/text()",
    "count(../i)",
    "concat(../h/batch, '],(', @id, normalize-space(../v))",
    "a * ../h/batch - sum(../i/a)",
    "(a + ../h/batch) div 2",
    "../i/a = a + 1",
    "not(../none) and @id = 2",
    "count(../h | a)",
    "substring(../v, @id) = 'wo'",
    "concat(name(), boolean(../none), ../@n)",
    "preceding-sibling::h[1]/batch",
    "preceding-sibling::h[2]/batch",
    "preceding-sibling::i[1]/@id",
    "following-sibling::h[1]/@k",
    "a - following-sibling::i[1]/a",
]


@pytest.mark.parametrize("namespace", ["", ' xmlns="u:d"'])
def test_paths_that_lead_out_of_the_row_give_what_xpath_gives(namespace):
    groups = [GROUP.format(1) + GROUP.format(2), GROUP.format(3)]
    documents = grid("In", ["x"], [[f"<r{namespace}>{each}</r>"] for each in groups])
    rows = run(pipeline(documents, reader(*OUTWARD, IsInFields=True, XmlField="x", loopxpath="//i"))).rows("Read")
    nodes = [node for each in groups for node in etree.XML(f"<r>{each}</r>").iter("i")]
    assert [row[1:] for row in rows] == [tuple(node.xpath(f"string({path})") for path in OUTWARD) for node in nodes]


@pytest.mark.parametrize(
    "path", ["../h/batch", "/r/h/batch", "//batch", "ancestor::r/h/batch", "concat(@id, ../h/batch)"]
)
def test_a_path_that_leads_out_of_the_row_is_searched_once(monkeypatch, path):
    searches, compile_path = [], field_reader.compiled_as_text

    def counting(text, *rest, **options):
        find = compile_path(text, *rest, **options)
        return lambda node, **values: searches.append(text) or find(node, **values)

    monkeypatch.setattr(field_reader, "compiled_as_text", counting)
    assert read(f"<r><h><batch>b</batch></h>{'<i/>' * 20}</r>", path) == [("b",)] * 20
    assert sum("batch" in text for text in searches) == 1


def test_pruning_never_hides_a_value_from_a_field(tmp_path):
    rows = "".join(f"<i><n>{n}</n>{' ' * 20_000}</i>" for n in range(9))
    options = {"file": {"name": saved(tmp_path, f"<r><h>first</h>{rows}<f>last</f></r>")}, "prunePath": "/r/i"}
    assert run(pipeline(reader("../h", "preceding-sibling::h[1]", **options))).rows("Read") == [("first",) * 2] * 9
    for path, last in (("preceding-sibling::i[2]/n", "6"), ("count(../i)", "9"), ("/r/i[1]/n", "0")):
        assert run(pipeline(reader(path, **options))).rows("Read")[-1] == (last,)
    assert "../f needs what comes later" in run(pipeline(reader("../f", **options)), succeeds=False).log


def test_what_is_missing_or_nil_is_null_where_that_differs_from_empty_text():
    nil = 'xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:nil="true"'
    document = grid("In", ["x"], [[f'<r><e/><i k=""><a/></i><i/><i><a {nil}/></i></r>']])
    paths = [
        "a",
        "./a",
        "@k",
        "../e",
        "../none",
        "preceding-sibling::i[1]/@k",
        {"xpath": "b", "result_type": "singlenode"},
    ]
    properties = {"HOP_EMPTY_STRING_DIFFERS_FROM_NULL": "Y"}
    outcome = run(pipeline(document, reader(*paths, IsInFields=True, XmlField="x")), properties=properties)
    assert [row[1:] for row in outcome.rows("Read")] == [
        ("", "", "", "", None, None, None),
        (None, None, None, "", None, "", None),
        (None, None, None, "", None, None, None),
    ]
    events = run(pipeline(document, stream(sourceFromInput=True, sourceFieldName="x")), properties=properties)
    assert {(row[1], row[-1]) for row in events.rows("Read")[:6]} >= {("START_ELEMENT", None), ("ATTRIBUTE", "")}


def test_the_rows_before_a_fault_are_emitted(tmp_path):
    file = saved(tmp_path, "<r><i>1</i><i>2</i><i>3</r>")
    pruned = run(pipeline(reader(".", file={"name": file}, prunePath="/r/i")), succeeds=False)
    assert pruned.rows("Read") == [("1",), ("2",)]
    events = run(pipeline(stream(filename=file)), succeeds=False)
    assert [row[-1] for row in events.rows("Read") if row[-1]] == ["1", "2"]


def test_a_document_past_a_limit_is_refused_in_plain_words(tmp_path):
    log = run(pipeline(reader(".", file={"name": saved(tmp_path, "<i>" * 3000)})), succeeds=False).log
    assert "in.xml nests its elements more than 2,048 deep, at line 1. Look for unclosed" in log
    assert "XML_PARSE" not in log


def test_a_pruned_part_may_have_no_rows(tmp_path):
    file = saved(tmp_path, "<r><g><h>a</h><i/></g><g/><g/><g><h>b</h><i/></g><g/><g/></r>")
    step = reader("../h", file={"name": file}, loopxpath="/r/g/i", prunePath="/r/g")
    assert run(pipeline(step)).rows("Read") == [("a",), ("b",)]

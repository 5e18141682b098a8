import zipfile

import pytest
from lxml import etree

from tests.engine.support import grid, pipeline, run, transform

ROWS = grid("In", ["s", "n:Number"], [['<>"\n€]]>', "1234.5678"], [None, None]])


def add_xml(*fields, rows=ROWS, **options):
    step = transform("Add", "AddXML", xml_repeat_element="R", fields={"field": list(fields)}, **options)
    return [row[-1] for row in run(pipeline(rows, step)).rows("Add")]


def test_add_xml_writes_hops_bytes():
    fields = [
        {"name": "s", "element": "z", "attribute": True},
        {"name": "n", "attribute": True, "format": "0"},
        {"name": "s"},
        {"name": "n"},
    ]
    declaration = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    assert add_xml(*fields, encoding="ISO-8859-1") == [
        f'{declaration}<R n="1235" z="&lt;&gt;&#34;&#xA;&#8364;]]&gt;">'
        '<s>&lt;&gt;"\n&#8364;]]&gt;</s><n>1,234.568</n></R>',
        f'{declaration}<R n="" z=""><s></s><n></n></R>',
    ]


def test_add_xml_omits_nulls_and_puts_an_attribute_on_its_parent_or_else_the_root():
    rows = grid("In", ["a", "b"], [["x", "1"], [None, "2"]])
    fields = [{"name": "a"}, {"name": "b", "attribute": True, "attributeParentName": "a"}]
    assert add_xml(*fields, rows=rows, file={"omitXMLheader": True, "omitNullValues": True}) == [
        '<R><a b="1">x</a></R>',
        '<R b="2"/>',
    ]


@pytest.mark.parametrize(
    ("element", "text", "cause"), [("a b", "x", "'a b' cannot be the name"), ("a", "$[01]", "U+0001")]
)
def test_what_xml_cannot_hold_is_named(element, text, cause):
    source = transform("In", "GetVariable", fields={"field": {"name": "s", "variable": text, "type": "String"}})
    step = transform("Add", "AddXML", fields={"field": {"name": "s", "element": element}})
    assert cause in run(pipeline(source, step), succeeds=False).log


def test_xml_output_writes_hops_bytes(tmp_path):
    fields = [
        {"name": "n", "content_type": "Attribute", "format": "0.0"},
        {"name": "s"},
        {"name": "n", "element": "m", "nullif": "-"},
    ]
    file = {"name": tmp_path / "out", "extention": "xml"}
    run(pipeline(ROWS, transform("Out", "XMLOutput", file=file, name_space="u:x", fields={"field": fields})))
    assert (tmp_path / "out.xml").read_text() == (
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        '<Rows xmlns="u:x">\n<Row n="1234.6"> <s>&lt;>"\n€]]&gt;</s> <m>1234.5678</m></Row>\n'
        "<Row> <s/> <m>-</m></Row>\n</Rows>\n"
    )


def test_xml_output_splits_zips_and_encodes(tmp_path):
    file = {"name": tmp_path / "out", "extension": "xml", "splitevery": 1, "zipped": True}
    run(pipeline(ROWS, transform("Out", "XMLOutput", file=file, encoding="ISO-8859-1")))
    parts = [zipfile.ZipFile(tmp_path / f"out_0000{n}.zip").read(f"out_0000{n}.xml") for n in (1, 2)]
    assert b"&#x20ac;" in parts[0]
    assert [etree.fromstring(part).findtext("Row/s") for part in parts] == ['<>"\n€]]>', ""]


def join(target, sources, succeeds=True, **options):
    streams = {"targetXmlTransform": "T", "targetXmlField": "t", "sourceXmlTransform": "S", "sourceXmlField": "s"}
    step = transform(
        "Join", "XMLJoin", valueXmlField="v", joinCompareField="k", omitXMLHeader=True, **streams, **options
    )
    steps = grid("T", ["t"], [[target]]), grid("S", ["s", "k"], sources), step
    return run(pipeline(*steps, hops=[("T", "Join"), ("S", "Join")]), succeeds=succeeds)


def test_a_join_appends_every_source_and_keeps_namespaces():
    outcome = join(
        '<r z="1" xmlns="u" xmlns:p="v" a="2"><h/></r>', [["<p:a/>", ""], ["<b>é</b>", ""]], targetXPath="//h"
    )
    assert outcome.rows("Join")[0][1] == '<r xmlns="u" xmlns:p="v" a="2" z="1"><h><p:a/><b>é</b></h></r>'


def test_a_complex_join_finds_the_place_of_each_row():
    target, options = """<r><h k="1"/><h k="it's"><e/>t</h></r>""", {"complexJoin": True, "targetXPath": "//h[@k='?']"}
    outcome = join(target, [["<a>1</a>", "it's"], ["<b><c/></b>", "1"]], omitNullValues=True, **options)
    assert outcome.rows("Join")[0][1] == """<r><h k="1"/><h k="it's">t<a>1</a></h></r>"""
    assert "no element at //h[@k='3']" in join(target, [["<a/>", "3"]], succeeds=False, **options).log
    assert "not well-formed" in join(target, [["<a>", "1"]], succeeds=False, **options).log


def node(name, *children, **options):
    return {"name": name, "children": {"node": list(children)}, **options}


ORDERS = grid(
    "In", ["id:Integer", "price:Number", "more"], [[1, "2", "<x><y a='1'/></x>"], [1, None, None], [2, "3", None]]
)
LINE = node(
    "line",
    node("price", mapped_field="price", format="0.00"),
    node("more", kind="DocumentFragment", mapped_field="more"),
    loop=True,
)
TREE = node(
    "orders", node("order", node("id", kind="Attribute", mapped_field="id"), LINE, group_by=True, mapped_field="id")
)


def test_the_advanced_output_groups_rows_and_describes_them_in_a_schema(tmp_path):
    options = {
        "blank_line_after_xml_decl": True,
        "generate_xsd": True,
        "doctype_root": "orders",
        "doctype_system": "o.dtd",
    }
    run(
        pipeline(
            ORDERS,
            transform(
                "Out", "AdvancedXMLOutput", tree=TREE, file={"name": tmp_path / "out", "extension": "xml"}, **options
            ),
        )
    )
    assert (tmp_path / "out.xml").read_text() == (
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        '<!DOCTYPE orders SYSTEM "o.dtd">\n<orders>\n'
        '<order id="1">\n<line><price>2.00</price><x><y a="1"/></x></line>\n<line/>\n</order>\n'
        '<order id="2">\n<line><price>3.00</price></line>\n</order>\n</orders>\n'
    )
    schema = etree.XMLSchema(file=str(tmp_path / "out.xsd"))
    assert schema.validate(etree.XML('<orders><order id="1"><line><price>2</price></line></order></orders>'))
    assert not schema.validate(etree.XML('<orders><order id="x"/></orders>'))


def test_the_advanced_output_gives_each_part_as_a_value():
    tree = node("r", node("i", mapped_field="id", loop=True))
    step = transform(
        "Out", "AdvancedXMLOutput", tree=tree, operation_type="outputvalue", compact_file=True, file={"splitevery": 2}
    )
    rows = run(pipeline(ORDERS, step)).rows("Out")
    assert [(row[0], row[-1].partition("?>")[2]) for row in rows] == [
        (1, "<r><i>1</i><i>1</i></r>"),
        (2, "<r><i>2</i></r>"),
    ]


def test_copies_may_not_write_one_file(tmp_path):
    writer = transform("Out", "XMLOutput", file={"name": tmp_path / "out"}, copies=2)
    assert "Put the copy number" in run(pipeline(ROWS, writer), succeeds=False).log


def test_xml_output_escapes_more_in_a_long_text_as_hop_does(tmp_path):
    rows = grid("In", ["s"], [["123456789&>"], ["1234567890&>"]])
    run(pipeline(rows, transform("Out", "XMLOutput", file={"name": tmp_path / "out"})))
    assert (tmp_path / "out").read_text().splitlines()[2:4] == [
        "<Row><s>123456789&amp;></s></Row>",
        "<Row><s>1234567890&amp;&gt;</s></Row>",
    ]


def test_rows_leave_the_advanced_output_with_its_formats(tmp_path):
    step = transform("Out", "AdvancedXMLOutput", tree=TREE, file={"name": tmp_path / "out"})
    assert [row[1] for row in run(pipeline(ORDERS, step)).text("Out")] == ["2.00", None, "3.00"]


def test_an_advanced_output_without_rows_is_no_result_file(tmp_path):
    file = {"name": tmp_path / "out", "add_to_result_filenames": True}
    outcome = run(pipeline(grid("In", ["id"], []), transform("Out", "AdvancedXMLOutput", tree=TREE, file=file)))
    assert (etree.parse(tmp_path / "out").getroot().tag, outcome.result.files) == ("orders", {})


def test_a_join_refuses_a_target_that_it_would_lose():
    streams = {"targetXmlTransform": "T", "targetXmlField": "t", "sourceXmlTransform": "S", "sourceXmlField": "s"}
    steps = grid("T", ["t"], [["<a/>"], ["<b/>"]]), grid("S", ["s"], []), transform("Join", "XMLJoin", **streams)
    assert "2 rows with different XML" in run(pipeline(*steps, hops=[("T", "Join"), ("S", "Join")]), succeeds=False).log


def test_the_advanced_output_keeps_a_fragments_text_and_emits_the_rows_before_a_bad_one(tmp_path):
    tree = node("r", node("i", node("f", kind="DocumentFragment", mapped_field="s"), loop=True))
    step = transform("Out", "AdvancedXMLOutput", tree=tree, file={"name": tmp_path / "out"}, encoding="ISO-8859-1")
    run(pipeline(grid("In", ["s"], [["Ł <b/> <b/>z"]]), step))
    assert b"<i>&#x141; <b/><b/>z</i>" in (tmp_path / "out").read_bytes()
    outcome = run(pipeline(grid("In", ["s"], [["<a/>"], ["<a>"]]), step), succeeds=False)
    assert outcome.rows("Out") == [("<a/>",)]

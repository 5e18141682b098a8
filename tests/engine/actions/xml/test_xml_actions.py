import pytest

DTD = "<!ELEMENT r (a)><!ELEMENT a EMPTY>"
STYLESHEET = (
    '<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">'
    '<output method="text" encoding="ISO-8859-1"/><param name="p"/>'
    '<template match="/"><value-of select="concat(., $p)"/></template></stylesheet>'
)


@pytest.mark.parametrize(
    ("condition", "limit", "succeeds"),
    [
        ("success_if_no_errors", "", False),
        ("success_if_bad_formed_files_less", 2, True),
        ("success_if_bad_formed_files_less", 1, False),
        ("success_when_at_least", 1, True),
        ("success_when_at_least", 2, False),
    ],
)
def test_well_formed_files_are_counted_and_judged(tmp_path, act, condition, limit, succeeds):
    for name, content in {"good.xml": "<!--c--><r><a/><a/></r>", "bad.xml": "<r>", "other.txt": "x"}.items():
        (tmp_path / name).write_text(content)
    folder = {"source_filefolder": tmp_path, "wildcard": r".*\.xml"}
    options = {
        "success_condition": condition,
        "nr_errors_less_than": limit,
        "resultfilenames": "only_bad_formed_filenames",
    }
    outcome = act("XML_WELL_FORMED", folder, succeeds=succeeds, **options)
    assert [file.location.name for file in outcome.result.files.values()] == ["bad.xml"]


def test_a_file_is_validated_against_a_schema(tmp_path, act):
    document, schema = tmp_path / "in.xml", tmp_path / "s.xsd"
    schema.write_text('<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="n" type="int"/></schema>')
    document.write_text("<n>1</n>")
    act("XSD_VALIDATOR", xmlfilename=document, xsdfilename=schema)
    document.write_text("<n>x</n>")
    assert "Line 1" in act("XSD_VALIDATOR", succeeds=False, xmlfilename=document, xsdfilename=schema).log


@pytest.mark.parametrize(("body", "succeeds"), [("<r> <a/></r>", True), ("<r/>", False)])
def test_a_file_is_validated_against_a_dtd_in_it_or_beside_it(tmp_path, act, body, succeeds):
    document, dtd = tmp_path / "in.xml", tmp_path / "r.dtd"
    dtd.write_text(DTD)
    for start, internal in (("", False), (f'<?xml version="1.0" standalone="yes"?><!DOCTYPE r [{DTD}]>', True)):
        document.write_text(start + body)
        log = act("DTD_VALIDATOR", succeeds=succeeds, xmlfilename=document, dtdfilename=dtd, dtdintern=internal).log
        assert ("does not follow the DTD" in log) is not succeeds


def test_a_dtd_may_not_pull_in_other_files(tmp_path, act):
    (document := tmp_path / "in.xml").write_text("<r/>")
    (dtd := tmp_path / "r.dtd").write_text('<!ENTITY % more SYSTEM "other.dtd">%more;')
    assert "never read" in act("DTD_VALIDATOR", succeeds=False, xmlfilename=document, dtdfilename=dtd).log


def test_a_transformed_file_is_written_unless_it_exists(tmp_path, act):
    (document := tmp_path / "in.xml").write_text("<r>é</r>")
    (stylesheet := tmp_path / "t.xsl").write_text(STYLESHEET)
    names = {"xmlfilename": document, "xslfilename": stylesheet, "outputfilename": tmp_path / "out.txt"}
    act("XSLT", parameters={"parameter": {"name": "p", "field": "!"}}, **names)
    act("XSLT", iffileexists=1, **names)
    assert "exists" in act("XSLT", succeeds=False, iffileexists=2, **names).log
    act("XSLT", iffileexists=0, **names)
    assert [file.read_bytes() for file in sorted(tmp_path.glob("out*.txt"))] == [b"\xe9!", b"\xe9"]

import subprocess
import sys
from pathlib import Path

import pytest

from tests.engine.support import START, action, grid, pipeline, run, transform, workflow

SCHEMA = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}</xs:schema>'
NUMBER_SCHEMA = SCHEMA.format('<xs:element name="n" type="xs:int"/>')
NAMES_SCHEMA = '<n xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:noNamespaceSchemaLocation="{}">1</n>'
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def stylesheet(body, version="1.0"):
    return (
        f'<xsl:stylesheet version="{version}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
        f'<xsl:param name="p"/><xsl:template match="/">{body}</xsl:template></xsl:stylesheet>'
    )


@pytest.fixture
def files(tmp_path):
    def save(**contents):
        for name, content in contents.items():
            (tmp_path / name).write_text(content)
        return [tmp_path / name for name in contents]

    return save


def transformed(source, succeeds=True, **options):
    named = {"xslfilefielduse": True, "xslfilefield": "xsl", "xslfieldisafile": not isinstance(source, str)}
    step = transform(
        "T", "XSLT", fieldname="x", parameters={"parameter": {"name": "p", "field": "p"}}, **named, **options
    )
    outcome = run(pipeline(grid("In", ["x", "xsl", "p"], [["<r>é</r>", source, "'q\""]]), step), succeeds=succeeds)
    return outcome.rows("T")[0][-1] if succeeds else outcome.log


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({}, f"{DECLARATION}<a><b>é'q\"</b></a>"),
        ({"indent": "yes"}, f"{DECLARATION}\n<a>\n   <b>é'q\"</b>\n</a>"),
        ({"omit-xml-declaration": "yes", "encoding": "US-ASCII"}, "<a><b>&#233;'q\"</b></a>"),
        ({"method": "text"}, "é'q\""),
        ({"method": "text", "encoding": "US-ASCII"}, "é'q\""),
    ],
)
def test_a_stylesheet_takes_parameters_and_output_properties(properties, expected):
    listed = {"outputproperty": [{"name": name, "value": value} for name, value in properties.items()]}
    assert (
        transformed(stylesheet('<a><b><xsl:value-of select="concat(r, $p)"/></b></a>'), outputproperties=listed)
        == expected
    )


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_stylesheet_file_includes_others_but_reads_no_external_entity(files, version):
    (secret,) = files(secret="classified")
    part = stylesheet("<xsl:value-of select=\"document('data')\"/>", version=version)
    top = '<include href="part"/><output method="text"/>'
    main = f'<stylesheet version="{version}" xmlns="http://www.w3.org/1999/XSL/Transform">{top}</stylesheet>'
    source, *_ = files(main=main, part=part, data="<d>plain</d>")
    assert transformed(source) == "plain"
    files(data=f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><d>&e;</d>')
    # Saxon passes over the entity, and libxslt fails.
    assert "classified" not in transformed(source, succeeds=version == "2.0")


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_stylesheet_from_a_field_reads_no_file(files, version):
    (secret,) = files(secret="<s>classified</s>")
    source = stylesheet(f"<xsl:value-of select=\"document('{secret.as_uri()}')\"/>", version=version)
    assert "The stylesheet failed" in transformed(source, succeeds=False)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_the_functions_of_xslt_2_work_whatever_version_is_declared(version):
    source = stylesheet('<a><xsl:value-of select="upper-case(r)"/></a>', version=version)
    assert transformed(source) == f"{DECLARATION}<a>É</a>"


def test_characters_are_escaped_as_in_hop():
    source = stylesheet('<a b="&quot;&#10;"><xsl:comment>&amp;quot;</xsl:comment>x&#13;</a>')
    assert transformed(source) == f'{DECLARATION}<a b="&#34;&#xA;"><!--&quot;-->x&#xD;</a>'


def validated(documents, **options):
    step = transform("V", "XSDValidator", xmlstream="x", addvalidationmsg=True, **options)
    return [row[1:] for row in run(pipeline(grid("In", ["x"], [[each] for each in documents]), step)).rows("V")]


def test_each_row_is_validated_against_a_schema_and_its_parts(files):
    schema, _ = files(main=SCHEMA.format('<xs:include schemaLocation="part"/>'), part=NUMBER_SCHEMA)
    good, wrong, broken = validated(["<n>1</n>", "<n>x</n>", "<n>"], xdsfilename=schema)
    assert good == (True, None)
    assert (wrong[0], broken[0]) == (False, False)
    assert "'x' is not a valid value" in wrong[1]
    assert "not well-formed" in broken[1]


def test_a_document_may_name_a_local_schema_only(files):
    _, *documents = files(
        s=NUMBER_SCHEMA, local=NAMES_SCHEMA.format("s"), remote=NAMES_SCHEMA.format("http://127.0.0.1:9/s")
    )
    words = {"outputstringfield": True, "ifxmlvalid": "good", "ifxmlunvalid": "bad"}
    local, remote = validated(documents, xmlsourcefile=True, xsdsource="noneed", allowExternalEntities=True, **words)
    assert (local, remote[0]) == (("good", None), "bad")
    assert "is not fetched" in remote[1]


COLLECTED_ELSEWHERE = """
import gc, pathlib, sys, threading
from tests.engine.support import run

gc.disable()
print(len(run(pathlib.Path(sys.argv[1])).rows("X")))
# The size gives the collector a stack that no earlier thread had.
threading.stack_size(256 << 20)
threading.Thread(target=gc.collect).start()
"""


def test_xslt_2_survives_a_collection_of_garbage_on_another_thread(tmp_path):
    """In a process of its own, which Saxon would end."""
    (tmp_path / "x.xsl").write_text(stylesheet('<a><xsl:value-of select="upper-case(r)"/></a>', version="2.0"))
    step = transform("X", "XSLT", fieldname="x", xslfilename=tmp_path / "x.xsl", copies=2)
    (tmp_path / "x.hpl").write_text(pipeline(grid("In", ["x"], [["<r>a</r>"], ["<r>b</r>"]]), step))
    command = [sys.executable, "-c", COLLECTED_ELSEWHERE, tmp_path / "x.hpl"]
    done = subprocess.run(command, cwd=Path(__file__).parents[4], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["2"])


def test_a_text_with_a_letter_that_its_encoding_lacks_does_not_replace_the_file(files):
    document, style, output = files(x="<r>Łódź</r>", xsl=stylesheet('<xsl:value-of select="."/>'), out="old")
    properties = [{"name": "method", "value": "text"}, {"name": "encoding", "value": "ISO-8859-1"}]
    names = {"xmlfilename": document, "xslfilename": style, "outputfilename": output, "ifFileExists": -1}
    step = action("T", "XSLT", outputproperties={"outputproperty": properties}, **names)
    assert "ISO-8859-1 has no 'Ł'" in run(workflow(START, step), succeeds=False).log
    assert output.read_text() == "old"

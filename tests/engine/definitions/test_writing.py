import copy
import difflib
import re
from pathlib import Path

import pytest

from engine.connectors.files.listing import ListEntry
from engine.definitions.document import Note, Parameter
from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.parsing import parse_definition
from engine.definitions.pipeline import PipelineHop, TransformStep
from engine.definitions.writing import write_definition
from engine.errors import DefinitionError
from engine.runtime.registry import options_of
from engine.transforms.grouping.sort_rows import SortKey, SortRowsOptions
from tests.engine.definitions.samples import every_type, filled, holding
from tests.engine.support import START, grid, pipeline, transform, workflow

FILE = """<?xml version='1.0' encoding="UTF-8"?>
<!-- Café -->
<pipeline>
  <info>
    <name>old</name>
    <name_sync_with_filename>Y</name_sync_with_filename>
    <description />
  </info>
  <order>
    <!-- The only hop -->
    <hop><from>Read</from><to>Sort</to><enabled>y</enabled></hop>
  </order>
  <transform>
    <name>Read</name>
    <type>TableInput</type>
    <sql>SELECT &apos;&#233;&apos; AS a&#xd;
FROM orders
WHERE a &#60;> &#34;b&#34;</sql>
    <later kind="a > b">kept</later>
  </transform>
  <transform>
    <name>Sort</name>
    <type>SortRows</type>
    <fields>
      <!-- About a -->
      <field><name>a</name><presorted>Y</presorted></field> <!-- More about a -->
      <field><name>b</name></field>
      <field><name>c</name><later>1</later></field>
    </fields>
    <description>
      <![CDATA[a < b]]>
    </description>
  </transform>
</pipeline>
"""


def encoded(name, codec, mark=""):
    return lambda text: (mark + text.replace("UTF-8", name)).encode(codec, "xmlcharrefreplace")


FORMS = {
    "plain": str.encode,
    "BOM": encoded("UTF-8", "utf-8", "\ufeff"),
    "BOM against the declaration": encoded("ISO-8859-1", "utf-8", "\ufeff"),
    "UTF-16 LE": encoded("UTF-16", "utf-16-le", "\ufeff"),
    "UTF-16 BE": encoded("UTF-16", "utf-16-be", "\ufeff"),
    "Latin-1": encoded("ISO-8859-1", "latin-1"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no declaration": lambda text: text.partition("\n")[2].encode(),
}


def opened(text=FILE, uri=""):
    definition = parse_definition(text.encode() if isinstance(text, str) else text, uri)
    for step in definition.steps:
        options_of("transform" if definition.kind == "pipeline" else "action", step)
    return definition


def changes(definition):
    lines = (content.decode().splitlines() for content in (definition.content, write_definition(definition)))
    return [line[0] + line[1:].strip() for line in difflib.ndiff(*lines) if line[0] in "+-"]


def test_the_examples_are_saved_as_they_were_opened():
    files = list((Path(__file__).parents[3] / "examples").rglob("*.h[pw][lf]"))
    assert len(files) > 1
    for file in files:
        assert write_definition(opened(file.read_bytes(), file.as_uri())) == file.read_bytes()


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_edit_changes_its_own_lines_in_the_files_own_way(form):
    definition = opened(form(FILE), "file:///new.hpl")
    assert write_definition(definition) == form(FILE)
    read, sort = definition.transforms
    read.options.sql = read.options.sql.replace("orders", "é € <x>\nJOIN y")
    sort.description = sort.description.replace("a < b", "b & c")
    definition.properties.description = "New"
    definition.hops.append(PipelineHop(source="Sort", target="Read", enabled=False))
    hop = "\n    <hop>\n      <from>Sort</from>\n      <to>Read</to>\n      <enabled>N</enabled>\n    </hop>"
    expected = FILE.replace("orders", "é € &lt;x&gt;\nJOIN y").replace("a < b", "b & c")
    expected = expected.replace("<description />", "<description>New</description>").replace("</hop>", "</hop>" + hop)
    assert write_definition(definition) == form(expected)


@pytest.mark.parametrize("text", ["]]>", "a\r\nb", "€", " ", "", "<!-- -->&amp;"])
def test_any_text_comes_back_from_where_cdata_was(text):
    definition = opened(FORMS["Latin-1"](FILE))
    definition.transforms[1].description = text
    assert opened(write_definition(definition)).transforms[1].description == text


def test_a_character_that_xml_cannot_hold_is_refused_by_name():
    definition = opened()
    definition.transforms[0].options.sql = "a\x01"
    with pytest.raises(DefinitionError, match=r"<sql> holds the character U\+0001"):
        write_definition(definition)


def test_rows_keep_their_comments_and_unknown_tags_when_they_move():
    definition = opened()
    definition.transforms[1].options = SortRowsOptions(keys=[SortKey(name="c"), SortKey(name="a")])
    assert """<fields>
      <field><name>c</name><later>1</later></field>
      <!-- About a -->
      <field><name>a</name><presorted>Y</presorted></field> <!-- More about a -->
    </fields>""" in write_definition(definition).decode()


def test_a_large_grid_gets_a_column():
    definition = opened(pipeline(grid("Grid", ["a"], [[n] for n in range(150)])))
    for line in definition.transforms[0].options.lines:
        line.items.append("new")
    saved = write_definition(definition)
    assert re.sub(rb"\s+<item>new</item>", b"", saved) == definition.content
    assert saved.count(b"<item>new</item>") == 150


def test_the_comments_beside_what_is_deleted_stay():
    definition = opened()
    del definition.hops[0], definition.transforms[1].options.keys[0]
    assert changes(definition) == [
        "-<hop><from>Read</from><to>Sort</to><enabled>y</enabled></hop>",
        "-<field><name>a</name><presorted>Y</presorted></field> <!-- More about a -->",
        "+<!-- More about a -->",
    ]


def test_changes_to_the_source_and_to_the_options_are_both_saved():
    definition = copy.deepcopy(opened())
    read = definition.transforms[0]
    read.source.set("name", "Query")
    read.source.set("sql", "SELECT 1")
    read.options.limit, read.x = "5", 7
    saved = opened(write_definition(definition)).transforms[0]
    assert (saved.name, saved.options.sql, saved.options.limit, saved.x) == ("Query", "SELECT 1", "5", 7)
    assert write_definition(definition) == write_definition(definition)


def test_a_pasted_step_of_an_unknown_type_keeps_its_tags():
    definition = opened()
    node = Node("transform", children=[Node("name", "Odd"), Node("type", "Odd"), Node("own", "1")])
    definition.transforms.append(pasted := read_options(TransformStep, node))
    pasted.name = "Odd 2"
    assert changes(definition) == [
        *("+<transform>", "+<name>Odd 2</name>", "+<type>Odd</type>", "+<own>1</own>", "+</transform>")
    ]


def test_a_name_that_no_longer_follows_the_file_is_saved():
    definition = opened(uri="file:///new.hpl")
    definition.properties.named_after_file = False
    assert opened(write_definition(definition), "file:///other.hpl").name == "new"


def test_a_workflow_has_its_own_spellings():
    definition = opened(workflow(START))
    definition.properties.version, definition.actions[0].x = "2", 5
    definition.properties.parameters.append(Parameter(name="DAY"))
    definition.notes.append(Note(text="Hello"))
    added = "".join(changes(definition))
    assert all(tag in added for tag in ("<workflow_version>2<", "<xloc>5<", "<name>DAY<", "<note>Hello<"))
    assert "<GUI>" not in added


@options
class Spelt:
    now: str = tag("now", "earlier", default="")
    count: int = 0


def respelt(value, **tags):
    definition = parse_definition(pipeline(transform("It", "Any", **tags)).encode())
    definition.transforms[0].options = value
    source = parse_definition(write_definition(definition)).transforms[0].source
    return {node.name: node.text for node in source.children[2:] if node.name != "distribute"}


def test_an_option_is_written_where_it_was_read():
    assert respelt(Spelt(now="b"), earlier="a") == {"earlier": "b"}
    assert respelt(Spelt(now="b"), NOW="", earlier="a") == {"NOW": "", "earlier": "b"}
    assert respelt(Spelt(now="b")) == {"now": "b"}


def test_an_old_spelling_that_hop_passes_over_gets_todays_beside_it():
    definition = opened(pipeline(transform("It", "TextFileInput2", fields={"field": {"nullif": "a"}})))
    definition.transforms[0].options.fields[0].null_if = "b"
    [field] = opened(write_definition(definition)).transforms[0].source.all("fields/field")
    assert [(node.name, node.text) for node in field.children] == [("nullif", "b"), ("null_string", "b")]


def test_an_emptied_option_does_not_fall_back_to_an_older_spelling():
    assert respelt(Spelt(), now="a", earlier="b") == {"now": ""}


def test_a_value_that_cannot_be_read_can_be_mended():
    assert respelt(Spelt(now="a", count=2), earlier="a", count="two") == {"earlier": "a", "count": "2"}


def test_an_old_list_of_files_keeps_its_shape():
    listed = "<file><name>a</name><filemask>x</filemask><name>b</name><filemask/><type>CSV</type></file>"
    definition = opened(pipeline(transform("It", "TextFileInput2", file=None)).replace("<file></file>", listed))
    entries = definition.transforms[0].options.files.entries
    entries[:] = [entries[1], ListEntry(name="c", required=True)]
    [saved] = opened(write_definition(definition)).transforms
    assert saved.options.files.entries == entries
    assert [node.text for node in saved.source.all("file/name") + saved.source.all("file/type")] == ["b", "c", "CSV"]


def test_every_option_of_every_type_reads_back_as_it_was_written():
    for role, plugin_id, cls in every_type():
        definition = holding(role, plugin_id, None)
        for wanted in (filled(cls, 0), filled(cls, 1), cls()):
            definition.steps[0].options = wanted
            definition = opened(write_definition(definition))
            [step] = definition.steps
            assert (step.name, step.type, step.options, step.unknown_tags) == ("Step 0", plugin_id, wanted, [])

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.transforms.text_files.line_format import LineFormat
from engine.transforms.text_files.output_options import OutputField, TextFile, TextFileOutputOptions, formatted
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType

TEXTS = st.text(" \r\n\"';,|.-1aé€", max_size=4)
VALUES = {
    HopType.STRING: TEXTS,
    HopType.INTEGER: st.integers(-2000, 2000),
    HopType.NUMBER: st.floats(-2000, 2000),
    HopType.BOOLEAN: st.booleans(),
    HopType.BINARY: TEXTS.map(str.encode),
    HopType.DATE: st.integers(0, 2**41),
}
OPTIONS = st.builds(
    TextFileOutputOptions,
    file=st.builds(TextFile, padded=st.booleans(), fast_dump=st.booleans()),
    separator=st.sampled_from([";", ",", ".", "||", "€", ""]),
    enclosure=st.sampled_from(['"', "'", "-", '""', ""]),
    enclosure_forced=st.booleans(),
    enclosure_fix_disabled=st.booleans(),
    line_format=st.sampled_from(["DOS", "UNIX", "CR", "None"]),
    encoding=st.sampled_from(["UTF-8", "windows-1252", "UTF-16"]),
)


@settings(max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data(), OPTIONS, st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3))
def test_many_rows_are_written_as_a_few_are(data, options, kinds):
    layout = Layout(Field(f"f{number}", kind) for number, kind in enumerate(kinds))
    listed = st.builds(OutputField, name=st.sampled_from(layout.names), null_text=TEXTS, length=st.integers(-1, 3))
    rows = data.draw(st.lists(st.tuples(*(st.none() | VALUES[kind] for kind in kinds)), min_size=1, max_size=3))
    fields = data.draw(st.lists(listed, max_size=3))
    writer = LineFormat(options, fields, str)
    few, many = (Batch.from_rows(formatted(layout, fields), rows * times) for times in (1, FEW_ROWS))
    assert writer.lines(many) == writer.lines(few) * FEW_ROWS == b"".join(writer.each_line(many))
    assert writer.each_line(many) == writer.each_line(few) * FEW_ROWS

import csv
import io
from codecs import BOM_UTF8

import polars as pl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from engine.formats.delimited.blocks import Blocks
from engine.formats.delimited.csv_records import CsvRecords
from engine.formats.delimited.record_ends import RecordEnds
from engine.formats.delimited.shares import Divider
from engine.formats.delimited.splitting import Splitter
from engine.locations import LocalLocation

quickly = settings(max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
noise = st.lists(st.sampled_from([*'a,,"" \\:é\0\ufeff', "x^", '"a"', '","', "\n", "\r\n", "\r"]), max_size=12).map(
    "".join
)
cells = st.text('ab,"\r\n é', max_size=4)
well_formed = st.lists(st.sampled_from([",", ",", "\n", "\r\n", "a", '"a"', '""', '"\n,"', '"\r\n"'])).map("".join)


def exactly(splitter, line):
    fields = splitter.split_line(line)
    count, fields = len(fields), [text or "" for text in fields] if splitter.keeps_empty else fields
    return *(fields + [None] * splitter.width)[: splitter.width], max(count, splitter.width)


def rows_of(frame):
    return [(*row[:-1], max(row[-1], len(row) - 1)) for row in frame.rows()]


def records_of(splitter, text):
    return [line for line, _ in splitter.record_pattern(r"\r?\n").findall(text)]


@quickly
@given(noise | well_formed, st.integers(1, 3), st.booleans())
def test_a_block_that_polars_reads_has_the_exact_fields(text, width, keeps_empty):
    splitter = Splitter(width, ",", '"', keeps_empty=keeps_empty)
    if text and (split := splitter.split_block(text.encode())):
        frame, punctuation = split
        records = records_of(splitter, text + "\n" * (not text.endswith("\n")))
        assert rows_of(frame) == [exactly(splitter, record) for record in records]
        assert punctuation.field_counts.to_list() == [len(splitter.split_line(each)) for each in records]


@pytest.mark.parametrize("block", [b'"a","b"\r\n', b'a,"say ""hi"""\n"",b', b'"two\nlines",b\n'])
def test_usual_enclosures_never_need_the_exact_path(block):
    assert Splitter(2, ",", '"').split_block(block)


@quickly
@given(
    st.lists(noise, max_size=4),
    st.integers(1, 3),
    st.sampled_from([",", "::"]),
    st.sampled_from(['"', ""]),
    st.sampled_from(["", "\\"]),
    st.booleans(),
)
def test_lines_split_together_as_they_do_one_by_one(lines, width, separator, enclosure, escape, keeps_empty):
    splitter = Splitter(width, separator, enclosure, escape, forgiving=True, keeps_empty=keeps_empty)
    frame = splitter.split_lines(pl.Series(lines, dtype=pl.String))
    assert rows_of(frame) == [exactly(splitter, line) for line in lines]


@quickly
@given(
    st.lists(st.tuples(cells, cells), max_size=5),
    st.integers(1, 30),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_well_formed_rows_come_back_wherever_the_blocks_are_cut(rows, size, quoting):
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows([("h", "i"), *rows])
    content = text.getvalue().encode()
    splitter = Splitter(2, ",", '"')
    blocks = Blocks(chunks_of(content, size), RecordEnds(splitter))
    frames = CsvRecords(splitter, "hi", header=True, bare_newlines=False).frames(blocks)
    assert [row[:2] for frame in frames for row in frame.fill_null("").rows()] == rows


def chunks_of(content, size):
    return [content[start : start + size] for start in range(0, len(content), size)]


def filled_records(splitter, parts):
    pattern = splitter.record_pattern(r"[\r\n]+")
    return [line for part in parts for line, _ in pattern.findall(part.decode()) if line]


@quickly
@given(st.lists(noise).map("".join), st.integers(1, 30), st.sampled_from(['"', "é", '""']), st.sampled_from(["", "\\"]))
def test_no_block_ends_inside_a_record(text, size, enclosure, escape):
    splitter = Splitter(2, ",", enclosure, escape)
    blocks = list(Blocks(chunks_of(text.encode(), size), RecordEnds(splitter)))
    assert b"".join(blocks) == text.encode()
    assert filled_records(splitter, blocks) == filled_records(splitter, [text.encode()])


@quickly
@example(text="\r\n\ra", copies=7, enclosure='"', mark=BOM_UTF8)
@given(st.lists(noise).map("".join), st.integers(2, 7), st.sampled_from(['"', ""]), st.sampled_from([b"", BOM_UTF8]))
def test_the_shares_of_a_file_are_its_whole_records(tmp_path, text, copies, enclosure, mark):
    content = mark + b"h\n" + text.encode()
    (tmp_path / "in.csv").write_bytes(content)
    splitter = Splitter(2, ",", enclosure)
    divider, files = Divider(splitter, "", bare_newlines=False), [LocalLocation(tmp_path / "in.csv")]
    parts = [content[each.start : each.end] for n in range(copies) for each in divider.shares_of(files, n, copies)]
    assert b"".join(parts) == content
    assert filled_records(splitter, parts) == filled_records(splitter, [content])


def test_a_long_enclosed_field_is_scanned_once():
    content = b'1,"' + b'say ""hi""\n' * 1000 + b'"\n2,x\n'
    scanned = []

    class Counting(RecordEnds):
        def last_in(self, lines, **state):
            scanned.append(len(lines))
            return super().last_in(lines, **state)

    blocks = list(Blocks(chunks_of(content, 100), Counting(Splitter(2, ",", '"'))))
    assert b"".join(blocks) == content
    assert len(blocks) <= 2
    assert sum(scanned) <= len(content)


@pytest.mark.parametrize("line", [b"a,\xff\n", b'"\xff",b\n', b"a,b,\xff\n", b"a,\xff\r\n", b"\xc3,\xa9\n"])
def test_a_block_that_is_not_utf8_is_left_to_the_exact_path(line):
    assert Splitter(2, ",", '"').split_block(b"x,y\n" * 50_000 + line) is None

import csv
import io

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.transforms.text_files.blocks import Blocks
from engine.transforms.text_files.csv_records import CsvRecords
from engine.transforms.text_files.splitting import Splitter

quickly = settings(max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
noise = st.lists(st.sampled_from([*'a,,"" \\:é\0\ufeff', "x^", '"a"', '","', "\n", "\r\n", "\r"]), max_size=12).map(
    "".join
)
cells = st.text('ab,"\r\n é', max_size=4)
well_formed = st.lists(st.sampled_from([",", ",", "\n", "\r\n", "a", '"a"', '""', '"\n,"', '"\r\n"'])).map("".join)


def exactly(splitter, line):
    return tuple((splitter.split_line(line) + [None] * splitter.width)[: splitter.width])


def records_of(splitter, text):
    return [line for line, _ in splitter.record_pattern(r"\r?\n").findall(text)]


@quickly
@given(noise | well_formed, st.integers(1, 3))
def test_a_block_that_polars_reads_has_the_exact_fields(text, width):
    splitter = Splitter(width, ",", '"')
    if text and (split := splitter.split_block(text.encode())):
        frame, punctuation = split
        records = records_of(splitter, text + "\n" * (not text.endswith("\n")))
        assert frame.rows() == [exactly(splitter, record) for record in records]
        assert punctuation.has_short_rows(width) == any(len(splitter.split_line(each)) < width for each in records)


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
)
def test_lines_split_together_as_they_do_one_by_one(lines, width, separator, enclosure, escape):
    splitter = Splitter(width, separator, enclosure, escape, forgiving=True)
    assert splitter.split_lines(pl.Series(lines, dtype=pl.String)).rows() == [exactly(splitter, line) for line in lines]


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
    blocks = Blocks(content[start : start + size] for start in range(0, len(content), size))
    frames = CsvRecords(blocks, Splitter(2, ",", '"'), bare_newlines=False).frames("hi", at_start=True, header=True)
    assert [row for frame in frames for row in frame.fill_null("").rows()] == rows


@pytest.mark.parametrize("line", [b"a,\xff\n", b'"\xff",b\n', b"a,b,\xff\n", b"a,\xff\r\n", b"\xc3,\xa9\n"])
def test_a_block_that_is_not_utf8_is_left_to_the_exact_path(line):
    assert Splitter(2, ",", '"').split_block(b"x,y\n" * 50_000 + line) is None

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.expressions.javascript import source
from tests.engine.support import grid, pipeline, run, transform

LINES = Path(__file__).with_name("scripts.txt").read_text().splitlines()
CASES = dict(line.split(" -> ") for line in LINES if not line.startswith("#"))
FIELDS = ["s", "i:Integer", "b:Boolean", "d:Date:yyyy-MM-dd HH:mm:ss", "ts:Timestamp:yyyy-MM-dd HH:mm:ss.SSSSSSSSS"]
ROW = ["Ab c", 7, "N", "2024-02-29 13:14:15", "2024-02-29 13:14:15.123456789"]


def definition(scripts):
    script = {"jsScript_script": "s; i; b; d; ts; row; var value = String((0, eval)(String(script)))"}
    step = transform(
        "JS", "ScriptValueMod", jsScripts={"jsScript": script}, fields={"field": {"name": "value", "type": "String"}}
    )
    return pipeline(grid("In", [*FIELDS, "script"], [[*ROW, each] for each in scripts]), step)


def values_of(*scripts, zone="UTC"):
    return run(definition(scripts), properties={"user.timezone": zone}).batch("JS").values("value")


def test_scripts_give_what_they_give_in_hop(tmp_path):
    # In a process of its own, since V8 keeps the time zone that it starts with.
    (tmp_path / "a.hpl").write_text(definition(f"println(eval({script!r}))" for script in CASES))
    options = ["-l", "Error", "-s", "user.timezone=UTC", "-f", tmp_path / "a.hpl"]
    command = [sys.executable, "-m", "hopcontrol", "run", *options]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert dict(zip(CASES, printed, strict=False)) == CASES


def test_days_are_added_on_the_clock_and_hours_in_elapsed_time():
    start = 'str2date("2024-03-30 12:00", "yyyy-MM-dd HH:mm")'
    scripts = (f'date2str(dateAdd({start}, "{unit}", {count}), "dd HH:mm")' for unit, count in (("d", 1), ("hh", 24)))
    assert values_of(*scripts, zone="Europe/Berlin") == ["31 12:00", "31 13:00"]


def test_the_fiscal_date_counts_from_the_next_new_year():
    assert values_of('date2str(getFiscalDate(d, "01.02."), "yyyy-MM-dd")') == ["2025-01-29"]


def test_local_dates_count_days_and_months_as_java_does():
    assert values_of(
        "var D = java.time.LocalDate, U = java.time.temporal.ChronoUnit, j = new D.of(2024, 1, 31); j.toString()",
        "[j.plusMonths(1), j.minusMonths(2), j.plusMonths(1).plusYears(1), j.plusDays(30)].join(' ')",
        "[U.DAYS, U.WEEKS, U.MONTHS].map(unit => unit.between(j, D.parse('2024-02-29'))).join(' ')",
        "[j.isLeapYear(), j.plusMonths(11).dayOfYear, U.YEARS.between(j, D.of(2021, 2, 1))].join(' ')",
        "try { D.of(2023, 2, 29) } catch (error) { error.message }",
    ) == [
        "2024-01-31",
        "2024-02-29 2023-11-30 2025-02-28 2024-03-01",
        "29 4 0",
        "true 366 -2",
        "There is no date 2023-2-29",
    ]


def test_a_library_call_that_cannot_be_made_names_its_cause():
    calls = 'new B("x")', "B.ONE.divide(new B(3))", 'B.ONE.add("1")', "B.ONE.add(null)"
    failures = values_of(
        *(f"var B = java.math.BigDecimal; try {{ {call} }} catch (e) {{ e.message }}" for call in calls)
    )
    assert failures == [
        "'x' is not a number",
        "Java's divide failed: Inexact",
        "Java's add is not available for (BigDecimal, String)",
        "a value is null where Java needs one (NullPointerException)",
    ]


def test_hops_type_constants_have_their_names():
    assert values_of("var T = org.apache.hop.core.row.IValueMeta; String(T.typeCodes[T.TYPE_INTEGER])") == ["Integer"]


def test_files_are_written_copied_moved_and_read(tmp_path):
    assert values_of(
        f'var a = "{tmp_path}/a.txt", z = "{tmp_path}/new/b.txt"; touch(a); appendToFile(a, "x€"); getFileSize(a)',
        'copyFile(a, z, false); [isFile(z), getShortFilename(z), getFileExtension(z), loadFileContent(z, "UTF-8")]',
        'appendToFile(a, "y"); moveFile(a, z, false); fileExists(a)',
        "moveFile(a, z, true); deleteFile(a); [fileExists(a), loadFileContent(z), isFolder(getParentFoldername(z))]",
        'execProcess("echo a;b  $HOME")',
    ) == ["4", "true,b.txt,txt,x€", "true", "false,x€y,true", "a;b $HOME"]


def test_texts_longer_than_the_mailbox_pass_both_ways():
    assert values_of('var long = "é😀<".repeat(30000); escapeSql(long) === long') == ["true"]


@pytest.mark.parametrize(
    ("script", "needed"),
    [
        ("y = x * 2 + x.length + upper(x) // x === 1", False),
        ("y = x", True),
        ('y = "a" + "b"\nx ? 1 : 2', True),
        ("y = typeof x + 1", True),
        ("y = () => x", True),
        ("y = mine(x)", True),
        ('y = eval("x")', True),
    ],
)
def test_a_field_is_boxed_wherever_the_script_could_tell(script, needed):
    assert source.needs_box(script, "x") is needed


@settings(max_examples=200, deadline=1000)
@given(st.text("a/*\"'`\\[](){}=\n", max_size=30))
def test_a_script_without_rhinos_extras_is_left_as_it_is(script):
    assert source.for_v8(script) == script

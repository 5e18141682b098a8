import threading
from decimal import Decimal

import pytest

from engine.errors import UnsupportedError
from engine.expressions.javascript import v8
from engine.transforms.expressions import script_values
from engine.values.sizes import BATCH_ROWS
from tests.engine.support import grid, numbers, pipeline, prepare, run, save_metadata, transform

NUMBERS = grid("In", ["n:Integer"], [[1], [2], [3]])


def script(text, *fields, start="", end="", library=""):
    """A field is "name:Type", with ":replace" if it replaces one."""
    tabs = {"Main": (0, text), "Start": (1, start), "End": (2, end), "Library": (-1, library)}
    scripts = [
        {"jsScript_name": name, "jsScript_type": role, "jsScript_script": code} for name, (role, code) in tabs.items()
    ]
    declared = [
        {"name": name, "type": kind, "replace": bool(rest)}
        for name, kind, *rest in (each.split(":") for each in fields)
    ]
    return transform("JS", "ScriptValueMod", jsScripts={"jsScript": scripts}, fields={"field": declared})


def test_variables_last_from_row_to_row_and_from_batch_to_batch():
    rows = transform("In", "RowGenerator", limit=BATCH_ROWS + 1)
    step = script(
        "var last; const step = 2; let before = last; last = total += step", "before:Integer", start="let total = 0"
    )
    values = run(pipeline(rows, step)).batch("JS").values("before")
    assert (values[0], values[1], values[-1]) == (None, 2, 2 * BATCH_ROWS)


def test_results_take_their_declared_types():
    text = "n = 'n' + n; var whole = -7.9, real = 1 / 0, big = 0.1, flag = true, day = new Date(5), unset"
    fields = (
        "n:String:replace",
        "whole:Integer",
        "real:Number",
        "big:BigNumber",
        "flag:Boolean",
        "day:Timestamp",
        "unset:Date",
    )
    assert run(pipeline(NUMBERS, script(text, *fields))).rows("JS")[0] == (
        "n1",
        -7,
        float("inf"),
        Decimal("0.1"),
        True,
        5_000_000,
        None,
    )


@pytest.mark.parametrize("mention", ["", "row"])
def test_values_that_javascript_cannot_hold_pass_through_unharmed(mention):
    fields = ["id:Integer", "big:BigNumber:0.#", "at:Timestamp:yyyy-MM-dd HH:mm:ss.SSSSSSSSS", "raw:Binary"]
    source = grid("In", fields, [[2**63 - 1, "1234567890.1234567890123", "1960-01-02 03:04:05.123456789", "é"], [1]])
    step = script(
        f"var a = id, b = big, c = at, d = raw; {mention}", "a:Integer", "b:BigNumber", "c:Timestamp", "d:Binary"
    )
    outcome = run(pipeline(source, step))
    assert outcome.rows("JS") == [row * 2 for row in outcome.rows("In")]


@pytest.mark.parametrize("statement", ["throw 'no'", "half = 'x'", "half = 1e30", "null.x", "(function f() { f() })()"])
def test_only_the_bad_row_takes_the_error_hop(statement):
    steps = NUMBERS, script(f"var half = n / 2; if (n == 2) {statement}", "half:Integer"), transform("Bad", "Dummy")
    outcome = run(pipeline(*steps, errors=[("JS", "Bad")]))
    assert outcome.rows("JS") == [(1, 0), (3, 1)]
    assert [(row[0], row[-1]) for row in outcome.rows("Bad")] == [(2, "SCR-001")]


def test_without_an_error_hop_the_first_error_ends_the_run_and_names_its_line():
    outcome = run(pipeline(NUMBERS, script("writeToLog('b', 'saw ' + n)\nif (n == 2) nothing()")), succeeds=False)
    assert "nothing is not defined (line 2 of Main)" in outcome.log
    assert "saw 2" in outcome.log
    assert "saw 3" not in outcome.log


def test_a_syntax_error_fails_the_run_even_with_an_error_hop():
    outcome = run(pipeline(NUMBERS, script("} {"), transform("Bad", "Dummy"), errors=[("JS", "Bad")]), succeeds=False)
    assert "Main cannot be compiled" in outcome.log


@pytest.mark.parametrize(
    ("status", "kept", "errors"), [("SKIP", [(1,), (3,)], 0), ("ABORT", [(1,)], 0), ("ERROR", [(1,)], 1)]
)
def test_the_status_skips_a_row_or_ends_the_run(status, kept, errors):
    outcome = prepare(pipeline(NUMBERS, script(f"pipeline_Status = n == 2 ? {status}_PIPELINE : CONTINUE_PIPELINE")))
    assert outcome.execution.run().errors == errors
    assert outcome.rows("JS") == kept


def test_put_row_adds_rows_in_order_also_from_the_end_script():
    each = """var word = 'own', copy = createRowCopy(getOutputRowMeta().size());
        copy[1] = 'put';
        if (n == 2) putRow(copy)"""
    outcome = run(pipeline(NUMBERS, script(each, "word:String", end="putRow([9, 'end'])")))
    assert outcome.rows("JS") == [(1, "own"), (2, "put"), (2, "own"), (3, "own"), (9, "end")]


def test_rows_that_one_row_becomes_are_not_all_held_at_once():
    step = script(f"for (var k = 0; n == 1 && k < {BATCH_ROWS}; k++) putRow([k])")
    assert [len(batch) for batch in run(pipeline(NUMBERS, step)).written["JS"]] == [BATCH_ROWS, 3]


def test_a_library_tab_and_for_each_work():
    library = "const sum = (items) => { var total = 0; for each (var item in items) total += item; return total }"
    step = script("var total = sum([n, 10])", "total:Integer", start="LoadScriptFromTab('Library')", library=library)
    assert run(pipeline(NUMBERS, step)).batch("JS").values("total") == [11, 12, 13]


def test_a_variable_that_is_set_is_seen_by_the_next_row_and_the_pipeline():
    outcome = run(pipeline(NUMBERS, script("var old = getVariable('V', '-'); setVariable('V', n, 'r')", "old:String")))
    assert outcome.batch("JS").values("old") == ["-", "1", "2"]
    assert outcome.execution.variables["V"] == "3"


def test_a_script_can_query_a_database(tmp_path):
    sqlite = {"pluginId": "SQLITE", "databaseName": str(tmp_path / "shop.db")}
    save_metadata(tmp_path, "rdbms", "shop", rdbms={"SQLITE": sqlite})
    step = script("""var found = fireToDB("shop", "SELECT 'a', 1 UNION SELECT 'b', " + n)[1].join()""", "found:String")
    assert run(pipeline(NUMBERS, step), home=tmp_path).batch("JS").values("found") == ["b,1", "b,2", "b,3"]


def test_no_rows_run_no_script_but_give_the_layout():
    outcome = run(pipeline(grid("In", ["n"], []), script("", "extra:Date", start="throw 1", end="throw 2")))
    assert outcome.names("JS") == ["n", "extra"]


@pytest.mark.parametrize(
    "body", ["", "try { java.lang.Thread.sleep(60000) } catch (error) {}", "execProcess('sleep 60')"]
)
def test_an_endless_script_can_be_stopped(body):
    outcome = prepare(pipeline(NUMBERS, script(f"writeToLog('b', 'looping'); while (true) {{ {body} }}")))
    looping = threading.Event()
    outcome.execution.log.listeners.append(lambda line: line.message == "looping" and looping.set())
    outcome.execution.start()
    assert looping.wait(20)
    outcome.execution.stop()
    assert outcome.execution.wait(10).stopped


def test_a_script_that_hoards_memory_fails_its_run_and_not_the_process(monkeypatch):
    monkeypatch.setattr("engine.expressions.javascript.v8.MAX_MEMORY", 64 << 20)
    step = script("var hoard = []; while (true) hoard.push(new Array(1e5).fill(1.5))")
    assert "memory it may use" in run(pipeline(NUMBERS, step), succeeds=False).log


def test_other_java_is_refused_before_the_run():
    with pytest.raises(UnsupportedError, match=r"'JS': the Java class java\.io\.File"):
        prepare(pipeline(NUMBERS, script("", end="new java.io.File('x')")))


def test_a_row_can_be_put_through_the_transform_object():
    step = script("var word = 'own'; if (n == 3) _transform_.putRow(rowMeta, [0, 'put'])", "word:String")
    assert run(pipeline(NUMBERS, step)).rows("JS") == [(1, "own"), (2, "own"), (0, "put"), (3, "own")]


def test_a_constant_is_seen_outside_its_block():
    step = script("for (const k of [n]) { const twice = 2 * k }", "twice:Integer")
    assert run(pipeline(NUMBERS, step)).batch("JS").values("twice") == [2, 4, 6]


@pytest.mark.parametrize("declared", ["var ", ""])
def test_a_result_may_have_the_name_of_the_function_that_makes_it(declared):
    step = script(f"{declared}twice = twice(n)\nfunction twice(x) {{ return 2 * x }}", "twice:Integer")
    assert run(pipeline(NUMBERS, step)).batch("JS").values("twice") == [2, 4, 6]


def test_a_result_that_does_not_fit_is_blamed_on_its_field_and_not_on_a_line():
    outcome = run(pipeline(NUMBERS, script("var whole = 1 / 0", "whole:Integer")), succeeds=False)
    assert outcome.result.reason.endswith("Field 'whole': the number Infinity is not a valid Integer")


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(script_values, "_MOST_UNITS", 2500)


@pytest.mark.parametrize(
    "text",
    [
        "var big = String(n).repeat(1000)",
        "var big = String(row[0]).repeat(1000)",
        "pipeline_Status = SKIP_PIPELINE; var big; if (n == 1) for (var k = 1; k < 10; k++)"
        " if (k != 5) putRow([k, String(k).repeat(1000)])",
    ],
)
def test_large_results_leave_a_few_at_a_time(little_room, text):
    rows = grid("In", ["n:Integer"], zip(range(1, 10)))
    step = script(f"if (n == 5) throw 'five'; {text}", "big:String")
    outcome = run(pipeline(rows, step, transform("Bad", "Dummy"), errors=[("JS", "Bad")]))
    assert outcome.rows("JS") == [(n, str(n) * 1000) for n in range(1, 10) if n != 5]
    assert outcome.batch("Bad").values("n") == [5]
    assert max(map(len, outcome.written["JS"])) <= 3


@pytest.mark.parametrize("part", ["big.substring(0, 20)", "new java.lang.String(big).substring(0, 20)"])
def test_a_large_text_is_not_kept_for_the_sake_of_a_part(monkeypatch, part):
    monkeypatch.setattr(v8, "MAX_MEMORY", 40 << 20)
    text = f"var big = n + 'x'.repeat(200000); var part = {part}"
    outcome = run(pipeline(*numbers(300), script(text, "part:String")))
    assert outcome.batch("JS").values("part")[-1] == "300" + "x" * 17


def test_java_strings_with_one_hash_stay_apart():
    text = "var of = text => new java.lang.StringBuilder(text).toString(), a = of('Aa'), b = of('BB')"
    step = script(f"{text}; var same = [a == b, a == of('Aa'), b == of('BB')].join()", "same:String")
    assert set(run(pipeline(NUMBERS, step)).batch("JS").values("same")) == {"false,true,true"}


def test_a_character_that_a_cut_goes_through_is_left_out():
    assert run(pipeline(NUMBERS, script("var cut = 'a😀'.substring(0, 2)", "cut:String"))).rows("JS")[0] == (1, "a")


@pytest.mark.parametrize(("zone", "hours"), [("Asia/Tokyo", 9), ("UTC", 0), ("America/New_York", -4)])
def test_each_run_in_a_process_has_its_own_zone(zone, hours):
    text = """
        var set = new Date(2024, 0, 1); set.setMonth(6); set.setHours(12);
        var local = [new Date(2024, 6, 1, 12), set, new Date("2024-07-01T12:00"), new Date("7/1/2024 12:00 PM")];
        var zoned = ["2024-07-01T14:00+02:00", "Jul 1 2024 12:00 GMT", "2024-07-01T12:00Z"].map(t => new Date(t));
        var seen = [...local.map(d => d.getUTCHours()), ...zoned.map(d => d.getHours()), set.getTimezoneOffset()].join()
    """
    outcome = run(pipeline(NUMBERS, script(text, "seen:String")), properties={"user.timezone": zone})
    assert outcome.rows("JS")[0][1] == ",".join(map(str, [12 - hours] * 4 + [12 + hours] * 3 + [-60 * hours]))


def test_an_older_language_version_is_refused():
    assert run(pipeline(NUMBERS, script("") | {"languageVersion": "ES6"})).rows("JS") == [(1,), (2,), (3,)]
    with pytest.raises(UnsupportedError, match=r"the language version '1\.7'"):
        prepare(pipeline(NUMBERS, script("") | {"languageVersion": "1.7"}))
    by_variable = pipeline(NUMBERS, script("") | {"languageVersion": "${V}"}, parameters={"V": "1.7"})
    assert "the language version '1.7'" in run(by_variable, succeeds=False).log


def test_large_fields_go_in_a_few_at_a_time(little_room):
    count = 8
    rows = grid("In", ["n:Integer", "text"], [(n, "x" * (1000 + n)) for n in range(count)])
    outcome = run(pipeline(rows, script("var size = text.length", "size:Integer")))
    assert [(n, size) for n, _, size in outcome.rows("JS")] == [(n, 1000 + n) for n in range(count)]
    assert max(map(len, outcome.written["JS"])) <= 2

"""A workflow that is continued does what is left, and nothing twice."""

from decimal import Decimal

import pytest

from engine.runtime.checkpoints.checkpoint import Checkpoint
from engine.runtime.checkpoints.entries import read_pages
from engine.runtime.checkpoints.fit import misfit
from engine.runtime.checkpoints.runs import record_run
from tests.engine.support import (
    FROM_RESULT,
    START,
    TO_RESULT,
    action,
    assign,
    grid,
    numbers,
    pipeline,
    prepare,
    save,
    save_metadata,
    say,
    transform,
    wait_until,
    workflow,
)

ABORT, FORK, JOIN = action("Abort", "ABORT"), action("Fork", "DUMMY", parallel=True), action("Join", "JOIN")
_HOPS = {">": "success", "!": "failure", "=": "always"}


def hops(text):
    """`a>b` is on success, `a!b` on failure, and `a=b` always."""
    return [(*each.split(sign), when) for each in text.split() for sign, when in _HOPS.items() if sign in each]


def work(name, text=None):
    """Notes its text as done."""
    return action(name, "WRITE_TO_FILE", filename="${PROJECT_HOME}/done", appendFile=True, content=f"{text or name} ")


def gate(name="gate", folder=None):
    """Fails with an error until it is mended."""
    return action(name, "WRITE_TO_FILE", filename=f"${{PROJECT_HOME}}/{folder or name}/passed", content="x")


def exists(name):
    return action(name, "FILE_EXISTS", filename=f"${{PROJECT_HOME}}/{name}")


class Jobs:
    """Runs `main.hwf` again and again on one checkpoint."""

    def __init__(self, home):
        self.home, self.pages, self.obstacle, self.count = home, [], "", 0
        # What was done when each page had been stored.
        self.done_at_pages = []
        self.mended = {}
        (home / "done").touch()

    @property
    def done(self):
        return " ".join((self.home / "done").read_text().split())

    def define(self, *actions, links=None, name="main.hwf", **tags):
        return save(self.home, name, workflow(START, *actions, hops=links and hops(links), **tags))

    def calling(self, name, *transforms, **options):
        return action(name, "PIPELINE", filename=save(self.home, f"{name}.hpl", pipeline(*transforms)), **options)

    def listing(self, *keys):
        return self.calling("list", grid("Keys", ["key"], [[key] for key in keys]), TO_RESULT)

    def mend(self, *names):
        for name in names:
            (self.home / name).mkdir()
            self.mended[name] = "Y"

    def prepare(self, run_configuration="", **limits):
        self.count += 1
        outcome = prepare(self.home / "main.hwf", parameters=self.mended, run_configuration=run_configuration)
        limits = {"most_entries": 10_000, "most_bytes": 2**24} | limits
        record_run(outcome.execution, Checkpoint(read_pages(self.pages), self._store, by=f"job {self.count}", **limits))
        return outcome

    def run(self, succeeds, **options):
        assert (self.obstacle, self.misfit) == ("", "")
        outcome = self.prepare(**options)
        assert outcome.execution.run().success is succeeds, outcome.log
        return outcome

    def fail_mend_and_continue(self, *names):
        self.run(False)
        self.mend(*names or ["gate"])
        return self.run(True)

    @property
    def misfit(self):
        return misfit(read_pages(self.pages), prepare(workflow(START), home=self.home).execution.context.project)

    def _store(self, page, obstacle):
        self.pages.append(page)
        self.done_at_pages.append(self.done)
        self.obstacle = obstacle


@pytest.fixture
def jobs(tmp_path):
    return Jobs(tmp_path)


def for_each_key(file, **options):
    passed = {"parameter": [{"name": "KEY", "stream_name": "key"}]}
    return action("each", "WORKFLOW", filename=file, exec_per_row=True, parameters=passed, **options)


def keyed(jobs):
    steps = work("in", "<${KEY}"), gate(folder="${KEY}"), work("out", "${KEY}>")
    return jobs.define(*steps, name="child.hwf", parameters={"KEY": ""})


def test_it_goes_on_from_each_failure_and_says_which_job_did_what(jobs):
    jobs.define(work("a"), gate("one"), work("b"), gate("two"), work("c"))
    jobs.run(False)
    jobs.run(False)
    jobs.mend("one")
    jobs.run(False)
    jobs.mend("two")
    last = jobs.run(True)
    assert jobs.done == "a b c"
    assert [visit.comment[-5:] for visit in last.execution.trail] == [*["job 1"] * 2, *["job 3"] * 2, *["ction"] * 2]
    assert "Action [b] is taken over from job 3 (result=[true])" in last.log and "Starting action [b]" not in last.log


@pytest.mark.parametrize(
    ("links", "after_two_failures", "in_the_end"),
    [
        # Each failure gets its own aftermath.
        ("Start=a a>gate gate>b gate!told told>Abort", "a told told", "a told told b"),
        ("Start=a a>gate gate>b gate!Handler", "a handled handled", "a handled handled b"),
        ("Start=gate gate=a gate!Abort gate>b", "a", "a b"),
        ("Start=gate gate=said said>Abort2", "", None),
        # A failure that was handled stays, though the action would succeed by now.
        ("Start=other other!a other>told a>gate gate>b", "a", "a b"),
        ("Start=other other=a a>gate gate>b", "a", "a b"),
        # So does a condition's choice, unless it led to an Abort or ended the workflow.
        ("Start=flag flag!a flag>told a>gate gate>b", "a", "a b"),
        ("Start=flag flag>told Start=a a>gate gate>b", "a", "a b"),
        ("Start=a a>flag flag!said said>Abort flag>b", "a", "a b"),
        ("Start=a a>flag flag>b", "a", "a b"),
        # A failure that nothing handled, though a later branch hid it.
        ("Start=other other>a Start=gate gate>b", "", "a b"),
        # What comes before a fork is not to blame for a branch.
        ("Start=flag flag!Fork Fork=a Fork=gate gate>b", "a", "a b"),
        ("Start=Fork Fork=a Fork=gate a>Join gate>Join Join>b", "a", "a b"),
        ("Start=Fork Fork=a Fork=flag a>Join flag>Join Join>b", "a", "a b"),
        ("Start=Fork Fork=a Fork=flag flag>said a>Join said>Join Join>b", "a", "a b"),
    ],
)
def test_only_what_made_it_fail_runs_again(jobs, links, after_two_failures, in_the_end):
    handler = jobs.define(work("handled"), ABORT, name="handler.hwf")
    others = action("Handler", "WORKFLOW", filename=handler), ABORT, ABORT | {"name": "Abort2"}, FORK, JOIN, say("said")
    jobs.define(*map(work, ["a", "b", "told"]), gate(), gate("other"), exists("flag"), *others, links=links)
    jobs.run(False)
    jobs.run(False)
    assert jobs.done == after_two_failures
    jobs.mend("gate", "other", "flag")
    jobs.run(in_the_end is not None)
    assert jobs.done == (in_the_end or "")
    assert (jobs.home / "gate/passed").exists() == ("gate" in links)
    assert (jobs.home / "other/passed").exists() == ("other>a" in links)


def test_a_true_condition_that_led_to_an_abort_is_asked_again(jobs):
    jobs.define(
        work("a"), exists("lock"), say("said"), ABORT, work("b"), links="Start=a a>lock lock>said said>Abort lock!b"
    )
    jobs.mend("lock")
    jobs.run(False)
    (jobs.home / "lock").rmdir()
    jobs.run(True)
    assert jobs.done == "a b"


@pytest.mark.parametrize(("body", "mended", "in_the_end"), [("a", "limit", "a b"), ("wait", "flag", "b")])
def test_a_condition_is_asked_again_after_polling_but_not_after_a_round_of_work(jobs, body, mended, in_the_end):
    limit = action("limit", "SIMPLE_EVAL", valuetype="variable", variablename="limit", successwhenvarset=True)
    steps = exists("flag"), work("a"), action("wait", "DELAY"), limit, say("said"), ABORT, work("b")
    links = f"Start=flag flag!{body} {body}>limit limit!Abort flag>b limit>said said>Back Back>b Back!flag"
    jobs.define(*steps, exists("done") | {"name": "Back"}, links=links)
    jobs.run(False)
    jobs.fail_mend_and_continue(mended)
    assert jobs.done == in_the_end


def test_variables_of_every_scope_are_as_they_were(jobs):
    scopes = {"J": "JVM", "R": "ROOT_WORKFLOW", "G": "GP_WORKFLOW", "P": "PARENT_WORKFLOW"}
    fields = [{"field_name": "v", "variable_name": name, "variable_type": scope} for name, scope in scopes.items()]
    setter = transform("Set", "SetVariable", fields={"field": fields})
    script = "parent_workflow.setVariable('S', 'script'); parent_workflow.setVariable('GONE', null); true"
    first = [jobs.calling("set", grid("V", ["v"], [["piped"]]), setter), assign(C="own", GONE="x")]
    text = "${J},${R},${G},${P},${C},${S},${GONE}"
    child = jobs.define(*first, action("js", "EVAL", script=script), gate(), work("in", text), name="child.hwf")
    jobs.define(action("child", "WORKFLOW", filename=child), gate("late"), work("out", text))
    jobs.run(False)
    jobs.calling("set", grid("V", ["v"], [["changed"]]), setter)
    jobs.mend("gate")
    jobs.run(False)
    jobs.mend("late")
    last = jobs.run(True)
    inner, outer = jobs.done.split()
    assert inner == "piped,piped,piped,piped,own,script,${GONE}"
    assert outer == "piped,piped,piped,${P},${C},${S},${GONE}"
    assert last.execution.context.job_variables == {"J": "piped"}


def test_result_rows_files_and_log_text_are_as_they_were(jobs):
    fields = ["s", "n:BigNumber", "t:Timestamp:yyyy-MM-dd HH:mm:ss.SSSSSSSSS", "x:Number:0.00"]
    rows = [["é", "1" + "0" * 50 + ".5", "9999-12-31 23:59:59.123456789", "1.5"], [None] * 4]
    files = action("files", "ADD_RESULT_FILENAMES", fields={"field": [{"name": "${PROJECT_HOME}/a b#.txt"}]})
    told = action("told", "SIMPLE_EVAL", valuetype="logtext", successcondition="contains", comparevalue="hello")
    (jobs.home / "a b#.txt").touch()
    jobs.define(jobs.calling("rows", grid("Rows", fields, rows), TO_RESULT), files, say("hello"), gate(), told)
    before = jobs.run(False)
    jobs.mend("gate")
    after = jobs.run(True)
    assert after.result_rows == before.result_rows and after.result_rows[0][1] == Decimal(rows[0][1])
    assert after.result.rows[0].layout == before.result.rows[0].layout
    assert dict(after.result.files) == dict(before.result.files) and len(after.result.files) == 1


def test_rows_are_stored_once_however_many_pass_them_on(jobs):
    rows = jobs.calling("rows", *numbers(150_000), TO_RESULT)
    jobs.define(action("child", "WORKFLOW", filename=jobs.define(rows, name="child.hwf")), work("a"), work("b"), gate())
    assert jobs.fail_mend_and_continue().result_rows == [(n,) for n in range(1, 150_001)]
    assert sum(batch["rows"] for batch in read_pages(jobs.pages).batches.values()) == 150_000


def test_a_loop_over_rows_goes_on_inside_the_row_that_failed(jobs):
    jobs.define(jobs.listing("a", "a", "b", "a"), for_each_key(keyed(jobs)), work("end"))
    jobs.mend("a")
    jobs.fail_mend_and_continue("b")
    assert jobs.done == "<a a> <a a> <b b> <a a> end"


def test_a_shell_and_http_go_on_from_the_row_that_failed(jobs):
    script = 'test -e "${PROJECT_HOME}/$1" && echo $1 >> "${PROJECT_HOME}/done"'
    shell = action("shell", "SHELL", insertScript=True, script=script, exec_per_row=True, arg_from_previous=True)
    urls = [[f"file://{jobs.home}/{name}.txt", f"{jobs.home}/done"] for name in "xy"]
    calls = jobs.calling("urls", grid("Urls", ["URL", "DESTINATION"], urls), TO_RESULT)
    jobs.define(jobs.listing("a", "b"), shell, calls, action("http", "HTTP", run_every_row=True, file_appended=True))
    jobs.mend("a")
    jobs.run(False)
    jobs.mend("b")
    (jobs.home / "x.txt").write_text("x ")
    jobs.run(False)
    (jobs.home / "y.txt").write_text("y ")
    jobs.run(True)
    assert jobs.done == "a b x y"


def test_an_executors_runs_are_known_by_their_rows(jobs):
    passed = {"variablemapping": {"variable": "KEY", "field": "key"}}
    results = {"execution_result_target_transform": "Check", "execution_result_field": "ok"}
    executor = transform("Each", "WorkflowExecutor", filename=keyed(jobs), parameters=passed, **results)
    is_ok = {"condition": {"leftvalue": "ok", "function": "=", "value": {"type": "Boolean", "text": "N"}}}
    checks = (
        transform("Check", "FilterRows", compare=is_ok),
        transform("Stop", "Abort", abort_option="ABORT_WITH_ERROR"),
    )
    jobs.define(jobs.calling("loop", grid("Keys", ["key"], [["a"], ["b"]]), executor, *checks))
    jobs.mend("a")
    jobs.run(False)
    jobs.mend("b", "c")
    jobs.calling("loop", grid("Keys", ["key"], [["c"]]), executor | {"name": "Renamed"}, *checks)
    assert jobs.misfit == "loop.hpl has changed: the transform 'Each' has started runs, and is gone or renamed"
    jobs.calling("loop", grid("Keys", ["key"], [["c"], ["b"], ["a"]]), executor, *checks)
    jobs.run(True)
    assert jobs.done == "<a a> <b <c c> b>"


@pytest.mark.parametrize("kind", ["repeat", "hops"])
def test_a_loop_goes_on_in_its_round(jobs, kind):
    body = [assign(N="${N}x") | {"name": "count"}, work("in", "<${N}"), gate(folder="${N}"), work("out", "${N}>")]
    last = action("last", "SIMPLE_EVAL", valuetype="variable", variablename="N", comparevalue="nxxx")
    links, first = "count>in in>gate gate>out out>last", assign(N="n") | {"name": "first"}
    if kind == "hops":
        jobs.define(first, *body, last, gate("late"), links=f"Start=first first>count {links} last!count last>late")
    else:
        ends = action("end", "EndRepeat"), action("more", "SUCCESS")
        child = jobs.define(*body, last, *ends, links=f"Start=count {links} last>end last!more", name="child.hwf")
        jobs.define(first, action("repeat", "Repeat", filename=child, keep_values=True), gate("late"))
    jobs.mend("nx")
    jobs.run(False)
    jobs.mend("nxx", "nxxx")
    jobs.fail_mend_and_continue("late")
    assert jobs.done == "<nx nx> <nxx nxx> <nxxx nxxx>"


def test_a_kill_at_any_moment_repeats_nothing_that_had_ended(jobs):
    child = jobs.define(work("in", "${KEY}${V}"), name="child.hwf", parameters={"KEY": ""})
    ended = jobs.define(work("r"), action("end", "EndRepeat"), name="ended.hwf")
    steps = assign(V="1"), jobs.listing("a", "b"), for_each_key(child), action("again", "Repeat", filename=ended)
    jobs.define(*steps, assign(W="2"), work("z", "z${V}${W}"))
    jobs.run(True)
    pages = jobs.pages
    for count, done in enumerate(list(jobs.done_at_pages), 1):
        jobs.pages = pages[:count]
        (jobs.home / "done").write_text(f"{done} ")
        jobs.run(True)
        assert jobs.done == "a1 b1 r z12"


def test_actions_that_change_nothing_outside_are_stored_together(jobs):
    jobs.define(*(say(f"{number}") for number in range(50)), work("a"))
    jobs.run(True)
    assert len(jobs.pages) == 2


def test_a_cancel_blames_nothing_and_the_action_in_flight_runs_again(jobs):
    wait = action("wait", "WAIT_FOR_FILE", filename="${PROJECT_HOME}/go", maximum_timeout=0, check_cycle_time=1)
    jobs.define(exists("flag"), work("a"), wait, work("b"), links="Start=flag flag!a a>wait wait>b wait!flag")
    first = jobs.prepare()
    first.execution.start()
    wait_until(lambda: "wait" in first.visited)
    first.execution.stop()
    first.execution.wait()
    jobs.mend("flag", "go")
    jobs.run(True)
    assert jobs.done == "a b"


def test_a_run_that_nobody_waited_for_is_finished_too(jobs):
    wait = action("wait", "WAIT_FOR_FILE", filename="${PROJECT_HOME}/go", maximum_timeout=0, check_cycle_time=1)
    child = jobs.define(work("a"), wait, work("b"), name="child.hwf")
    middle = jobs.define(action("aside", "WORKFLOW", filename=child, wait_until_finished=False), name="middle.hwf")
    jobs.define(action("middle", "WORKFLOW", filename=middle), work("c"))
    first = jobs.prepare()
    first.execution.start()
    wait_until(lambda: len(jobs.done_at_pages) and len(jobs.done_at_pages[-1]) == 3 and first.execution.rounds)
    first.execution.stop()
    first.execution.wait()
    jobs.mend("go")
    jobs.run(True)
    assert sorted(jobs.done.split()) == ["a", "b", "c"]


def test_parallel_branches_keep_their_own_rows_and_the_order_of_their_variables(jobs):
    seen = action("seen", "WAIT_FOR_FILE", filename="${PROJECT_HOME}/done", maximum_timeout=0, check_cycle_time=1)
    pause = action("pause", "SHELL", insertScript=True, script='until grep -q q "${PROJECT_HOME}/done"; do :; done')
    rows = [jobs.calling(name, grid("Rows", ["key"], [[name]]), TO_RESULT) for name in ("slow", "quick")]
    values = assign(V="late") | {"name": "late"}, assign(V="early") | {"name": "early"}
    child = jobs.define(work("in", "${KEY}-${V}"), name="child.hwf", parameters={"KEY": ""})
    links = "Start=Fork Fork=pause pause>slow slow>late late>Join Fork=early early>quick quick>q quick>Join"
    others = FORK, JOIN, seen, pause, work("q"), gate(), for_each_key(child)
    jobs.define(*others, *rows, *values, links=f"{links} Join>gate gate>each")
    jobs.fail_mend_and_continue()
    assert jobs.done == "q quick-late"


@pytest.mark.parametrize(
    ("change", "links", "reason"),
    [
        ({}, "Start=a a>b b>new new>gate", ""),
        ({"content": "other"}, "Start=a a>b b>gate", ""),
        ({"name": "c"}, "Start=a a>c c>gate", "the action 'b' has run, and is gone or renamed"),
        (
            {},
            "Start=a a>new new>b b>gate",
            "the action 'b' has run, and the success hop that led there from 'a' is gone",
        ),
        (
            {"type": "DUMMY"},
            "Start=a a>b b=gate",
            "the action 'b' has run as one of the type WRITE_TO_FILE, and is now",
        ),
    ],
)
def test_a_changed_file_fits_if_it_still_leads_to_what_has_run(jobs, change, links, reason):
    steps = work("a"), work("b"), gate(), say("told"), ABORT
    child = jobs.define(*steps, links="Start=a a>b b>gate gate!told told>Abort", name="child.hwf")
    done = jobs.define(work("first"), name="done.hwf")
    jobs.define(action("done", "WORKFLOW", filename=done), action("child", "WORKFLOW", filename=child))
    jobs.run(False)
    (jobs.home / "done.hwf").unlink()
    jobs.define(work("a"), work("b") | change, work("new"), gate(), links=links, name="child.hwf")
    if reason:
        assert jobs.misfit.startswith(f"child.hwf has changed: {reason}")
    else:
        jobs.mend("gate")
        jobs.run(True)
        assert jobs.done == "first a b" + " new" * ("new" in links)


def test_a_transactional_workflow_is_an_obstacle_until_it_has_committed(jobs):
    engine = {"Local": {"transactional": True}}
    save_metadata(jobs.home, "workflow-run-configuration", "whole", engineRunConfiguration=engine)
    child = jobs.define(work("a"), gate("inner"), name="child.hwf")
    jobs.define(action("child", "WORKFLOW", filename=child, run_configuration="whole"), gate())
    jobs.run(False)
    assert jobs.obstacle.startswith("The workflow 'child' ran under the run configuration 'whole', which is transac")
    jobs.pages, jobs.obstacle = [], ""
    jobs.mend("inner")
    jobs.fail_mend_and_continue()
    assert jobs.done == "a a"
    jobs.pages = []
    jobs.run(True, run_configuration="whole")
    assert jobs.obstacle.startswith("The workflow 'main' ran under")


def test_a_remote_workflow_is_an_obstacle(jobs):
    engine = {"Remote": {"hop_server": "own", "run_config": "local"}}
    save_metadata(jobs.home, "workflow-run-configuration", "far", engineRunConfiguration=engine)
    save_metadata(jobs.home, "server", "own", hostname="127.0.0.1", port="1")
    jobs.define(work("a"))
    jobs.prepare("far")
    assert "'far', which is remote" in jobs.obstacle


@pytest.mark.parametrize(
    ("limit", "reason"), [({"most_entries": 3}, "more than the 3 actions"), ({"most_bytes": 2000}, "Its result rows")]
)
def test_past_a_limit_the_run_goes_on_and_says_why_it_cannot_be_continued(jobs, limit, reason):
    jobs.define(jobs.calling("rows", *numbers(5000), TO_RESULT), jobs.calling("read", FROM_RESULT), work("a"))
    jobs.run(True, **limit)
    assert reason in jobs.obstacle and jobs.done == "a"

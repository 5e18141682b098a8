import psutil
import pytest

from tests.engine.support import START, action, grid, pipeline, prepare, run, save, transform, wait_until, workflow

SHOW_ARGUMENTS = 'for each in "$@"; do printf "[%s]" "$each"; done; echo'


def shell(script, **options):
    return action("Shell", "SHELL", insertScript=True, script=script, **options)


def printed(outcome):
    return [line.message.removeprefix("(stdout) ") for line in outcome.lines if line.message.startswith("(stdout)")]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_script_without_a_first_line_runs_in_its_folder_with_the_variables(tmp_path):
    script = shell("pwd\r\nprintenv WHO\r\necho ${WHO} >&2", work_directory=str(tmp_path))
    outcome = run(workflow(START, script, parameters={"WHO": "Zoë"}))
    assert printed(outcome) == [str(tmp_path), "Zoë"]
    assert "ERROR: (stderr) Zoë" in outcome.log


@pytest.mark.parametrize("tags", [{"arguments": {"argument": ["${V}", "b"]}}, {"argument0": "${V}", "argument1": "b"}])
def test_arguments_reach_a_script_file_as_they_are(tmp_path, tags):
    script = tmp_path / "show.sh"
    script.write_text(f"#!/bin/sh\n{SHOW_ARGUMENTS}")
    script.chmod(0o755)
    flow = workflow(START, action("Shell", "SHELL", filename=str(script), **tags), parameters={"V": "a; echo $(id) *"})
    assert printed(run(flow)) == ["[a; echo $(id) *][b]"]


@pytest.mark.parametrize(("each", "expected"), [(True, ["[a b][1]", "[][2]"]), (False, ["[a b][1][][2]"])])
def test_result_rows_become_arguments(tmp_path, each, expected):
    rows = pipeline(grid("In", ["s", "n:Integer:0"], [["a b", 1], [None, 2]]), transform("Out", "RowsToResult"))
    source = action("Rows", "PIPELINE", filename=save(tmp_path, "rows.hpl", rows))
    script = shell(SHOW_ARGUMENTS, arg_from_previous=True, exec_per_row=each)
    assert printed(run(workflow(START, source, script), home=tmp_path)) == expected


def test_a_failure_keeps_its_exit_status_and_its_log_file(tmp_path):
    script = shell("echo last words; exit 3", set_logfile=True, logfile=f"{tmp_path}/logs/run", logext="txt")
    result = run(workflow(START, script), succeeds=False).result
    assert (result.exit_status, result.errors) == (3, 1)
    assert "exit status 3" in result.reason
    assert [file.kind for file in result.files.values()] == ["LOG"]
    assert "(stdout) last words" in (tmp_path / "logs/run.txt").read_text()


def test_a_missing_script_is_named(tmp_path):
    outcome = run(workflow(START, action("Shell", "SHELL", filename=f"{tmp_path}/gone.sh")), succeeds=False)
    assert 'gone.sh": error=2' in outcome.result.reason


def test_a_stop_ends_the_script_its_children_and_its_orphans():
    outcome = prepare(workflow(START, shell("(sleep 60 & echo $!); setsid sleep 60 & echo $!; echo $$; wait")))
    outcome.execution.start()
    wait_until(lambda: len(printed(outcome)) == 3)
    outcome.execution.stop()
    assert outcome.execution.wait(5).stopped
    wait_until(lambda: not any(is_alive(int(pid)) for pid in printed(outcome)))

import os
import pty
import signal
import subprocess
import sys

import pytest

from hopcontrol.command import main
from hopcontrol.options import assignments
from tests.engine.support import START, action, pipeline, save_metadata, transform, workflow

ENDLESS = pipeline(
    transform("Rows", "RowGenerator", never_ending=True, interval_in_ms=10, row_time_field="now"),
    transform("Sink", "Dummy"),
)


@pytest.fixture
def greeting(tmp_path):
    say = action("Say", "WRITE_TO_LOG", loglevel="Basic", logmessage="Hello ${WHO} from ${WHERE}")
    (tmp_path / "greet.hwf").write_text(workflow(START, say, parameters={"WHO": "world"}))
    return str(tmp_path / "greet.hwf")


def test_parameters_and_variables_reach_the_run_and_the_log_is_copied(greeting, tmp_path, capfd):
    log = tmp_path / "logs/run.log"
    assert main(["run", "-f", greeting, "-r", "local", "-p", 'WHO="a,b" , WHERE=here', "-lf", str(log)]) == 0
    assert "Hello a,b from here" in log.read_text()
    assert capfd.readouterr().out == log.read_text()


def test_the_level_nothing_prints_nothing(greeting, capfd):
    assert main(["run", f"--file={greeting}", "--level=NOTHING"]) == 0
    assert capfd.readouterr().out == ""


def test_a_failed_run_exits_with_1(tmp_path):
    (tmp_path / "a.hwf").write_text(workflow(START, action("Give up", "ABORT")))
    assert main(["run", "-f", str(tmp_path / "a.hwf")]) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.hpl", None, "gone.hpl does not exist"),
        ("a.txt", "", "a.txt is neither a pipeline (.hpl) nor a workflow (.hwf)"),
        ("cut.hpl", "<pipeline><info>", "cut.hpl is not well-formed XML"),
        ("java.hpl", pipeline(transform("Mine", "UserDefinedJavaClass")), "'Mine': the type 'UserDefinedJavaClass'"),
    ],
)
def test_a_file_that_cannot_run_gives_one_line(tmp_path, capfd, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content)
    assert main(["run", "-f", str(tmp_path / name)]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("arguments", [[], ["--nonsense"], ["-f", "a.hpl", "-p", "NO_VALUE"]])
def test_bad_arguments_exit_with_9(arguments):
    with pytest.raises(SystemExit) as ended:
        main(["run", *arguments])
    assert ended.value.code == 9


def test_another_separator_leaves_commas_in_values():
    assert assignments(["A=1,2|B=x=y", "C="], "|") == {"A": "1,2", "B": "x=y", "C": ""}


def test_a_terminal_shows_live_counts_and_ctrl_c_stops_the_run(tmp_path):
    (tmp_path / "endless.hpl").write_text(ENDLESS)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "hopcontrol", "run", "-f", str(tmp_path / "endless.hpl")]
    with subprocess.Popen(command, stdout=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"Running") < 4:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 1
    os.close(screen)
    assert b"Sink" in shown
    assert b"Written" in shown


def test_run_and_check_fail_without_the_parent_project(greeting, tmp_path, capfd):
    (tmp_path / "project-config.json").write_text('{"parentProjectName": "shared"}')
    for arguments in (["run", "-f", greeting], ["check", str(tmp_path)]):
        assert main(arguments) != 0
        assert "The parent project 'shared' is not found" in "".join(capfd.readouterr())


def test_the_sql_that_debug_shows_holds_no_secret_variable(tmp_path, capfd):
    save_metadata(tmp_path, "rdbms", "db", rdbms={"SQLITE": {"pluginId": "SQLITE", "databaseName": ":memory:"}})
    read = transform("In", "TableInput", connection="db", sql="SELECT length('${API_KEY}') AS n", variables_active=True)
    (tmp_path / "a.hpl").write_text(pipeline(read))
    log = tmp_path / "run.log"
    assert main(["run", "-f", str(tmp_path / "a.hpl"), "-l", "Debug", "-p", "API_KEY=swordfish", "-lf", str(log)]) == 0
    assert capfd.readouterr().out == log.read_text()
    assert "SELECT length('********')" in log.read_text() and "swordfish" not in log.read_text()

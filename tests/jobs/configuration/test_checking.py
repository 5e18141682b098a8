"""None of these has the database, so a query in the check fails them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hopcontrol.command import main
from jobs import limits
from jobs.configuration.checking import check_configuration
from jobs.configuration.declaration import declaration_in
from jobs.projects.configuration_file import parse
from tests.jobs.sample_project import write_sample_project

ROOT = Path(__file__).parents[3]
NIGHTLY = "schedules:\n  - name: Nächtlich\n    file: trivial.hpl\n"
DAILY = NIGHTLY + "    cron: 0 2 * * *\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return write_sample_project(tmp_path_factory.mktemp("checked") / "sample")


def values(source, home):
    source = source.encode() if isinstance(source, str) else source
    return [entry.values for entry in declaration_in(parse(source), home).schedules]


def verdict(source, home):
    (home / "hopcontrol.yaml").write_bytes(source.encode() if isinstance(source, str) else source)
    return check_configuration(home, None)


def test_a_parameter_is_the_text_that_was_typed(home):
    typed = ["no", "On", "06:30", "010", "0x1F", "1.10", "1e3", "1_000", "2026-11-02", "null", "~", "", "=", "${A}/b"]
    source = DAILY + "    parameters:\n" + "".join(f"      {n}: {text}\n" for n, text in enumerate(typed))
    assert values(source, home)[0]["parameters"] == {str(n): text for n, text in enumerate(typed)}


def test_other_keys_get_their_types(home):
    keys = "every: 010\nunit: days\nenabled: no\nfinish_by: 17:30\npools: books\nretries:\ntime_zone: Asia/Tokyo\n"
    [found] = values(NIGHTLY + re.sub("(?m)^(?=.)", "    ", keys + "starts_at: 2026-11-02 06:00"), home)
    assert (found["every"], found["enabled"], found["pools"], "retries" in found) == (10, False, ["books"], False)
    assert (str(found["finish_by"]), found["starts_at"].isoformat()) == ("17:30:00", "2026-11-01T21:00:00+00:00")


@pytest.mark.parametrize(
    "saved",
    [DAILY.encode("utf-8-sig"), DAILY.encode("utf-16"), DAILY.replace("\n", "\r\n"), f"---\n{DAILY}...", DAILY[:-1]],
)
def test_how_it_was_saved_does_not_matter(saved, home):
    assert values(saved, home) == [{"name": "Nächtlich", "file": "trivial.hpl", "cron": "0 2 * * *"}]


@pytest.mark.parametrize("source", ["", "\n", "# later\n", "---\n", "schedules:\n", "schedules: []\npools:\n"])
def test_an_empty_file_declares_nothing(source, home):
    assert values(source, home) == []


def test_own_keys_win_over_merged_ones_and_the_first_merge_over_the_second(home):
    source = """
        shared: [&first {retries: 1, priority: 1}, &second {retries: 2, priority: 2, cron: "@daily"}]
        schedules:
          - {priority: 3, <<: [*first, *second], name: A, file: ./trivial.hpl}
    """
    assert values(source, home) == [{"name": "A", "file": "trivial.hpl", "cron": "@daily", "retries": 1, "priority": 3}]


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (NIGHTLY + "    cron: @daily\n", "line 4: Put a value that starts with @ in quotes"),
        (NIGHTLY + "    cron: */5 * * * *\n", "line 4: Put a value that starts with * in quotes"),
        (NIGHTLY + "    cron: * * * * *\n", "line 4: Put a value that starts with * in quotes"),
        (DAILY + "    parameters: {PASSWORD: *hunter2}\n", "line 5: Put a value that starts with * in quotes"),
        (DAILY + "    parameters:\n      PASSWORD: !hunter2\n", "line 6: Put a value that starts with ! in quotes"),
        (DAILY + "    parameters:\n      DAY: {{ ds }}\n", "line 6: Put a value that starts with { or [ in quotes"),
        (DAILY + "    parameters:\n      A: x\n      B: [1]\n", "line 7: parameters.B: Not a valid string"),
        (NIGHTLY + "\tcron: '@daily'\n", "line 4: YAML allows no tab"),
        (NIGHTLY + "   cron: '@daily'\n", "line 4: This is not valid YAML"),
        (DAILY.encode("cp1252"), "line 2: Save the file as UTF-8"),
        (DAILY + "    cron: 0 3 * * *\n", "line 5: 'cron' is also given on line 4"),
        (DAILY + DAILY.partition("\n")[2], "line 5: The name 'Nächtlich' is also given on line 2"),
        (NIGHTLY + "    corn: 0 2 * * *\n", "line 4: There is no key 'corn' here. Did you mean 'cron'?"),
        (DAILY.replace("name", "nmae"), "line 2: There is no key 'nmae' here. Did you mean 'name'?"),
        ("shedules:\n- &a {name: A}\n- *a\n", "line 1: There is no key 'shedules' here. Did you mean 'schedules'?"),
        ("defaults: &unused {retries: 1}\n" + DAILY, "line 1: There is no key 'defaults' here. The keys are: "),
        (DAILY + "    project: other\n", "line 5: There is no key 'project' here"),
        ("base: &base\n  retries: -1\n" + DAILY + "    <<: *base\n", "line 2: retries: Ensure this value is greater"),
        (DAILY + "    overlap: wait\n", 'line 5: overlap: "wait" is not a valid choice. It is one of: skip, queue'),
        (NIGHTLY + "    cron: 0 25 * * *\n", "line 4: "),
        (NIGHTLY, "line 2: Give a cron expression"),
        (DAILY + "    time_zone: America/Lima\n    starts_at: 9999-12-31 23:59\n", "line 6: starts_at: Datetime value"),
        (DAILY + "    time_zone: Paris\n", "line 5: 'Paris' is not a time zone"),
        (
            DAILY.replace("trivial", "trival"),
            "line 3: The project has no file 'trival.hpl'. Did you mean 'trivial.hpl'",
        ),
        (DAILY.replace("trivial", "../sample/trivial"), "line 3: '../sample/trivial.hpl' is outside the project"),
        (NIGHTLY + "    after: Nächtlich\n", "line 4: That would make a circle: 'Nächtlich' after 'Nächtlich'"),
        ("pools:\n  books: 2\n", "line 1: Write the pools as a list"),
        ("pools:\n  - name: books\n", "line 2: slots: This field is required"),
        ("max_parallel: many\n", "line 1: max_parallel: A valid integer is required"),
        ("- name: A\n", "line 1: The file must start with a key"),
        ("a: &a [*a]\n", "it is nested too deeply, or an alias refers to itself"),
        pytest.param(BOMB, "The aliases make the file too large", id="bomb"),
        pytest.param("#" * (limits.CONFIGURATION_BYTES + 1), "it is larger than 512 kB", id="large"),
    ],
)
def test_a_mistake_is_named_once_with_its_line(source, problem, home):
    [found] = verdict(source, home).problems
    assert problem in found and "hunter2" not in found


def test_all_mistakes_come_in_the_order_of_their_lines(home):
    source = DAILY + "    retries: x\n  - {name: B, file: gone.hpl, every: 2}\nmax_parallel: -1\n"
    assert [each.partition(":")[0] for each in verdict(source, home).problems] == [f"line {n}" for n in (5, 6, 6, 7)]


def test_a_name_that_only_the_service_can_know_is_a_warning(home):
    found = verdict(DAILY + "  - {name: B, file: greet.hwf, after: [Nachtlich]}\n", home)
    assert found.runnable and found.warnings == [
        "line 5: The schedule 'Nachtlich' is not in this file, so the service must have it. Did you mean 'Nächtlich'?"
    ]


def test_the_file_of_each_project_under_a_folder_is_checked(tmp_path, capsys):
    sources = {"a/hopcontrol.yml": DAILY, "b/hopcontrol.yaml": DAILY + "    run_configuration: far\n"}
    for name, source in sources.items():
        home = write_sample_project((tmp_path / name).parent)
        (home / "project-config.json").write_text("{}")
        (home / "metadata/pipeline-run-configuration").mkdir(parents=True, exist_ok=True)
        (home / "metadata/pipeline-run-configuration/local.json").write_text('{"name": "local"}')
        (tmp_path / name).write_text(source)
    main(["check", str(tmp_path), "--json"])
    problems = {each["path"]: each["problems"] for each in json.loads(capsys.readouterr().out)["files"]}
    assert problems["a/hopcontrol.yml"] == []
    assert problems["b/hopcontrol.yaml"][0].startswith("line 5: The project has no pipeline run configuration named")
    (tmp_path / "a/hopcontrol.yaml").touch()
    assert main(["check", str(tmp_path / "a/hopcontrol.yaml")]) == 1
    assert "there are both hopcontrol.yaml and hopcontrol.yml" in capsys.readouterr().out


def test_the_command_stores_nothing_and_loads_django_only_for_such_a_file(tmp_path):
    program = f"""if True:
        import sys
        from hopcontrol.command import main
        assert main(["check", "."]) == 0 and "django" not in sys.modules
        sys.exit(main(["check", {str(ROOT / "examples/hopcontrol.yaml")!r}]))
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env={"PYTHONPATH": ROOT}, capture_output=True)
    assert done.returncode == 0 and b"ok          hopcontrol.yaml\n\n1 of 1" in done.stdout, done.stderr
    assert not list(tmp_path.iterdir())


def test_the_manuals_example_is_right():
    source = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.S)[1]
    assert [each["name"] for each in values(source, ROOT / "examples")] == ["Nightly billing", "Daily sales"]

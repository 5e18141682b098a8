"""What an operator types into a launch. A value that would be shell code only touches a file in the test's folder."""

import json
from types import SimpleNamespace

import pytest
from django.utils import timezone

from engine.definitions.job_dates import FILE
from engine.errors import HopError
from jobs.errors import Forbidden
from jobs.models import DefinitionFile, Job, Project, ProjectSettings, Role, Schedule, Trigger
from jobs.process.setup import make_context, make_execution
from jobs.projects.specifying import specify
from jobs.queue import launching
from jobs.schedules import editing
from tests.engine.support import START, action, assign, pipeline, save, save_metadata, say, transform, workflow

CODE = """it's "a"; touch ran $(touch ran) `touch ran` \\ * &\ntouch ran"""


@pytest.fixture
def team(db, tmp_path, make_user, monkeypatch):
    """A project whose files the tests write themselves, so that no process has to check them."""
    home = tmp_path / "home"
    save_metadata(home, "rdbms", "dwh", rdbms={"POSTGRESQL": {"hostname": "${DB}", "password": "${DWH_LOGIN}"}})
    save_metadata(home, "variable-resolver", "pw", **{"variable-resolver": {"HopPassword": {}}})
    project = Project.objects.create(name="team", folder=str(home))
    variables = {"DB": "${STAGE}.invalid", "STAGE": "prod", "DWH_LOGIN": "letmein", "SIZE": "10", "COPY": "a${KEY}"}
    ProjectSettings.objects.create(project=project, variables=variables, secrets={"KEY": "open sesame"})
    monkeypatch.chdir(home)
    operator, developer = (make_user(role, project=project) for role in (Role.OPERATOR, Role.DEVELOPER))
    return SimpleNamespace(project=project, home=home, operator=operator, developer=developer)


def add(team, *steps, name="main.hwf", declares=()):
    parameters = dict.fromkeys(declares, "")
    is_workflow = name.endswith(".hwf")
    save(
        team.home, name, (workflow if is_workflow else pipeline)(*[START] * is_workflow, *steps, parameters=parameters)
    )
    listed = [{"name": each, "default": "", "description": ""} for each in declares]
    kind = "workflow" if is_workflow else "pipeline"
    DefinitionFile.objects.create(project=team.project, path=name, kind=kind, name=name[:-4], parameters=listed)


def shell(script, **options):
    return action("Script", "SHELL", insertScript=True, script=script, **options)


def launch(team, parameters, by=None, file="main.hwf", **options):
    return launching.launch(file, trigger=Trigger.API, by=by or team.operator, parameters=parameters, **options)


def outcome(job):
    specification = specify(Job.objects.get(pk=job.pk))
    context, lines = make_context(specification), []
    context.log.listeners.append(lambda line: lines.append(line.message))
    result = make_execution(specification, context).run()
    return SimpleNamespace(success=result.success, log="\n".join(lines))


def written(team, job):
    ended = outcome(job)
    assert ended.success, ended.log
    assert not (team.home / "ran").exists()
    return (team.home / "out").read_text()


@pytest.mark.parametrize(
    "script",
    [
        "printf %s ${X} > out",
        "# Don't mind this\nprintf %s '${X}' > out",
        '#!/bin/bash\ncat <<END\nit\'s\nEND\nprintf %s "%%X%%" > out',
        'A=${X}; printf %s "$(printf %s "$A")" > out',
        'printf %s "$(printf %s ${X})" > out',
        "head -c -1 <<END > out\n${X}\nEND",
        'printf %s "$X" > out',
    ],
)
def test_a_value_is_one_piece_of_text_wherever_a_script_has_it(team, script):
    add(team, shell(script), declares=["X"])
    assert written(team, launch(team, {"X": CODE})) == CODE


def test_it_stays_text_when_it_is_copied_into_other_variables_and_files(team):
    add(team, shell("${LINE} > out"), name="child.hwf", declares=["LINE"])
    handed = {"parameter": [{"name": "LINE", "value": "printf %s ${Y}"}]}
    child = action("Call", "WORKFLOW", filename="${PROJECT_HOME}/child.hwf", parameters=handed)
    add(team, assign(Y="${X}.csv"), child, declares=["X"])
    assert written(team, launch(team, {"X": "${SIZE}" + CODE})) == f"10{CODE}.csv"


def test_spaces_part_a_value_only_in_the_list_of_a_loop(team):
    add(team, shell("env A=${X} true\nfor day in ${X}; do echo $day; done > out"), declares=["X"])
    assert written(team, launch(team, {"X": "a touch ran"})) == "a\ntouch\nran\n"


def test_the_authors_own_code_is_left_alone_where_a_value_looks_like_it(team):
    add(team, assign(COUNT="echo a | wc -l"), shell("echo ${X} | cat > out; ${COUNT} >> out"), declares=["X"])
    assert written(team, launch(team, {"X": "|"})) == "|\n1\n"


def test_a_developers_value_is_put_in_as_hop_does_it(team):
    add(team, shell("echo ${X}"))
    assert written(team, launch(team, {"X": "${KEY} > out", "DB": "other"}, team.developer)) == "open sesame\n"


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ('sh -c "echo ${X}"', "a; touch ran"),
        ("eval echo ${X}", "a; touch ran"),
        ("sh <<END\necho ${X}\nEND", "a; touch ran"),
        ("cat <<'END'\n${X}\nEND", "a\nEND\ntouch ran"),
        ("#!/bin/bash\n[[ ${X} -gt 1 ]]", "a[$(touch ran)]"),
        ("#!/usr/bin/env python3\nprint('${X}')", "', open('ran', 'w'), '"),
    ],
)
def test_where_it_cannot_stay_text_the_action_fails(team, script, value):
    add(team, shell(script), declares=["X"])
    ended = outcome(launch(team, {"X": value}))
    assert not ended.success and "The parameter X has spaces or signs" in ended.log
    assert not (team.home / "ran").exists()


@pytest.mark.parametrize("command", ["sh -c 'printf %s ${X} > out'", """sh -c 'printf %s "$1" > out' - ${X}"""])
def test_execute_a_process_keeps_it_whole(team, command):
    field = transform("Get", "GetVariable", fields={"field": [{"name": "line", "variable": command, "type": "String"}]})
    names = {"resultfieldname": "said", "errorfieldname": "error", "exitvaluefieldname": "status"}
    add(team, field, transform("Run", "ExecProcess", processfield="line", **names), name="main.hpl")
    assert written(team, launch(team, {"X": CODE}, file="main.hpl")) == CODE


def test_a_delivered_files_name_is_text_whoever_made_the_schedule(team):
    add(team, shell(f"printf %s ${{{FILE}}} > out"))
    assert written(team, launch(team, {FILE: "/in/a (1).csv"}, team.developer)) == "/in/a (1).csv"


def test_an_undeclared_parameter_that_redirects_nothing_is_a_variable(team):
    fetch = action("Fetch", "HTTP", url="https://api.invalid/orders/${DAY}?size=${SIZE}")
    add(team, shell('echo ${DAY} $SIZE "${WHERE}" ${NOTE} > out; env | grep -c ^MAKEFILE >> out; exit 0'))
    add(team, fetch, name="fetch.hwf")
    given = {"DAY": "${Internal.HopControl.DueDate}", "SIZE": "5", "WHERE": "${PROJECT_HOME}/in", "MAKEFILES": "x"}
    given["NOTE"] = '{"a": "${nothing} #{much} 5%"}'
    given |= {"LIKE": "%echo%", "NUMBERS": "[23, 24]", "ENV": "test"}
    job = launch(team, given)
    assert written(team, job) == f"{job.due.date()} 5 {team.home}/in {given['NOTE']}\n0\n"
    assert launch(team, given, file="fetch.hwf").typed_parameters == sorted(given)


@pytest.mark.parametrize(
    ("name", "value", "what"),
    [
        ("DB", "x", "the rdbms 'dwh'"),
        ("STAGE", "x", "the rdbms 'dwh'"),
        ("DWH_LOGIN", "x", "a secret of the project"),
        ("KEY", "open sesame", "a secret of the project"),
        ("PROJECT_HOME", "/x", "the action 'Call' of 'main'"),
        ("HOP_AES_ENCODER_KEY_FILE", "x", "the engine's own settings"),
        ("BASH_ENV", "x", "the programs of the action 'Script' of 'child'"),
        ("PATH", "x", "the programs of"),
        ("TOOLS", "x", "the action 'Script' of 'child'"),
        ("REGION", "x", "the action 'Fetch' of 'child'"),
        ("ENTRY", "x", "the action 'Fetch' of 'child'"),
        ("OUT", "sftp://elsewhere.invalid", "the action 'Fetch' of 'child'"),
    ],
)
def test_an_undeclared_parameter_that_could_redirect_is_refused_at_launch(team, name, value, what):
    fetch = action("Fetch", "HTTP", url="https://${API}/x", uploadfilename="${OUT}/a", username="#{pw:${ENTRY}}")
    add(team, shell("cd /\n${TOOLS}/load"), fetch, name="child.hwf", declares=["API"])
    handed = {"parameter": [{"name": "API", "value": "${REGION}.invalid"}]}
    call = action("Call", "WORKFLOW", filename="${PROJECT_HOME}/child.hwf", parameters=handed)
    add(team, call)
    add(team, call, name="declaring.hwf", declares=[name])
    with pytest.raises(Forbidden, match=f"The parameter {name} could redirect {what}.*Declare it.*developer"):
        launch(team, {name: value})
    assert not Job.objects.exists()
    assert launch(team, {name: value}, file="declaring.hwf").typed_parameters == [name]
    assert launch(team, {name: value}, team.developer).typed_parameters is None


@pytest.mark.parametrize(
    "value",
    [
        "${KEY}",
        "%%KEY%%",
        "${COPY}",
        "${DWH_LOGIN}",
        "#{pw:KEY}",
        "$[23]{pw:KEY}",
        "{pw:KEY}",
        "[23]{pw:KEY}",
        "${KE",
        "${LATER}",
    ],
)
def test_no_value_brings_out_a_secret_or_asks_a_resolver(team, value):
    add(team, assign(LATER="${KEY}"), say("Order #${X}"), declares=["X"])
    with pytest.raises(Forbidden, match="The parameter X holds .* Only a developer"):
        launch(team, {"X": value})


def test_the_job_judges_by_the_files_that_it_meets(team):
    add(team, say("${PLACE}"))
    job = launch(team, {"PLACE": "x"})
    fetch = action("Fetch", "HTTP", url="http://${PLACE}.invalid/")
    save(team.home, "main.hwf", workflow(START, fetch))
    with pytest.raises(HopError, match="The parameter PLACE could redirect"):
        outcome(job)
    save(team.home, "draft", workflow(START, fetch))
    save(
        team.home,
        "main.hwf",
        workflow(START, shell("cp draft late.hwf"), action("Go", "WORKFLOW", filename="late.hwf")),
    )
    ended = outcome(job)
    assert not ended.success and "PLACE could redirect the action 'Fetch'" in ended.log


def test_a_relaunch_keeps_each_value_as_that_of_whoever_set_it(team):
    add(team, say("${X}"), declares=["X"])

    def relaunch(job, by, **parameters):
        return launching.relaunch(job, trigger=Trigger.API, by=by, parameters=parameters)

    first = launch(team, {"DB": "test", "X": "a"}, team.developer)
    second = relaunch(first, team.operator, X="b")
    assert (relaunch(first, team.operator).typed_parameters, second.typed_parameters) == (None, ["X"])
    assert relaunch(second, team.developer).typed_parameters == ["X"]
    assert relaunch(second, team.developer, X="c").typed_parameters is None
    with pytest.raises(Forbidden, match="DB could redirect"):
        relaunch(first, team.operator, DB="other")


def test_a_schedules_values_are_those_of_whoever_last_set_them(team):
    add(team, say("${X}"), declares=["X"])
    add(team, name="other.hwf")
    # As an earlier version has stored it.
    stored = Schedule.objects.create(
        project=team.project, name="s", file="main.hwf", cron="0 0 * * *", parameters={"DB": "test", "X": "a"}
    )

    def change(by=team.operator, **changes):
        return editing.change_schedule(stored, now=timezone.now(), by=by, **changes)

    def run_now(**parameters):
        return editing.run_now(stored, trigger=Trigger.API, by=team.operator, parameters=parameters)

    assert change(cron="0 1 * * *").typed_parameters is run_now().typed_parameters is None
    assert change(parameters={"DB": "test", "X": "b"}).launch_options()["typed_parameters"] == ["X"]
    assert change(team.developer, cron="0 2 * * *").typed_parameters == run_now().typed_parameters == ["X"]
    for attempt, complaint in (
        (lambda: run_now(DB="other"), "DB could redirect"),
        (lambda: change(parameters={"DB": "other"}), "DB could redirect"),
        (lambda: change(file="other.hwf"), "DB could redirect"),
        (lambda: change(on_file="sftp://elsewhere.invalid/${KEY}/*"), "The glob holds"),
    ):
        with pytest.raises(Forbidden, match=complaint):
            attempt()


def test_rest_and_hop_refuse_alike(team, client):
    add(team, say("${BODY}"))
    save_metadata(team.home, "async-web-service", "s", enabled=True, filename="main.hwf", bodyContentVariable="BODY")
    client.force_login(team.operator)
    reply = client.post("/api/jobs/", {"file": "main.hwf", "parameters": {"DB": "x"}}, "application/json")
    assert reply.status_code == 403 and "DB could redirect" in reply.text
    for url, body, complaint in (
        ("execWorkflow?workflow=main.hwf&DB=x", "", "DB could redirect"),
        ("execWorkflow?workflow=main.hwf&runConfig=${KEY}", "", "name holds"),
        ("asyncRun?service=s", json.dumps({"a": "${KEY}"}), "BODY holds"),
    ):
        reply = client.post(f"/hop/{url}", body, "application/json")
        assert reply.status_code == 403 and complaint in reply.text
    assert client.post("/hop/asyncRun?service=s", '{"a": 1}', "application/json").status_code == 200
    assert "BODY" in Job.objects.get().typed_parameters

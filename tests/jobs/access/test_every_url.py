"""Walks every URL with the least role that it takes, with the one below, and with another project's.

A URL that is not in the table fails it.
"""

import copy
import re
from base64 import b64encode
from itertools import count

import pytest
from django.contrib.auth.models import Group
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from jobs.models import (
    Backfill,
    DefinitionFile,
    Execution,
    Grant,
    Job,
    Project,
    Repository,
    Schedule,
    StoredDefinition,
    WrittenFile,
)
from tests.jobs.access.fixtures import PASSWORD

RANKS = ANYONE, SIGNED_IN, VIEWER, OPERATOR, DEVELOPER, ADMIN = (
    "anyone",
    "signed in",
    "viewer",
    "operator",
    "developer",
    "admin",
)
READS, CHANGES = ("GET",), ("POST", "PUT", "PATCH", "DELETE")

# The least that it takes to read, and to change. None: that is not offered, whoever asks.
LEAST_ROLES = {
    "/": (VIEWER, None),
    "/live/": (VIEWER, None),
    "/queue/": (None, OPERATOR),
    "/files/": (VIEWER, None),
    "/files/branch/": (None, DEVELOPER),
    "/files/1/launch/": (VIEWER, OPERATOR),
    "/jobs/bulk/": (None, OPERATOR),
    "/jobs/deleted/": (None, OPERATOR),
    "/jobs/1/": (VIEWER, None),
    "/jobs/1/live/": (VIEWER, None),
    "/timeline/": (VIEWER, None),
    "/timeline/live/": (VIEWER, None),
    "/jobs/1/files/1/": (OPERATOR, None),
    "/jobs/1/log/lines/": (VIEWER, None),
    "/jobs/1/log/matches/": (VIEWER, None),
    "/jobs/1/settings/": (VIEWER, None),
    "/jobs/1/sniff/": (None, OPERATOR),
    "/jobs/1/relaunch/": (None, OPERATOR),
    "/jobs/1/relaunch/edit/": (OPERATOR, OPERATOR),
    "/jobs/1/continue/": (None, OPERATOR),
    "/jobs/1/cancel/": (None, OPERATOR),
    "/jobs/1/delete/": (None, OPERATOR),
    "/jobs/1/pause/": (None, OPERATOR),
    "/jobs/1/resume/": (None, OPERATOR),
    "/schedules/live/": (VIEWER, None),
    "/schedules/new/": (OPERATOR, OPERATOR),
    "/schedules/preview/": (VIEWER, None),
    "/schedules/1/": (VIEWER, None),
    "/schedules/1/live/": (VIEWER, None),
    "/schedules/1/edit/": (OPERATOR, OPERATOR),
    "/schedules/1/preview/": (VIEWER, None),
    "/schedules/1/enable/": (None, OPERATOR),
    "/schedules/1/disable/": (None, OPERATOR),
    "/schedules/1/run/": (None, OPERATOR),
    "/schedules/1/backfill/": (VIEWER, OPERATOR),
    "/backfills/1/cancel/": (None, OPERATOR),
    "/schedules/1/delete/": (None, OPERATOR),
    "/projects/": (VIEWER, None),
    "/projects/new/": (ADMIN, ADMIN),
    "/projects/1/": (VIEWER, None),
    "/projects/1/files/": (VIEWER, None),
    "/projects/1/files/1": (VIEWER, None),
    "/projects/1/files/1/live/": (VIEWER, None),
    "/projects/1/files/1/fields/": (None, DEVELOPER),
    "/projects/1/edit/1": (DEVELOPER, None),
    "/drafts/1/outline/": (DEVELOPER, None),
    "/drafts/1/findings/": (DEVELOPER, None),
    "/projects/1/new/pipeline/": (DEVELOPER, DEVELOPER),
    "/projects/1/new/workflow/": (DEVELOPER, DEVELOPER),
    "/drafts/1/save/": (DEVELOPER, DEVELOPER),
    "/drafts/1/take-in/": (None, DEVELOPER),
    "/drafts/1/discard/": (None, DEVELOPER),
    "/drafts/1/form/": (DEVELOPER, None),
    "/drafts/1/form/offers/": (DEVELOPER, None),
    "/drafts/1/form/rows/": (None, DEVELOPER),
    "/drafts/1/edit/": (None, DEVELOPER),
    "/drafts/1/stream-fields/": (DEVELOPER, None),
    "/drafts/1/stream-fields/database/": (None, DEVELOPER),
    "/drafts/1/run/": (DEVELOPER, DEVELOPER),
    "/drafts/1/preview/": (DEVELOPER, DEVELOPER),
    "/drafts/1/job/": (DEVELOPER, None),
    "/drafts/1/data-sets/": (None, DEVELOPER),
    "/drafts/1/tests/": (DEVELOPER, DEVELOPER),
    "/drafts/1/tests/set/": (DEVELOPER, DEVELOPER),
    "/drafts/1/tests/clear/": (None, DEVELOPER),
    "/drafts/1/tests/run/": (None, DEVELOPER),
    "/drafts/1/palette/": (DEVELOPER, None),
    "/drafts/1/clipboard/": (DEVELOPER, DEVELOPER),
    "/drafts/1/settings/1/": (DEVELOPER, DEVELOPER),
    "/drafts/1/undo/": (None, DEVELOPER),
    "/drafts/1/redo/": (None, DEVELOPER),
    "/projects/1/sync/": (None, OPERATOR),
    "/projects/1/repository/": (ADMIN, ADMIN),
    "/projects/1/webhook/": (ADMIN, ADMIN),
    "/projects/1/webhook/off/": (None, ADMIN),
    # It takes a signature, and no role stands in for that.
    "/projects/1/push/": (None, None),
    "/projects/1/delete/": (None, ADMIN),
    "/projects/1/settings/": (ADMIN, ADMIN),
    "/projects/1/confinement/": (ADMIN, ADMIN),
    "/projects/1/connection/": (ADMIN, ADMIN),
    "/projects/1/connection/test/": (None, ADMIN),
    "/projects/1/connection/delete/": (None, ADMIN),
    "/lineage/": (VIEWER, None),
    "/workers/": (VIEWER, None),
    "/workers/unconfined/": (None, ADMIN),
    "/workers/pools/": (None, OPERATOR),
    "/workers/pools/1/": (None, OPERATOR),
    "/workers/pools/1/delete/": (None, OPERATOR),
    "/projects/1/limit/": (None, ADMIN),
    "/workers/homes/1/afresh/": (None, ADMIN),
    "/tasks/": (ADMIN, None),
    "/tasks/1/run/": (None, ADMIN),
    "/settings/": (ADMIN, ADMIN),
    "/settings/receivers/": (ADMIN, None),
    "/settings/receivers/test/": (None, ADMIN),
    "/settings/receivers/new/": (ADMIN, ADMIN),
    "/settings/receivers/1/": (ADMIN, ADMIN),
    "/settings/receivers/1/test/": (None, ADMIN),
    "/settings/receivers/1/delete/": (None, ADMIN),
    "/schedules/1/alerts/": (OPERATOR, OPERATOR),
    "/projects/1/alerts/": (ADMIN, ADMIN),
    "/audit/": (ADMIN, None),
    "/users/": (ADMIN, ADMIN),
    "/users/1/": (ADMIN, ADMIN),
    "/users/1/delete/": (None, ADMIN),
    "/users/groups/": (None, ADMIN),
    "/users/groups/1/": (ADMIN, ADMIN),
    "/users/groups/1/delete/": (None, ADMIN),
    "/projects/1/access/": (ADMIN, None),
    "/grants/": (None, ADMIN),
    "/grants/1/": (None, ADMIN),
    "/grants/1/delete/": (None, ADMIN),
    "/account/": (VIEWER, None),
    "/account/password/": (None, VIEWER),
    "/account/tokens/": (None, VIEWER),
    "/account/tokens/1/revoke/": (None, VIEWER),
    "/login/": (ANYONE, ANYONE),
    "/login/sso/": (ANYONE, None),
    "/login/sso/callback/": (ANYONE, None),
    "/logout/": (None, ANYONE),
    "/hop/": (ANYONE, ANYONE),
    "/metrics": (VIEWER, None),
    "/api/schema/": (SIGNED_IN, None),
    "/api/docs/": (SIGNED_IN, None),
    "/api/jobs/": (VIEWER, OPERATOR),
    "/api/jobs/bulk/": (None, OPERATOR),
    "/api/jobs/1/": (VIEWER, OPERATOR),
    "/api/jobs/1/log/": (VIEWER, None),
    "/api/jobs/1/log/search/": (VIEWER, None),
    "/api/jobs/1/executions/": (VIEWER, None),
    "/api/jobs/1/executions/1/": (VIEWER, None),
    "/api/jobs/1/cancel/": (None, OPERATOR),
    "/api/jobs/1/relaunch/": (None, OPERATOR),
    "/api/jobs/1/continue/": (None, OPERATOR),
    "/api/jobs/1/pause/": (None, OPERATOR),
    "/api/jobs/1/resume/": (None, OPERATOR),
    "/api/jobs/1/sniff/": (None, OPERATOR),
    "/api/schedules/": (VIEWER, OPERATOR),
    "/api/schedules/preview/": (VIEWER, None),
    "/api/schedules/1/": (VIEWER, OPERATOR),
    "/api/schedules/1/run/": (None, OPERATOR),
    "/api/schedules/1/backfill/": (VIEWER, OPERATOR),
    "/api/backfills/": (VIEWER, None),
    "/api/backfills/1/": (VIEWER, None),
    "/api/backfills/1/dates/": (VIEWER, None),
    "/api/backfills/1/cancel/": (None, OPERATOR),
    "/api/schedules/1/skips/": (VIEWER, None),
    "/api/schedules/1/waiting/": (VIEWER, None),
    "/api/jobs/1/datasets/": (VIEWER, None),
    "/api/jobs/1/files/": (OPERATOR, None),
    "/api/jobs/1/files/1/": (OPERATOR, None),
    "/api/jobs/1/files/1/download/": (OPERATOR, None),
    "/api/timeline/": (VIEWER, None),
    "/api/lineage/search/": (VIEWER, None),
    "/api/lineage/dataset/": (VIEWER, None),
    "/api/lineage/flows/": (VIEWER, None),
    "/api/queue/": (VIEWER, OPERATOR),
    "/api/workers/": (VIEWER, None),
    "/api/pools/": (VIEWER, OPERATOR),
    "/api/pools/1/": (VIEWER, OPERATOR),
    "/api/homes/": (VIEWER, None),
    "/api/homes/1/": (None, ADMIN),
    "/api/projects/": (VIEWER, ADMIN),
    "/api/projects/1/": (VIEWER, ADMIN),
    "/api/projects/1/sync/": (None, OPERATOR),
    "/api/projects/1/webhook-secret/": (None, ADMIN),
    "/api/projects/1/export/": (VIEWER, None),
    "/api/projects/1/findings/": (VIEWER, None),
    "/api/projects/1/settings/": (ADMIN, ADMIN),
    "/api/projects/1/connections/": (ADMIN, ADMIN),
    "/api/projects/1/connections/1/": (None, ADMIN),
    "/api/projects/1/connections/1/test/": (None, ADMIN),
    "/api/projects/1/files/": (VIEWER, None),
    "/api/projects/1/files/1/": (VIEWER, None),
    "/api/projects/1/files/1/fields/": (None, DEVELOPER),
    "/api/projects/1/confinement/": (ADMIN, ADMIN),
    "/api/preferences/": (ADMIN, ADMIN),
    "/api/alerts/": (ADMIN, None),
    "/api/alerts/receivers/": (ADMIN, None),
    "/api/alerts/test/": (None, ADMIN),
    "/api/alerts/monitor/": (ADMIN, None),
    "/api/receivers/": (VIEWER, ADMIN),
    "/api/receivers/1/": (VIEWER, ADMIN),
    "/api/receivers/1/test/": (None, ADMIN),
    "/api/troubles/": (VIEWER, None),
    "/api/tasks/": (ADMIN, None),
    "/api/tasks/1/run/": (None, ADMIN),
    "/api/audit/": (ADMIN, None),
    "/api/tokens/": (VIEWER, VIEWER),
    "/api/tokens/1/": (None, VIEWER),
    "/api/users/": (ADMIN, ADMIN),
    "/api/users/1/": (ADMIN, ADMIN),
    "/api/groups/": (ADMIN, ADMIN),
    "/api/groups/1/": (ADMIN, ADMIN),
    "/api/grants/": (ADMIN, ADMIN),
    "/api/grants/1/": (ADMIN, ADMIN),
    "/api/users/me/": (VIEWER, None),
    "/api/users/me/password/": (None, VIEWER),
}
# These take any method.
SERVLETS = {
    VIEWER: "status pipelineStatus workflowStatus pipelineImage workflowImage",
    OPERATOR: "prepareExec startExec startPipeline startWorkflow pausePipeline stopPipeline stopWorkflow "
    "removePipeline removeWorkflow sniffTransform execPipeline execWorkflow webService asyncRun asyncStatus",
    DEVELOPER: "registerPipeline registerWorkflow registerPackage addPipeline addWorkflow addExport "
    "registerExecInfo getExecInfo deleteExecInfo",
}
LEAST_ROLES |= {f"/hop/{name}/": (role, role) for role, names in SERVLETS.items() for name in names.split()}
# A role in the project of what is named will do, except at these, which need theirs in all projects.
SHARED = re.compile(
    r"/(api/)?(users/(?!me/)|groups|audit|tasks|settings|preferences|projects/(new|1/alerts|1/confinement))|/api/alerts/"
)
SHARED_TO_CHANGE = re.compile(
    r"/(api/)?(queue|workers|pools|homes|receivers)/|/projects/1/(delete|limit)/|/api/projects/$"
)
# Hop's protocol answers these with 500 when a parameter is missing.
QUERIES = {
    "/hop/pipelineImage/": "?id=1",
    "/hop/registerExecInfo/": "?type=state&location=hopcontrol",
    "/hop/getExecInfo/": "?type=IDS&location=hopcontrol",
    "/hop/deleteExecInfo/": "?id=1&location=hopcontrol",
}


def addresses(patterns, prefix="/"):
    """With 1 for each variable part."""
    for entry in patterns:
        address = prefix + re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "1", str(entry.pattern)).strip("^$").replace("/?", "/")
        address = address.replace("(?:/.*)?", "/")
        if isinstance(entry, URLResolver):
            yield from addresses(entry.url_patterns, address)
        else:
            yield address


def methods_of(address, methods):
    """The REST API takes only those that a view has. A page or a servlet treats all changes alike."""
    view = resolve(address).func
    if not hasattr(view, "cls"):
        return methods[:1]
    offered = set(getattr(view, "actions", dir(view.cls))) & set(view.cls.http_method_names)
    return [method for method in methods if method.lower() in offered] or methods[:1]


def requests():
    for address, roles in LEAST_ROLES.items():
        for methods, least in zip((READS, CHANGES), roles, strict=True):
            is_shared = SHARED.match(address) or (methods == CHANGES and SHARED_TO_CHANGE.match(address))
            yield from ((method, address, least, bool(is_shared)) for method in methods_of(address, methods))


def answer(client, method, address):
    """Each request finds the database as it was, so that none signs the client out or deletes its user."""
    with transaction.atomic():
        cookies = copy.deepcopy(client.cookies)
        response = client.generic(method, address + QUERIES.get(address, ""))
        client.cookies = cookies
        transaction.set_rollback(True)
    assert response.status_code < 500, f"{method} {address}"
    return response


def outcome(client, method, address):
    response = answer(client, method, address)
    if response.status_code in (401, 403) or response.get("Location", "").startswith("/login/?next="):
        return "refused"
    return "not offered" if response.status_code == 405 else "let in"


def below(role):
    return RANKS[RANKS.index(role) - 1]


@pytest.fixture
def walker(make_user):
    """Takes a role for each project, or for None, which is all."""

    def sign_in(roles):
        user = make_user(None, f"walker{next(numbers)}")
        for project, role in roles.items():
            if role != SIGNED_IN:
                user.grants.create(project=project, role=role)
        client = Client(headers={"Authorization": "Basic " + b64encode(f"{user}:{PASSWORD}".encode()).decode()})
        client.force_login(user)
        return client

    numbers = count()
    return sign_in


@pytest.fixture
def own(db):
    return Project.objects.create(pk=2, name="own", folder="/nowhere")


@pytest.fixture
def other(db):
    """A project with one of each row that an address names, all numbered 1."""
    project = Project.objects.create(pk=1, name="other")
    Repository.objects.create(project=project, url="file:///nowhere")
    DefinitionFile.objects.create(pk=1, project=project, path="1", kind="pipeline")
    Grant.objects.create(pk=1, project=project, group=Group.objects.create(name="theirs"), role=VIEWER)
    schedule = Schedule.objects.create(pk=1, project=project, name="theirs", file="1", cron="0 0 * * *")
    Backfill.objects.create(pk=1, schedule=schedule)
    job = Job.objects.create(pk=1, project=project, file="1", kind="pipeline", status="failed")
    Execution.objects.create(
        job=job, number=1, snapshot={}, stored_definition=StoredDefinition.objects.create(content=b"")
    )
    WrittenFile.objects.create(job=job, number=1)
    return project


def test_every_url_has_its_roles_stated():
    assert set(addresses(get_resolver().url_patterns)) == set(LEAST_ROLES)


def test_every_url_lets_in_its_role_and_no_lesser_one(walker, own):
    everywhere = {ANYONE: Client()} | {role: walker({None: role}) for role in RANKS[1:]}
    in_own = everywhere | {role: walker({own: role}) for role in RANKS[2:]}
    wrong = []
    for method, address, least, is_shared in requests():
        if least is None:
            welcome, others = None, [everywhere[ADMIN]]
        else:
            welcome = (everywhere if is_shared else in_own)[least]
            others = [] if least == ANYONE else [everywhere[ANYONE], everywhere[below(least)]]
        if welcome and outcome(welcome, method, address) != "let in":
            wrong.append(("keeps out", least, method, address))
        if any(outcome(client, method, address) == "let in" for client in others + [in_own[ADMIN]] * is_shared):
            wrong.append(("lets in less than", least, method, address))
    assert not wrong


def test_an_admin_of_one_project_finds_nothing_of_another_and_gains_no_role_in_it(walker, own, other):
    stranger = walker({own: ADMIN})
    lesser = {role: walker({own: ADMIN, other: below(role)}) for role in (OPERATOR, DEVELOPER, ADMIN)}
    wrong = []
    for method, address, least, is_shared in requests():
        if is_shared or not least or not re.search("/(jobs|files|schedules|backfills|projects|grants)/1/", address):
            continue
        real, missing = (answer(stranger, method, each) for each in (address, address.replace("/1/", "/9/", 1)))
        if not (real.status_code == missing.status_code == 404 and shown(real) == shown(missing)):
            wrong.append(("shows", method, address, real.status_code))
        # Only an admin of a project sees its grants at all.
        if least in lesser and answer(lesser[least], method, address).status_code != (
            404 if "grants" in address else 403
        ):
            wrong.append(("lets in less than", least, method, address))
    assert not wrong


def shown(response):
    """Without its CSRF tokens."""
    return re.sub(r"\w{64}", "", response.text)

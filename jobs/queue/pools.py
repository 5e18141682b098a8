"""What a user does to pools, and to a project's limit. Running jobs go on when either is lowered."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs import limits
from jobs.access.audit import record
from jobs.access.changes import Values
from jobs.access.intents import once
from jobs.access.managed import Author, refuse_if_managed
from jobs.access.rights import Rights
from jobs.errors import Refused, WrongState, refusal_of
from jobs.models import ACTIVE, Job, Pool, Project, Queue, Schedule
from jobs.queue.wakeups import wake_a_worker

_USERS_NAMED = 5


def pool_values(pool: Pool) -> Values:
    return Values.of(pool, ["slots"])


def project_limit_values(project: Project) -> Values:
    return Values({"max_in_parallel": project.max_parallel})


def pools_seen(rights: Rights) -> QuerySet[Pool]:
    """One that was made by hand is for all. One of a hopcontrol.yaml is its project's."""
    return rights.rows(Pool) | Pool.objects.filter(project=None)


def require_pools(names: Iterable[str], rights: Rights) -> None:
    for name in names:
        if not pools_seen(rights).filter(name=name).exists():
            known = ", ".join(pools_seen(rights).values_list("name", flat=True))
            others = f"The pools are: {known}" if known else "Add it on the Workers page"
            raise Refused(f"There is no pool '{name}'. {others}", field="pools")


def create_pool(name: str, slots: int, *, by: Author, key: str = "") -> Pool:
    def make() -> Pool:
        _hold_the_queue()
        pool = Pool(name=name, slots=slots)
        _validate(pool)
        if Pool.objects.filter(name=name).exists():
            raise Refused(f"There is already a pool '{name}'", field="name")
        if Pool.objects.count() >= limits.POOLS:
            raise Refused(f"There are {limits.POOLS} pools already, which is the most")
        pool.save()
        record(by, "pool.create", pool, f"slots: {slots}")
        return pool

    return once(Pool, make, by=by, key=key, asked=["pool", name, slots])


@transaction.atomic
def change_pool(pool: Pool, slots: int, *, by: Author, version: str = "") -> Pool:
    pool = _locked(pool)
    before = pool_values(pool)
    before.refuse_if_stale(version)
    pool.slots = slots
    _validate(pool)
    if changes := pool_values(pool).changes_since(before):
        refuse_if_managed(f"The pool '{pool}'", pool.project, by)
        pool.save(update_fields=["slots"])
        record(by, "pool.change", pool, changes)
    return pool


@transaction.atomic
def delete_pool(pool: Pool, *, by: Author | str) -> None:
    """Refused while it is in use, or all that waits for it would start at once."""
    pool = _locked(pool)
    refuse_if_managed(f"The pool '{pool}'", pool.project, by)
    if schedules := _users(pool, Schedule.objects.values_list("name", "pools")):
        raise WrongState(f"The pool '{pool}' is used by these schedules: {schedules}. Take it out of them first")
    if jobs := _users(pool, Job.objects.filter(status__in=ACTIVE).order_by().values_list("id", "pools")):
        raise WrongState(f"The pool '{pool}' is used by these jobs: {jobs}. Let them end, or cancel them")
    record(by, "pool.delete", pool)
    pool.delete()


@transaction.atomic
def set_project_limit(project: Project, number: int | None, *, by: User, version: str = "") -> None:
    """None lifts it."""
    if number is not None and not 0 <= number <= limits.PARALLEL_JOBS:
        raise Refused(f"A project's Max in parallel is from 0 to {limits.PARALLEL_JOBS}", field="max_parallel")
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
    _hold_the_queue()
    before = project_limit_values(project)
    before.refuse_if_stale(version)
    project.max_parallel = number
    if changes := project_limit_values(project).changes_since(before):
        project.save(update_fields=["max_parallel"])
        record(by, "project.change", project, changes)


def _hold_the_queue() -> None:
    """Until the transaction ends, so that no job starts under the old limit once the change is answered."""
    Queue.lock()
    transaction.on_commit(wake_a_worker)


def _locked(pool: Pool) -> Pool:
    _hold_the_queue()
    if current := Pool.objects.filter(pk=pool.pk).first():
        return current
    raise WrongState(f"The pool '{pool}' has been deleted")


def _validate(pool: Pool) -> None:
    try:
        pool.clean_fields()
    except ValidationError as error:
        raise refusal_of(error) from None


def _users(pool: Pool, rows: Iterable[tuple[Any, list[str]]]) -> str:
    """The first few that name it, in words."""
    users = sorted(user for user, names in rows if pool.name in names)
    more = len(users) - _USERS_NAMED
    return ", ".join(map(str, users[:_USERS_NAMED])) + (f" and {more:,} more" if more > 0 else "")

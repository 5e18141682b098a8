"""The pools that a hopcontrol.yaml declares. Each is managed by one project, and no other's push can change it."""

from jobs.access.audit import record
from jobs.access.links import rights_of_author
from jobs.access.managed import Author, ConfigurationFile
from jobs.errors import Refused, WrongState
from jobs.models import Configuration, Pool
from jobs.queue.pools import change_pool, create_pool, delete_pool, pools_seen


def declare_pool(name: str, slots: int, *, is_news: bool, by: ConfigurationFile) -> None:
    """`is_news` is false if the file said the same before. What a pool's owner does must not fail others' syncs."""
    pool = Pool.objects.filter(name=name).first()
    if pool is None:
        Pool.objects.filter(pk=create_pool(name, slots, by=by).pk).update(project=by.project)
    elif is_news and not pools_seen(rights_of_author(by)).contains(pool):
        raise Refused(f"The name '{name}' is taken. All pools of the service need names of their own", field="name")
    elif pool.slots == slots:
        return
    elif pool.project == by.project:
        change_pool(pool, slots, by=by)
    elif is_news:
        owner = f"is managed by the project '{pool.project}'" if pool.project else "was made by hand"
        raise Refused(
            f"The pool '{name}' {owner}, with slots: {pool.slots}. Leave it out: schedules can use it all the same",
            field="slots",
        )


def give_up_pool(pool: Pool, *, by: Author | str) -> None:
    """It passes to another project that declares it. Else it is deleted, or left to the pages while it is in use."""
    others = Configuration.objects.exclude(project=pool.project_id).select_related("project").order_by("pk")
    heir = next((each for each in others if pool.name in each.pools), None)
    Pool.objects.filter(pk=pool.pk).update(project=heir and heir.project)
    if heir:
        record(by, "pool.change", pool, f"The project '{heir.project}' now manages it")
        change_pool(pool, heir.pools[pool.name], by=ConfigurationFile(heir.project, heir.project.commit))
        return
    try:
        delete_pool(pool, by=by)
    except WrongState:
        record(by, "pool.change", pool, "It is still in use, and is now changed by hand")

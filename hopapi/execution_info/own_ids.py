"""The ids of our own runs. That of a transform or action is its run's, a colon, and its own."""

from hopapi.lookup import as_uuid
from hopapi.states import Snapshot
from jobs.access.rights import Rights
from jobs.models import Execution, Job, Role


def find_run(rights: Rights, uid: str) -> tuple[Execution | None, Snapshot | None]:
    """With the transform or action, if the id is one's."""
    run_uid, is_step, _ = uid.partition(":")
    run = rights.rows(Execution, Role.DEVELOPER).filter(uid=run_uid).first()
    # A /hop id stands for the job's own run.
    if run is None and (uuid := as_uuid(run_uid)):
        jobs = rights.rows(Job, Role.DEVELOPER)
        job = jobs.filter(registration=uuid).first() or jobs.filter(uuid=uuid).first()
        run = job.executions.filter(number=0).first() if job else None
    if run is None or not is_step:
        return run, None
    step = next((each for each in steps_of(run) if step_id(run, each) == uid), None)
    return (run, step) if step else (None, None)


def steps_of(run: Execution) -> list[Snapshot]:
    return [*run.snapshot.get("transforms", ()), *run.snapshot.get("actions", ())]


def step_id(run: Execution, step: Snapshot) -> str:
    # A copy that was never opened has no id.
    return f"{run.uid}:{step['id'] or '{name}.{copy}'.format(**step)}"

"""Makes a job's execution in the web process, to find its faults. Nothing can run in it."""

import tempfile
from pathlib import Path
from typing import Any

from engine.errors import HopError, UnsupportedError, describe
from engine.masking import Mask
from jobs import limits
from jobs.process.specification import Specification, open_project
from jobs.process.storable import storable
from jobs.projects.git import scratch_folder


def dry_run(specification: Specification) -> tuple[list[dict[str, Any]], str]:
    """The snapshots of its transforms, and what the job would fail on."""
    from engine.runtime.context import RunContext  # These load Polars.
    from jobs.process.setup import make_execution, secrets_of

    mask, context = Mask(specification.secrets.values()), None
    try:
        with tempfile.TemporaryDirectory(dir=scratch_folder()) as scratch:
            specification = specification.with_scratch(Path(scratch))
            context = RunContext(open_project(specification), only_checks=True)
            mask.add(secrets_of(specification, context))
            context.unanswered.clear()
            snapshot = make_execution(specification, context).snapshot()
    except Exception as error:  # Whatever it is, the job would fail on it.
        if context and context.unanswered and isinstance(error, HopError) and not isinstance(error, UnsupportedError):
            return [], ""  # The fault may be only that a variable has no value yet. The job will tell.
        return [], storable(mask(describe(error))[: limits.REASON_CHARACTERS])
    return storable(snapshot.get("transforms", [])), ""

"""Stops what a job has left running on a Hop Server, because it was killed or the server was away."""

import logging
from datetime import datetime, timedelta
from typing import Any

from engine.engines.remote.server import Address, HopServer, Unreachable
from engine.errors import HopError
from jobs.models import Handback

logger = logging.getLogger(__name__)

# How long after the job's end a server that cannot be reached is still tried.
_PATIENCE = timedelta(hours=1)


def stop_abandoned_runs(now: datetime) -> None:
    abandoned = Handback.objects.filter(remote_runs__isnull=False, job__ended_at__isnull=False)
    for job_id, runs in abandoned.values_list("job", "remote_runs"):
        left = {hop_id: run for hop_id, run in (runs or {}).items() if not _is_settled(job_id, hop_id, run)}
        Handback.objects.filter(job=job_id).update(remote_runs=left or None)
    abandoned.filter(job__ended_at__lt=now - _PATIENCE).update(remote_runs=None)


def _is_settled(job_id: int, hop_id: str, run: dict[str, Any]) -> bool:
    server = HopServer(Address(**run["address"]))
    try:
        server.accepted(server.command(f"stop{run['kind'].capitalize()}", name=run["name"], id=hop_id))
    except HopError as error:
        logger.warning("The run %s, which job %d left behind, was not stopped: %s", hop_id, job_id, error)
        return not isinstance(error, Unreachable)
    finally:
        server.close()
    logger.info("Stopped the run %s, which job %d left behind on %s", hop_id, job_id, server)
    return True

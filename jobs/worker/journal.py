"""What a job has reported and the database does not have yet. It waits here through an outage."""

import threading
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from jobs.models import DraftUse, Execution, Handback, Job, JobDataset, LogChunk, Sniff, StoredDefinition, WrittenFile
from jobs.process.messages import FailurePlace, HandedBack, Progress, Sniffed
from jobs.process.storable import storable
from jobs.records.logs import make_chunk

_CHUNK_BYTES = 2**17
_ROWS_AT_ONCE = 100
_ERROR_MARK = b" - ERROR: "


@dataclass
class _Unsaved:
    chunks: dict[int, LogChunk] = field(default_factory=dict)
    definitions: dict[str, bytes] = field(default_factory=dict)
    snapshots: dict[int, dict[str, Any]] = field(default_factory=dict)
    datasets: dict[int, dict[str, Any]] = field(default_factory=dict)
    files: dict[int, dict[str, Any]] = field(default_factory=dict)
    replies: dict[int, dict[str, Any]] = field(default_factory=dict)
    handback: dict[str, Any] = field(default_factory=dict)
    # Fields of the job's row.
    facts: dict[str, Any] = field(default_factory=dict)

    def add(self, newer: "_Unsaved") -> None:
        for name, entries in vars(newer).items():
            getattr(self, name).update(entries)


class Journal:
    """Any thread may add to it, and one saves it. Saving the same thing twice does no harm."""

    def __init__(self, job: Job) -> None:
        self.log_bytes = 0
        self._job = job
        self._lock = threading.Lock()
        self._fresh, self._saving = _Unsaved(), _Unsaved()
        # The last chunk is stored anew as it grows, so that a slow log does not become a row for each line.
        self._tail, self._tail_line, self._tail_grew = bytearray(), 0, False
        self._has_error = self._may_have_chunks = self._held = False
        self._running: set[int] = set()

    def add_log(self, content: bytes) -> None:
        with self._lock:
            self.log_bytes += len(content)
            self._tail += content
            self._tail_grew = True
            if len(self._tail) >= _CHUNK_BYTES:
                self._tail_line, size = self._pack_tail()
                del self._tail[:size]

    def add_last_line(self, line: str) -> int:
        """Returns its number. Drops a line that was cut short, which may end in half a character."""
        with self._lock:
            del self._tail[self._tail.rfind(b"\n") + 1 :]
            number = self._tail_line + self._tail.count(b"\n")
        self.add_log(f"{line}\n".encode(errors="replace"))
        return number

    def latest_running(self) -> int | None:
        """The number of the execution that started last among those that have not ended."""
        with self._lock:
            return max(self._running, default=None)

    def add_event(self, event: Progress | Sniffed | HandedBack) -> None:
        with self._lock:
            if isinstance(event, Sniffed):
                self._fresh.replies[event.id] = event.reply
            elif isinstance(event, HandedBack):
                self._fresh.handback |= event.fields
            else:
                self._add_progress(event)

    def add_failure(self, place: FailurePlace) -> None:
        self.note(failure_line=place.line, failure_execution=place.execution, failure_step=storable(place.step))

    def note(self, **facts: Any) -> None:
        with self._lock:
            self._fresh.facts |= facts

    def save(self) -> None:
        """In a transaction of its own, or of the caller's. Call `saved` once that is committed."""
        with self._lock:
            if self._tail_grew:
                self._pack_tail()
                self._tail_grew = False
            self._saving.add(self._fresh)
            self._fresh = _Unsaved()
        if any(vars(self._saving).values()):
            with transaction.atomic(savepoint=False):
                self._write(self._saving)

    def saved(self) -> None:
        self._saving = _Unsaved()

    def _add_progress(self, progress: Progress) -> None:
        self._fresh.definitions |= progress.definitions
        self._fresh.snapshots |= progress.snapshots
        for number, snapshot in progress.snapshots.items():
            (self._running.discard if snapshot["ended_at"] else self._running.add)(number)
        self._fresh.datasets |= progress.datasets
        self._fresh.files |= progress.files
        if progress.datasets_omitted:
            self._fresh.facts["datasets_omitted"] = True
        if progress.rows_written is not None:
            # On the job too, as its end reads it from there.
            self._job.rows_written = self._fresh.facts["rows_written"] = progress.rows_written
        if progress.omitted:
            self._fresh.facts["executions_omitted"] = progress.omitted
        if progress.held != self._held:
            self._held = self._fresh.facts["held"] = progress.held

    def _pack_tail(self) -> tuple[int, int]:
        """Makes a chunk of the whole lines. Returns the line after them, and their size."""
        lines = bytes(self._tail[: self._tail.rfind(b"\n") + 1])
        if not lines:
            return self._tail_line, 0
        if not self._has_error and (at := lines.find(_ERROR_MARK)) >= 0:
            self._has_error = True
            self._fresh.facts["first_error_line"] = self._tail_line + lines.count(b"\n", 0, at)
        chunk = self._fresh.chunks[self._tail_line] = make_chunk(self._job, self._tail_line, lines)
        self._fresh.facts["log_lines"] = chunk.end_line
        return chunk.end_line, len(lines)

    def _write(self, unsaved: _Unsaved) -> None:
        job = self._job
        if not Job.objects.filter(pk=job.pk).update(worker_name=job.worker_name, **unsaved.facts):
            return  # It was taken for lost, and then deleted.
        if unsaved.chunks:
            if self._may_have_chunks:
                LogChunk.objects.filter(job=job, end_line__gt=min(unsaved.chunks)).delete()
            self._may_have_chunks = True
            for chunk in unsaved.chunks.values():
                chunk.pk = None  # One that a failed attempt gave it may be another row's by now.
            LogChunk.objects.bulk_create(unsaved.chunks.values(), _ROWS_AT_ONCE)
        _store_definitions(unsaved.definitions)
        executions = [_execution(job, number, snapshot) for number, snapshot in unsaved.snapshots.items()]
        Execution.objects.bulk_create(
            executions,
            _ROWS_AT_ONCE,
            update_conflicts=True,
            unique_fields=["job", "number"],
            update_fields=["status", "snapshot"],
        )
        # What a branch or a preview touches is no part of its project's lineage.
        project_id = None if job.branch or job.draft == DraftUse.PREVIEW else job.project_id
        datasets = [
            JobDataset(job=job, project_id=project_id, number=number, **fields)
            for number, fields in sorted(unsaved.datasets.items())
        ]
        JobDataset.objects.bulk_create(
            datasets, _ROWS_AT_ONCE, update_conflicts=True, unique_fields=["job", "number"], update_fields=["rows"]
        )
        WrittenFile.objects.bulk_create(
            [WrittenFile(job=job, number=number, **fields) for number, fields in unsaved.files.items()],
            _ROWS_AT_ONCE,
            update_conflicts=True,
            unique_fields=["job", "number"],
            update_fields=["path", "is_link", "size", "modified_ns"],
        )
        if unsaved.handback:
            handback = Handback(**unsaved.handback)
            # Last, as the fields come from the job, which must not name another.
            handback.job = job
            replaced = unsaved.handback.keys() - {"job", "job_id"}
            Handback.objects.bulk_create(
                [handback], update_conflicts=True, unique_fields=["job"], update_fields=replaced
            )
        for sniff_id, reply in unsaved.replies.items():
            Sniff.objects.filter(pk=sniff_id, job=job).update(reply=reply)


def _store_definitions(definitions: dict[str, bytes]) -> None:
    # Locked, so that the clean-up cannot delete one that is about to be used again.
    stored = StoredDefinition.objects.filter(pk__in=definitions).select_for_update().order_by("pk")
    new = sorted(definitions.keys() - set(stored.values_list("pk", flat=True)))
    StoredDefinition.objects.bulk_create((StoredDefinition(pk, definitions[pk]) for pk in new), ignore_conflicts=True)


def _execution(job: Job, number: int, snapshot: dict[str, Any]) -> Execution:
    return Execution(
        job=job,
        number=number,
        uid=snapshot["id"],
        parent_uid=snapshot["parent_id"] or "",
        caller_id=snapshot["caller_id"] or "",
        caller=snapshot["caller"] or "",
        kind=snapshot["kind"],
        name=snapshot["name"],
        status=snapshot["status"],
        stored_definition_id=snapshot["definition"],
        snapshot=snapshot,
    )

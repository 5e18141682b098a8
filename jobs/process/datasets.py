"""Keeps track of the tables, files and URLs that a job's steps really read and write."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from engine.connectors.databases.dialect import Dialect
from engine.locations import locate
from engine.masking import Mask
from engine.runtime.execution import Execution
from engine.runtime.participant import Participant
from engine.runtime.transform import Transform
from engine.runtime.usage import Usage
from jobs import limits
from jobs.process.dataset_names import name_of_file, name_of_table
from jobs.process.row_counts import RowCounts
from jobs.process.sql_tables import SqlTables, shape_of
from jobs.process.storable import storable
from jobs.process.written_files import FileLog
from jobs.process.written_rows import WrittenRows, was_rolled_back


class _Use(NamedTuple):
    """The fields of a JobDataset, but for its rows."""

    file: str
    step: str
    dataset: str
    kind: str
    writes: bool
    namespace: str
    full_name: str


@dataclass
class _Step:
    """One run of an action, or of a transform's copy."""

    counts: RowCounts | None
    # Its own thread adds to these: each name with whether it is written, and a statement of each shape.
    names: dict[tuple[str, bool], None] = field(default_factory=dict)
    statements: dict[tuple[Dialect, str], str] = field(default_factory=dict)
    scripted_rows: int = 0
    # How many of each have become `uses`.
    named: tuple[int, int] = (0, 0)
    uses: dict[_Use, None] = field(default_factory=dict)


class DatasetLog:
    """A step's thread only takes a note. Whoever asks for the `news` does the rest."""

    def __init__(self, mask: Mask) -> None:
        self._mask, self._tables = mask, SqlTables()
        self._lock = threading.Lock()
        self._steps: dict[Participant[Any], _Step] = {}
        self._numbers: dict[_Use, int] = {}
        self._kept_by_step: Counter[tuple[str, str, bool]] = Counter()
        self._rows: dict[_Use, int | None] = {}
        self._changed: set[_Use] = set()
        # The tables written by each transactional run that has not ended.
        self._uncommitted: dict[Execution, set[_Use]] = {}
        self._is_incomplete = False
        self.written = WrittenRows()
        self.files = FileLog(self._shown)

    @property
    def has_left_out(self) -> bool:
        return self._is_incomplete or self._tables.has_left_out

    def observe(self, execution: Execution) -> None:
        execution.shared[Usage] = self
        self.written.observe(execution)

    def opened(self, step: Participant[Any], name: str, writes: bool) -> None:
        with self._lock:
            self._note(self._step(step).names, (name, writes), None)
        if writes:
            self.files.opened(step, name)

    def rested(self, step: Participant[Any]) -> None:
        self.files.measure(step)

    def ran(self, step: Participant[Any], dialect: Dialect, sql: str) -> None:
        if sql:
            shape = shape_of(sql)
            with self._lock:
                self._note(self._step(step).statements, (dialect, shape), sql)

    def scripted(self, step: Participant[Any], sql: str, changed: int | None) -> None:
        rows = self.written.of_statement(sql, changed)
        with self._lock:
            self._step(step).scripted_rows += rows

    def news(self) -> dict[int, dict[str, Any]]:
        """The fields of each JobDataset that is new or has changed, by its number."""
        with self._lock:
            steps = list(self._steps.items())
        for step, noted in steps:
            try:
                self._follow(step, noted)
            except Exception:  # Such as in another package's database. The job must not suffer for it.
                self._is_incomplete = self.written.lacks_a_count = True
        for owner in [run for run in self._uncommitted if run.result]:
            uses = self._uncommitted.pop(owner)
            if was_rolled_back(owner):
                for use in uses:
                    self._add(use, None)
        self.written.settle()
        changed, self._changed = self._changed, set()
        return {self._numbers[use]: use._asdict() | {"rows": self._rows.get(use)} for use in changed}

    def _step(self, step: Participant[Any]) -> _Step:
        if step not in self._steps:
            self._steps[step] = _Step(RowCounts(step.copy) if isinstance(step, Transform) else None)
        return self._steps[step]

    def _note(self, notes: dict[Any, Any], key: object, value: object) -> None:
        if len(notes) < 2 * limits.STEP_DATASETS:
            notes.setdefault(key, value)
        elif key not in notes:
            self._is_incomplete = True

    def _follow(self, step: Participant[Any], noted: _Step) -> None:
        owner = next((run for run in step.execution.lineage()[::-1] if run.configuration.local.transactional), None)
        with self._lock:
            # An action counts no rows, so nothing is lost if it starts a new note.
            has_ended = not noted.counts or noted.counts.has_ended
            names, statements = list(noted.names), list(noted.statements.items())
            if has_ended:
                del self._steps[step]
        use = partial(self._use, step)
        for name, writes in names[noted.named[0] :]:
            dataset = step.context.project.dataset_named(name)
            noted.uses[use(str(dataset), dataset.kind, writes, *name_of_file(name, self._shown))] = None
        for (dialect, _), sql in statements[noted.named[1] :]:
            for table, writes in self._tables.tables_in(sql, dialect):
                noted.uses[use(str(table), "table", writes, *name_of_table(table.name, dialect, self._shown))] = None
        noted.named = len(names), len(statements)
        kept = list(filter(self._keep, noted.uses))
        if has_ended:
            touched = [(each.kind, each.writes) for each in noted.uses]
            self.written.add(
                step.copy if isinstance(step, Transform) else None,
                owner,
                scripted=noted.scripted_rows,
                ran_sql=bool(statements),
                wrote_file=("file", True) in touched,
            )
            for each in kept:
                self._add(each, noted.counts.rows(each.kind, each.writes, touched) if noted.counts else None)
                if owner and each.writes and each.kind == "table":
                    self._uncommitted.setdefault(owner, set()).add(each)

    def _use(self, step: Participant[Any], dataset: str, kind: str, writes: bool, *full_name: str) -> _Use:
        uri, project = step.execution.uri, step.context.project
        file = str(locate(uri)).removeprefix(f"{project.variables['PROJECT_HOME']}/") if uri else ""
        return _Use(self._shown(file), self._shown(step.name), self._shown(dataset), kind, writes, *full_name)

    def _keep(self, use: _Use) -> bool:
        if use not in self._numbers:
            step = (use.file, use.step, use.writes)
            if len(self._numbers) >= limits.JOB_DATASETS or self._kept_by_step[step] >= limits.STEP_DATASETS:
                self._is_incomplete = True
                return False
            self._kept_by_step[step] += 1
            self._numbers[use] = len(self._numbers)
            self._changed.add(use)
        return True

    def _add(self, use: _Use, rows: int | None) -> None:
        """One run without a count leaves the sum unknown."""
        before = self._rows.get(use, 0)
        self._rows[use] = None if rows is None or before is None else before + rows
        self._changed.add(use)

    def _shown(self, text: str) -> str:
        return storable(self._mask(text))[: limits.DATASET_NAME_CHARACTERS]

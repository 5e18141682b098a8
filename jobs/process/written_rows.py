"""Adds up the rows that a job writes to tables and files."""

import re
from collections import Counter

from engine.connectors.databases.sql_text import first_word
from engine.runtime.execution import Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.transform_copy import TransformCopy
from engine.runtime.workflow import WorkflowRun

_COUNTED_VERBS = {"INSERT", "UPDATE", "MERGE", "REPLACE", "COPY", "LOAD", "CREATE"}
_MAY_WRITE = re.compile(
    r"\b(insert|update|merge|replace|copy|load|into|call|exec|execute|do)\b|\btable\b.+\bselect\b", re.I | re.S
)
# They start a program or a procedure, which tells nothing of what it writes.
_UNSEEN_TYPES = {"shell", "ssh", "execprocess", "dbproc"}
# Their counters are of deleted rows, or of a run that is counted itself.
_WRITING_NO_ROWS = {"delete", "metainject"}
# They write each row to a file without counting it. Others without a count only copy or pack files.
_WRITING_UNCOUNTED = {"enhancedjsonoutput", "datasetoutput"}


class WrittenRows:
    def __init__(self) -> None:
        # By the transactional run that has yet to commit them. None has those that stand.
        self._rows: Counter[Execution | None] = Counter()
        self._remote_runs: set[str] = set()
        self.lacks_a_count = self._may_write_unseen = False

    @property
    def total(self) -> int | None:
        """A job whose only work may be a program's or a procedure's is not said to have written nothing."""
        if self.lacks_a_count or self._remote_runs:
            return None
        return self._rows[None] or (None if self._may_write_unseen else 0)

    def observe(self, execution: Execution) -> None:
        if not isinstance(execution, PipelineRun | WorkflowRun):
            self._remote_runs.add(execution.id)
            return
        if execution.parent and execution.parent.uri == execution.uri:
            self._remote_runs.discard(execution.parent.id)  # Its server was this service, so it runs here.
        if any(step.type.lower() in _UNSEEN_TYPES for step in execution.definition.steps_that_run()):
            self._may_write_unseen = True

    def of_statement(self, sql: str, changed: int | None) -> int:
        """How many rows a statement of a user's script wrote."""
        verb = first_word(sql)
        if changed is not None and (verb in ("INSERT", "UPDATE") or (changed and verb in _COUNTED_VERBS)):
            return changed
        if _MAY_WRITE.search(sql):
            self._may_write_unseen = True
        return 0

    def add(
        self, copy: TransformCopy | None, owner: Execution | None, *, scripted: int, ran_sql: bool, wrote_file: bool
    ) -> None:
        """For a step that has ended. `copy` is None for an action, and `owner` is its transactional run."""
        in_tables, in_files = scripted, 0
        if copy and (kind := copy.step.type.lower()) not in _WRITING_NO_ROWS:
            counters = copy.counters
            if wrote_file and (counters.output or kind in _WRITING_UNCOUNTED):
                # `output` counts headers too, but is right where a row is left out.
                in_files = counters.output if kind == "propertyoutput" else counters.read - counters.rejected
            elif ran_sql:
                in_tables += counters.output + counters.updated
            # Of one that was stopped, nobody knows how many of its last rows were stored.
            self.lacks_a_count |= copy.status != "Finished" and bool(in_files or (in_tables and not owner))
        self._rows[None] += in_files
        self._rows[owner] += in_tables

    def settle(self) -> None:
        """Counts the rows of the transactional runs that have committed, and drops those that were rolled back."""
        for owner in [run for run in self._rows if run and run.result]:
            rows = self._rows.pop(owner)
            self._rows[None] += 0 if was_rolled_back(owner) else rows


def was_rolled_back(run: Execution) -> bool:
    return bool(run.result and (run.result.errors or run.result.stopped or not run.result.success))

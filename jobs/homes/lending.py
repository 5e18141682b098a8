"""A job cannot write a home's ledger, nor a parent's home. So it has its worker put its commit's files on disk."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from engine.errors import HopError, describe
from jobs.homes.view import CommitView

_LONGEST_REQUEST = 2**16


class BorrowingView(CommitView):
    """In a job's process."""

    def __init__(self, homes: list[tuple[Path, Path, str]], lender: Connection) -> None:
        super().__init__(homes)
        self._lender, self._lock = lender, threading.Lock()

    def put_on_disk(self, path: Path) -> None:
        if self._moved_home(path):
            self._ask("put", str(path))

    def try_to_hold(self, number: int) -> Callable[[], object] | None:
        return (lambda: self._ask("release", number)) if self._ask("hold", number) else None

    def _ask(self, *request: object) -> bool:
        with self._lock:
            self._lender.send_bytes(json.dumps(request).encode())
            answer = self._lender.recv()
        if isinstance(answer, str):
            raise HopError(answer)
        return answer


class Lender:
    """In its worker."""

    def __init__(self, homes: list[tuple[Path, Path, str]]) -> None:
        self._view = CommitView(homes)
        self._releases: dict[int, list[Callable[[], object]]] = {}

    def serve(self, borrower: Connection) -> bool:
        """One request. False if no more will come."""
        try:
            request = json.loads(borrower.recv_bytes(_LONGEST_REQUEST))
        except (EOFError, OSError):
            return False
        try:
            answer: bool | str = self._do(request)
        except (HopError, OSError) as error:
            answer = describe(error)
        with suppress(OSError):
            borrower.send(answer)
        return True

    def close(self) -> None:
        """Releases what the job still holds."""
        for release in chain(*self._releases.values()):
            release()

    def _do(self, request: Any) -> bool:
        match request:
            case ["put", str(path)] if ".." not in Path(path).parts:
                self._view.put_on_disk(Path(path))
            case ["hold", int(number)]:
                if not (release := self._view.try_to_hold(number)):
                    return False
                self._releases.setdefault(number, []).append(release)
            case ["release", int(number)]:
                self._releases[number].pop()()
            case _:
                raise HopError(f"The worker does not lend {request}")
        return True

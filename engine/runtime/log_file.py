"""A file that gets a copy of one action's log, the lines of its nested runs included."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import HopError, describe
from engine.locations import Location
from engine.runtime.log import Log, LogLine


@contextmanager
def logging_to(file: Location, log: Log, *, append: bool, create_folder: bool) -> Iterator[None]:
    if create_folder:
        file.parent.make_folders()
    elif not file.parent.accepts_files():
        raise HopError(f"The log file's folder {file.parent} does not exist")
    lock = threading.Lock()
    failures: list[OSError] = []

    with file.open("ab" if append else "wb") as stream:

        def write(line: LogLine) -> None:
            # On the thread of whoever logs, which a full disk must not bring down.
            try:
                with lock:
                    if not stream.closed:
                        stream.write(f"{line}\n".encode(errors="replace"))
                        stream.flush()
            except OSError as error:
                failures.append(error)

        log.listeners.append(write)
        try:
            yield
        finally:
            log.listeners.remove(write)
            with lock:
                stream.close()
    if failures:
        raise HopError(f"The log file {file} could not be written: {describe(failures[0])}")


def name_stamp(*, date: bool, time_of_day: bool) -> str:
    return time.strftime("_%Y%m%d" * date + "_%H%M%S" * time_of_day)

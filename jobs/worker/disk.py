"""Holds back some of the data folder's disk, so that the service can still say what happened when it is full."""

import shutil
from pathlib import Path

_BLOCK = 2**20


class DiskReserve:
    def __init__(self, folder: Path, size: int) -> None:
        self._file, self._size = folder / "disk-reserve", size

    def is_short(self) -> bool:
        """Gives the reserve up when the disk is nearly full, and takes it back once there is room."""
        free = shutil.disk_usage(self._file.parent).free
        if free < self._size / 4:
            self._file.unlink(missing_ok=True)
            return True
        if self._file.exists():
            return False
        if free < 2 * self._size:
            return True
        try:
            with self._file.open("wb") as file:
                file.writelines(bytes(_BLOCK) for _ in range(self._size // _BLOCK))
        except OSError:
            self._file.unlink(missing_ok=True)
            return True
        return False

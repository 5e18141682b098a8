"""What a backup says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT = 1
MANIFEST, DATABASE = "manifest.json", "database.jsonl"


class BackupError(Exception):
    pass


@dataclass(frozen=True)
class Manifest:
    made_at: str
    # The app and name of each that was applied.
    migrations: list[list[str]]
    database_sha256: str
    key_check: str
    format: int = FORMAT

    def write(self, backup: Path) -> None:
        (backup / MANIFEST).write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def read(cls, backup: Path) -> "Manifest":
        try:
            fields = json.loads((backup / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise BackupError(f"{backup} was made by a newer Hop Control")
            return cls(**fields)
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            raise BackupError(f"{backup} is not a backup: it has no readable {MANIFEST}") from None

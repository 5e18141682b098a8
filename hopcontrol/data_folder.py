"""Where the service keeps its data. Commands need to know that before Django is set up."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DATABASE_FILE, KEY_FILE, KNOWN_HOSTS_FILE = "hopcontrol.sqlite3", "secret-key", "known_hosts"
FOLDER_VARIABLE, KEY_VARIABLE = "HOPCONTROL_DATA_DIR", "HOPCONTROL_SECRET_KEY"


def data_folder(asked: str | None = None) -> Path:
    return Path(asked or os.environ.get(FOLDER_VARIABLE) or ".hopcontrol").resolve()


def make_data_folder(data_dir: Path) -> None:
    if not data_dir.is_dir():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # By default it lies in the current folder, which may be a project's repository.
        (data_dir / ".gitignore").write_text("*\n")


def secret_key(data_dir: Path) -> str:
    """It signs sessions and encrypts secrets. A service that is given none makes its own."""
    if given := os.environ.get(KEY_VARIABLE):
        return given
    path = data_dir / KEY_FILE
    if not path.exists():
        # A link appears whole and only once, so roles that start together agree on the key.
        with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(64))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()

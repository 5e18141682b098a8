"""Where the service keeps its data. Commands need to know that before Django is set up."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.utils.crypto import salted_hmac

DATABASE_FILE, KEY_FILE, KNOWN_HOSTS_FILE = "hopcontrol.sqlite3", "secret-key", "known_hosts"
FOLDER_VARIABLE, KEY_VARIABLE = "HOPCONTROL_DATA_DIR", "HOPCONTROL_SECRET_KEY"
NEW_KEY_VARIABLE = "HOPCONTROL_NEW_SECRET_KEY"
FINGERPRINT_LENGTH = 8


def data_folder(asked: str | None = None) -> Path:
    return Path(asked or os.environ.get(FOLDER_VARIABLE) or ".hopcontrol").resolve()


def make_data_folder(data_dir: Path) -> None:
    if not data_dir.is_dir():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # By default it lies in the current folder, which may be a project's repository.
        (data_dir / ".gitignore").write_text("*\n")


def secret_key(data_dir: Path) -> str:
    """It signs sessions and encrypts secrets. A service that is given none makes its own."""
    return os.environ.get(KEY_VARIABLE) or kept_key(data_dir / KEY_FILE, random_key())


def random_key() -> str:
    return secrets.token_urlsafe(64)


def read_key(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace").strip()


def kept_key(path: Path, offered: str) -> str:
    """The key in that file. If there is no file yet, the offered key is written to it, for its owner alone."""
    if not path.exists():
        # A link appears whole and only once, so roles that start together agree on the key.
        with tempfile.NamedTemporaryFile("wb", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(offered.encode())
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
        # Or a power cut could lose the name, and keep what was encrypted with the key.
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    return read_key(path)


def key_check(key: str) -> str:
    """Tells keys apart without giving them away."""
    return salted_hmac("hopcontrol.backup", "", key, algorithm="sha256").hexdigest()


def fingerprint(key: str) -> str:
    """What a key is called in messages."""
    return key_check(key)[:FINGERPRINT_LENGTH]

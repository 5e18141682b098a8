"""Keeps commits in the database, from where every machine fetches those that it needs."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import threading
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from engine.definitions.hop_config import PROJECT_CONFIG
from engine.definitions.parsing import KINDS
from jobs.database import release_connection
from jobs.errors import Refused
from jobs.homes.entries import EXECUTABLE, LINK, Entry, mode_of
from jobs.models import Chunk, Commit, Project, ProjectSettings
from jobs.projects.tree import Tree

_CHUNK_BYTES = 2**21
_METADATA = re.compile(r"metadata/[^/]+/[^/]+\.json")

_checking_out: dict[str, threading.Lock] = defaultdict(threading.Lock)


def store_tree(tree: Tree, commit: Commit) -> None:
    """Stores the content, and fills in the unsaved commit."""
    project = commit.project.main
    in_service = project.commits.filter(hash=project.commit)
    stored = {chunk for each in in_service for entry in entries_of(each).values() for chunk in entry.chunks}
    entries = {path: _store_file(file, stored) for path, file in tree.files.items()}
    entries |= {path: Entry(target, LINK, []) for path, target in tree.links.items()}
    commit.entries = entries
    commit.digest = _digest_of(entries)


def entries_of(commit: Commit) -> dict[str, Entry]:
    return {path: Entry(*fields) for path, fields in commit.entries.items()}


def data_digest_of(commit: Commit) -> str:
    """Equal for commits that differ only in definitions and settings, which a job reads from its own checkout."""
    settings_files = (PROJECT_CONFIG, *ProjectSettings.of(commit.project).environment_files)

    def is_data(path: str) -> bool:
        return not (path.lower().endswith(tuple(KINDS)) or _METADATA.fullmatch(path) or path in settings_files)

    return _digest_of({path: entry for path, entry in commit.entries.items() if is_data(path)})


def find_commit(project: Project, commit_hash: str) -> Commit:
    if commit := project.commits.defer("entries").filter(hash=commit_hash).first():
        return commit
    raise Refused(f"The commit {commit_hash[:10]} of '{project}' is no longer kept")


def checkouts_folder() -> Path:
    folder = settings.DATA_DIR / "checkouts"
    folder.mkdir(exist_ok=True)
    return folder


def check_out(commit: Commit) -> Path:
    """The folder with the commit's files on this machine. It is complete or absent, and never changes."""
    checkout = checkouts_folder() / commit.digest
    release_connection()
    with _checking_out[commit.digest]:
        with suppress(FileNotFoundError):
            # Tells the clean-up that it is in use.
            os.utime(checkout)
            return checkout
        draft = Path(tempfile.mkdtemp(dir=checkout.parent))
        try:
            for path, entry in entries_of(commit).items():
                _write(draft / path, entry)
            draft.rename(checkout)
        except OSError:
            # Another process may have been quicker.
            if not checkout.is_dir():
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return checkout


def _digest_of(entries: dict[str, Entry]) -> str:
    return hashlib.sha256(json.dumps(entries, sort_keys=True).encode()).hexdigest()


def _store_file(file: Path, stored: set[str]) -> Entry:
    whole, chunks = hashlib.sha256(), []
    with file.open("rb") as content:
        while piece := content.read(_CHUNK_BYTES):
            whole.update(piece)
            chunks.append(hashlib.sha256(piece).hexdigest())
            if chunks[-1] not in stored:
                _store_chunk(chunks[-1], piece)
    return Entry(whole.hexdigest(), mode_of(file), chunks)


def _store_chunk(digest: str, piece: bytes) -> None:
    # The new time keeps the clean-up away until the commit is saved.
    if not Chunk.objects.filter(digest=digest).update(needed_at=timezone.now()):
        Chunk.objects.bulk_create([Chunk(digest=digest, content=zlib.compress(piece, 1))], ignore_conflicts=True)


def _write(place: Path, entry: Entry) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if entry.mode == LINK:
        place.symlink_to(entry.version)
        return
    place.touch(0o777 if entry.mode == EXECUTABLE else 0o666, exist_ok=False)
    with place.open("wb") as file:
        for digest in entry.chunks:
            file.write(zlib.decompress(Chunk.objects.get(digest=digest).content))

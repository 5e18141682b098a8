"""Stores a data folder and a backup in today's format, which every later release has to open.

Run `python -m tests.hopcontrol.stored VERSION` for a release that changes either. Never remake one that was released.
"""

import json
import sys
import tempfile
from pathlib import Path

from hopcontrol.data_folder import DATABASE_FILE, KEY_FILE
from tests.hopcontrol.stored.folders import freeze
from tests.hopcontrol.used_service import read_out, serve, use
from tests.jobs.service import Command

if len(sys.argv) != 2:
    sys.exit(__doc__)
stored = Path(__file__).with_name(sys.argv[1])
with tempfile.TemporaryDirectory() as temporary:
    folder = Path(temporary)
    service = serve(folder)
    try:
        token = use(service.ready(), folder / "repository")
        expected = read_out(service)
    finally:
        service.stop()
    backup = Command(folder, ["backup", folder / "backup", "--with-key"], {})
    assert backup.process.wait() == 0, backup.output
    stored.mkdir(exist_ok=True)
    (stored / "data-folder.json").write_text(freeze(service.data_dir, [DATABASE_FILE, KEY_FILE, "projects"]))
    (stored / "backup.json").write_text(freeze(folder / "backup", ["."]))
    (stored / "expected.json").write_text(json.dumps({"token": token, "expected": expected}, indent=1) + "\n")

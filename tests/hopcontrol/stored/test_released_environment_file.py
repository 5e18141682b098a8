import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from hopcontrol.data_folder import DATABASE_FILE
from tests.hopcontrol.stored.folders import thaw
from tests.hopcontrol.used_service import ENVIRONMENT
from tests.jobs.service import ROOT


def test_the_one_environment_file_becomes_the_first_of_the_list(tmp_path):
    data = thaw(Path(__file__).parent / "6233939" / "data-folder.json", tmp_path / "data")
    with closing(sqlite3.connect(data / DATABASE_FILE, isolation_level=None)) as database:
        database.execute("UPDATE jobs_projectsettings SET environment_file = 'env/prod.json'")
        migrate = [sys.executable, ROOT / "manage.py", "migrate", "--skip-checks", "--verbosity=0"]
        subprocess.run(migrate, env=ENVIRONMENT | {"HOPCONTROL_DATA_DIR": str(data)}, check=True)
        assert list(database.execute("SELECT environment_files FROM jobs_projectsettings")) == [('["env/prod.json"]',)]

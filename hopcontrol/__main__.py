import sys
from pathlib import Path

from hopcontrol.command import main

# `python -m` imports from the current folder, where a job could leave a module for the service to run.
if Path(sys.path[0]) == Path.cwd() != Path(__file__).resolve().parents[1]:
    del sys.path[0]

sys.exit(main())

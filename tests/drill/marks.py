"""The drill's project, and the marks that its jobs leave in files which the service never sees."""

from dataclasses import dataclass

from tests.engine.support import START, action, workflow

FILE = "marks.hwf"
TICK_SECONDS = 0.05
LOG_MB = 2

# A tick is a mark, a line of the log and a short sleep. A file beside its marks lets a job finish early.
_SCRIPT = f"""#!/bin/bash
LC_ALL=C marks=$1/$2 ticks=$3 misbehaviour=$4
mark() {{ echo "$1 $EPOCHREALTIME" >> "$marks"; }}
mark start
case $misbehaviour in
    floods) yes "$(printf %01000d 0)" ;;
    eats) head -c 1G /dev/zero | tail ;;
    daemonises) setsid sleep 600 > /dev/null 2>&1 & ;;
esac
for ((tick = 1; tick <= ticks; tick++)); do
    mark tick
    echo "tick $tick"
    [ -e "$marks.release" ] && break
    sleep {TICK_SECONDS}
done
mark end
"""


def write_project(home, marks_folder):
    home.mkdir()
    marks_folder.mkdir()
    (home / "mark.sh").write_text(_SCRIPT)
    (home / "mark.sh").chmod(0o755)
    arguments = [marks_folder, "${Internal.HopControl.JobId}", "${TICKS}", "${MISBEHAVIOUR}"]
    mark = action("Mark", "SHELL", filename="${PROJECT_HOME}/mark.sh", arguments={"argument": arguments})
    (home / FILE).write_text(workflow(START, mark, parameters={"TICKS": "1", "MISBEHAVIOUR": "none"}))


@dataclass(frozen=True)
class Marks:
    starts: int
    ticks: int
    reached_the_end: bool
    # The job certainly ran from the one to the other.
    first_at: float
    last_at: float


def read_marks(folder):
    """By the job's id."""
    found = {}
    for file in folder.glob("*[0-9]"):
        if lines := [line.split() for line in file.read_text().splitlines()]:
            words, times = [word for word, _ in lines], [float(at) for _, at in lines]
            counts = words.count("start"), words.count("tick")
            found[int(file.name)] = Marks(*counts, "end" in words, min(times), max(times))
    return found

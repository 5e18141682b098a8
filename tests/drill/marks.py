"""The drill's project, and the marks that its jobs leave in files which the service never sees."""

from dataclasses import dataclass

from tests.engine.support import START, action, assign, workflow

FILE, STEPS_FILE, READER_FILE = "marks.hwf", "steps.hwf", "reader.hwf"
STEPS = (1, 2, 3)
TICK_SECONDS = 0.05
LOG_MB = 2

# A tick is a mark, a line of the log and a short sleep. A file beside its marks lets a job finish early.
_SCRIPT = f"""#!/bin/bash
LC_ALL=C folder=$1 job=$2 step=$3 ticks=$4 misbehaviour=$5 note=$6
mark() {{ echo "$1 $EPOCHREALTIME $step $note" >> "$folder/$job"; }}
stumble() {{ mark stumble; exit 1; }}
[[ $note == *.csv ]] && note=$(stat -c %s "$folder/../inbox/${{note##*/}}")
mark start
case $misbehaviour in
    floods) yes "$(printf %01000d 0)" ;;
    eats) head -c 1G /dev/zero | tail ;;
    daemonises) setsid sleep 600 > /dev/null 2>&1 & ;;
    dislikes-days) [[ $note == *[27]T* ]] && stumble ;;
    stumbles-once) [[ $note == "$job" ]] && stumble ;;
    lingers-once) [[ $note == "$job" ]] && ticks=100000 ;;
esac
for ((tick = 1; tick <= ticks; tick++)); do
    mark tick
    echo "tick $tick"
    [ -e "$folder/$job.release" ] && break
    sleep {TICK_SECONDS}
done
mark end
"""
_JOB = "${Internal.HopControl.JobId}"


def write_project(home, marks_folder):
    def mark(step, note, misbehaviour="${MISBEHAVIOUR}"):
        arguments = [marks_folder, _JOB, step, "${TICKS}", misbehaviour, note]
        return action(f"Step {step}", "SHELL", filename="${PROJECT_HOME}/mark.sh", arguments={"argument": arguments})

    home.mkdir()
    (home / "mark.sh").write_text(_SCRIPT)
    (home / "mark.sh").chmod(0o755)
    # A continued job must find the variable as the first one set it.
    remember, first_job = assign("ROOT_WORKFLOW", FIRST_JOB=_JOB), "${FIRST_JOB}"
    files = {
        FILE: [mark(1, "${Internal.HopControl.DueAt}")],
        READER_FILE: [mark(1, "${Internal.HopControl.File}")],
        STEPS_FILE: [
            remember,
            action("Nest", "WORKFLOW", filename="${PROJECT_HOME}/nested.hwf"),
            mark(3, first_job, "none"),
        ],
    }
    for name, actions in files.items():
        (home / name).write_text(workflow(START, *actions, parameters={"TICKS": "1", "MISBEHAVIOUR": "none"}))
    (home / "nested.hwf").write_text(workflow(START, mark(1, first_job, "none"), mark(2, first_job)))


@dataclass(frozen=True)
class Marks:
    # Steps, by their number.
    started: list
    ended: list
    # What each tick said in the log.
    ticks: list
    stumbled: bool
    # The job's date, the size of its file, or the id of the first job of its workflow.
    note: str
    # The job certainly ran from the one to the other.
    first_at: float
    last_at: float


def read_marks(folder):
    """By the job's id."""
    return {int(file.name): marks for file in folder.glob("*[0-9]") if (marks := marks_in(file))}


def marks_in(file):
    lines = [line.split(" ", 3) for line in file.read_text().splitlines()] if file.exists() else []
    if not lines:
        return None
    steps = {kind: [int(step) for word, _, step, _ in lines if word == kind] for kind in ("start", "tick", "end")}
    ticks = [tick for step in steps["start"] for tick in range(1, steps["tick"].count(step) + 1)]
    times = [float(at) for _, at, _, _ in lines]
    return Marks(steps["start"], steps["end"], ticks, lines[-1][0] == "stumble", lines[-1][3], min(times), max(times))

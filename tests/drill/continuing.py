"""Workflows of three steps that fail or are cut off, and are continued until they complete."""

from tests.drill import marks
from tests.drill.evidence import was_cut_off

# So that a workflow which can never complete does not go on for ever.
_MOST_JOBS = 8


class Continuing:
    def __init__(self, client):
        self._client = client
        # For each failed job that has been dealt with, how many went before it.
        self._depths = {}

    def launch(self, by_retries, **options):
        if by_retries:
            options |= {"retries": 2, "retry_delay_seconds": 0, "retries_continue": True}
        self._client.launch(2, "stumbles-once", file=marks.STEPS_FILE, **options)

    def continue_the_failed(self):
        for job in reversed(self._client.api("GET", f"jobs/?status=failed&file={marks.STEPS_FILE}")["results"]):
            if job["id"] not in self._depths:
                self._depths[job["id"]] = depth = self._depths.get(job["origin"], 0) + 1
                # Twice, as two people might. And where a retry has done so already.
                for _ in range(2 if depth < _MOST_JOBS else 0):
                    self._client.send("POST", f"jobs/{job['id']}/continue/")


def chains(seen):
    """The jobs of each workflow, the first one first."""
    found = {}
    for job in sorted(seen.jobs_with(file=marks.STEPS_FILE), key=lambda job: job["id"]):
        found[job["id"]] = found.get(job["origin"], [])
        found[job["id"]].append(job)
    return [chain for number, chain in found.items() if chain[0]["id"] == number]


def a_continued_workflow_completes_and_repeats_no_step_that_had_succeeded(seen):
    if not any(was_cut_off(job) for chain in chains(seen) for job in chain[:-1]):
        yield "None was continued after a kill"
    for chain in chains(seen):
        numbers = [job["id"] for job in chain]
        if [job["origin"] for job in chain[1:]] != numbers[:-1] or chain[-1]["status"] != "completed":
            yield f"The jobs {numbers} are not one line that ends in success"
        yield from _misstep(chain, seen.marks)


def _misstep(chain, marks_by_job):
    # A step that a kill found just at its end may or may not have been recorded.
    may_be_next, first_job = {marks.STEPS[0]}, None
    for job in chain:
        if own := marks_by_job.get(job["id"]):
            first, last = own.started[0], own.started[-1]
            if first not in may_be_next or own.started != list(range(first, last + 1)):
                yield f"Job {job['id']} ran the steps {own.started}, where {sorted(may_be_next)} was next"
            if first > marks.STEPS[0] and own.note != first_job:
                yield f"Job {job['id']} found the variable at '{own.note}', not at '{first_job}'"
            unsure = {last} if last not in own.ended or was_cut_off(job) else set()
            may_be_next, first_job = unsure | ({last + 1} if last in own.ended else set()), own.note
    if marks.STEPS[-1] + 1 not in may_be_next:
        yield f"The workflow of job {chain[0]['id']} never got past step {min(may_be_next)}"

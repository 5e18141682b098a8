"""The pools and the project's limit that a drill's jobs run under."""

MAIN_PROJECT, LIMITED_PROJECT = "main", "limited"
PROJECT_LIMIT = 2
POOLS = {"narrow": 1, "wide": 2}


def add_pools(client):
    for name, slots in POOLS.items():
        client.api("POST", "pools/", name=name, slots=slots)


def some_limits(random):
    """The options of one launch."""
    pools = random.choices(([], ["narrow"], ["wide"], ["narrow", "wide"]), (75, 7, 13, 5))[0]
    return {"pools": pools, "project": LIMITED_PROJECT if random.random() < 0.15 else MAIN_PROJECT}


def peaks(seen):
    """For each limit: the most jobs that ran under it at once, and how many it allows."""
    jobs = list(seen.jobs.values())
    limited = {"Max in parallel": (jobs, seen.max_parallel)}
    limited |= {f"pool {name}": ([job for job in jobs if name in job["pools"]], POOLS[name]) for name in POOLS}
    limited["the project"] = seen.jobs_with(project=seen.limited_project), PROJECT_LIMIT
    return {name: (seen.most_at_once(under), most) for name, (under, most) in limited.items()}


def no_limit_is_ever_exceeded(seen):
    for name, (peak, most) in peaks(seen).items():
        if not 0 < peak <= most:
            yield f"{peak} jobs ran at once under {name}"
    for number, job in seen.jobs.items():
        if job["origin"] and job["pools"] != seen.jobs[job["origin"]]["pools"]:
            yield f"Job {number} lacks the pools of the job that it repeats"

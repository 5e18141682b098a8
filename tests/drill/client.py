"""Uses the REST API while the service is being hurt, and remembers what it was promised."""

import itertools
import time
from collections import Counter
from uuid import uuid4

import urllib3

from tests.drill import marks
from tests.drill.limits import MAIN_PROJECT


class OutOfTime(Exception):
    pass


class Client:
    def __init__(self, setup, seconds):
        self._setup, self._deadline = setup, time.monotonic() + seconds
        self._turns = itertools.count()
        # The parameters and pools of each job whose launch was answered with 201.
        self.accepted = {}
        self.statuses = Counter()

    def send(self, method, path, **body):
        """To each web process in turn, until one answers. Each try has the same Idempotency-Key."""
        key = {"Idempotency-Key": uuid4().hex}
        while True:
            self.mind_the_time()
            webs = self._setup.webs()
            web = webs[next(self._turns) % len(webs)]
            try:
                response = web.request(method, f"/api/{path}", json=body or None, headers=web.headers | key)
            except (urllib3.exceptions.HTTPError, AssertionError):
                self.statuses["no answer"] += 1
            else:
                self.statuses[response.status] += 1
                if response.status < 500:
                    return response
            time.sleep(0.2)

    def api(self, method, path, **body):
        response = self.send(method, path, **body)
        assert response.status < 300, (method, path, response.status, response.data)
        return response.json()

    def launch(self, ticks, misbehaviour="none", file=marks.FILE, project=MAIN_PROJECT, pools=(), **options):
        asked = {"parameters": {"TICKS": str(ticks), "MISBEHAVIOUR": misbehaviour}, "pools": list(pools)}
        number = self.api("POST", "jobs/", file=file, project=project, **asked, **options)["id"]
        self.accepted[number] = asked
        return number

    def job(self, number):
        return self.api("GET", f"jobs/{number}/")

    def listing(self, path):
        found, following = [], f"{path}?limit=500"
        while following:
            page = self.api("GET", following)
            found += page["results"]
            following = page["next"] and page["next"].partition("/api/")[2]
        return found

    def wait_until(self, look):
        while not (answer := look()):
            self.mind_the_time()
            time.sleep(0.2)
        return answer

    def mind_the_time(self):
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def give_up(self):
        self._deadline = 0

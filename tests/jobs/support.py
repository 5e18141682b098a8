from django.contrib.auth.models import User

from jobs.models import Trigger
from jobs.queue import launching

HTMX = {"HX-Request": "true"}


def someone():
    """The user in whose name a test changes things."""
    return User.objects.get_or_create(username="someone", defaults={"is_superuser": True})[0]


def launch(file, **options):
    return launching.launch(file, **{"trigger": Trigger.API, "by": someone(), **options})


def relaunch(job, **options):
    return launching.relaunch(job, trigger=Trigger.API, by=someone(), **options)

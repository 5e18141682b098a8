"""The web server. Waitress reads and writes on one thread, so a slow client or a waiting request holds up nobody."""

import signal
import socket
import threading
import time

from django.conf import settings
from waitress import create_server, wasyncore

from hopcontrol.roles.chores import keep_watch, repeat
from hopcontrol.roles.request_threads import RequestThreads
from hopcontrol.roles.signals import Signals
from hopcontrol.wsgi import application
from jobs import limits
from jobs.queue import reaper

# Beyond those that may be waiting for jobs.
_FREE_THREADS = 24
_REAP_SECONDS = 5


def run(listener: socket.socket) -> int:
    """SIGTERM lets the requests that have begun finish; SIGINT gives them a second."""
    signals = Signals([signal.SIGINT, signal.SIGTERM])
    server = create_server(
        application,
        sockets=[listener],
        threads=0,
        connection_limit=limits.CONNECTIONS,
        max_request_body_size=limits.UPLOAD_BYTES,
        asyncore_use_poll=True,
        ident="Hop Control",
        **_proxy_options(),
    )
    server.task_dispatcher = RequestThreads(limits.WAITING_REQUESTS + _FREE_THREADS)
    threading.Thread(target=server.run, name="connections", daemon=True).start()
    repeat("reaper", min(_REAP_SECONDS, settings.SILENCE_SECONDS / 8), reaper.reap)
    keep_watch()
    seconds = settings.DRAIN_SECONDS if signals.wait() == signal.SIGTERM else 1
    server.trigger.pull_trigger(lambda: wasyncore.dispatcher.close(server))
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not signals.wait(0.05):
        if not any(channel.requests or channel.total_outbufs_len for channel in list(server.active_channels.values())):
            break
    return 0


def _proxy_options() -> dict[str, object]:
    if settings.TRUSTED_PROXY:
        return {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    # Django believes X-Forwarded-Proto only where HOPCONTROL_URL says that there is a TLS proxy.
    return {"clear_untrusted_proxy_headers": False}

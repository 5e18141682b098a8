"""`hopcontrol web`: the pages and the APIs."""

from collections.abc import Sequence
from importlib import import_module

from hopcontrol.startup import announce, listen, role_parser, run_role, set_up


def main(arguments: Sequence[str]) -> int:
    asked = role_parser("web", "Start the web server alone.", listens=True).parse_args(arguments)
    listener = listen(asked.host, asked.port)
    set_up(asked, first_user=True)

    from hopcontrol.database import disconnect
    from hopcontrol.roles import web

    # Now, so that a broken install fails here and does not pass the health check.
    import_module("hopcontrol.urls")
    disconnect()
    announce(listener)
    run_role("web", lambda: web.run(listener))

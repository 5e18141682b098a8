"""An SMTP server on loopback that keeps the mail it gets."""

import asyncio
import base64
import email
import email.policy
import threading
from contextlib import contextmanager
from types import SimpleNamespace

from aiosmtpd.smtp import SMTP, AuthResult

USER, PASSWORD, TOKEN = "hop", "pässword", "token"


class _Mailbox:
    def __init__(self):
        self.mail, self.refused, self.answers, self.goodbye = [], {"nobody"}, [], "221 Bye"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.partition("@")[0] in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        return AuthResult(success=base64.b64decode(arguments[1]).decode() == f"user={USER}\1auth=Bearer {TOKEN}\1\1")

    async def handle_QUIT(self, server, session, envelope):
        return self.goodbye

    async def handle_DATA(self, server, session, envelope):
        if self.answers:
            return self.answers.pop(0)
        self.mail.append(
            SimpleNamespace(
                message=email.message_from_bytes(envelope.content, policy=email.policy.default),
                recipients=envelope.rcpt_tos,
                logged_in=bool(session.authenticated),
                encrypted=server.transport.get_extra_info("ssl_object") is not None,
            )
        )
        return "250 OK"


@contextmanager
def smtp_server(*, starttls=None, ssl=None, password=PASSWORD):
    """Has `port` and `mail`. It refuses the users in `refused`, and gives the `answers` in place of taking a mail.

    `starttls` and `ssl` are a server's TLS context.
    """
    mailbox, loop = _Mailbox(), asyncio.new_event_loop()

    def check_login(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login.decode(), login.password.decode()) == (USER, password), handled=False)

    def session():
        return SMTP(mailbox, hostname="test", tls_context=starttls, authenticator=check_login, auth_require_tls=False)

    async def close():
        listener.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for task in sessions:
            task.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    # All on a thread of its own, since Playwright may have a loop running on this one.
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    listener = asyncio.run_coroutine_threadsafe(loop.create_server(session, "127.0.0.1", 0, ssl=ssl), loop).result()
    mailbox.port = listener.sockets[0].getsockname()[1]
    try:
        yield mailbox
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()

"""A provider of OpenID Connect on loopback, which signs in whoever types a subject.

oidc-provider-mock cannot serve: it fails beside Authlib 1.10, which the service needs.
"""

import hashlib
import secrets
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from urllib.parse import urlencode

from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

from tests.servers.programs import HOST

CLIENT_ID, CLIENT_SECRET = "hop", "hush"


def new_key():
    return RSAKey.generate_key(2048, auto_kid=True)


class Provider:
    """`people` has each subject's claims, which win over its own. `rewrite` has, by path, what to do to an answer."""

    def __init__(self):
        self.url, self.key, self.people, self.rewrite, self._codes = "", new_key(), {}, {}, {}
        self.app = Flask(__name__)
        self.app.add_url_rule("/.well-known/openid-configuration", view_func=self._discovery)
        self.app.add_url_rule("/authorize", view_func=self._authorize, methods=["GET", "POST"])
        self.app.add_url_rule("/token", view_func=self._token, methods=["POST"])
        self.app.add_url_rule("/jwks", "jwks", lambda: KeySet([self.key]).as_dict(private=False))
        self.app.add_url_rule("/userinfo", "userinfo", lambda: {"sub": request.authorization.token})
        self.app.after_request(self._rewritten)

    def _discovery(self):
        paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "userinfo_endpoint": "/userinfo"}
        return {name: self.url + path for name, path in (paths | {"issuer": "", "jwks_uri": "/jwks"}).items()}

    def _authorize(self):
        if request.method == "GET":
            return '<form method="post"><label>Subject <input name="sub"></label><button>Go on</button></form>'
        code = secrets.token_urlsafe()
        self._codes[code] = request.values.to_dict()
        return redirect(f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}")

    def _token(self):
        if (request.authorization.username, request.authorization.password) != (CLIENT_ID, CLIENT_SECRET):
            return {"error": "invalid_client"}, 401
        asked = self._codes.pop(request.form["code"], {})
        proof = urlsafe_b64encode(hashlib.sha256(request.form["code_verifier"].encode()).digest()).decode().rstrip("=")
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (proof, request.form["redirect_uri"]):
            return {"error": "invalid_grant"}, 400
        now, subject = int(time.time()), asked["sub"]
        own = {"iss": self.url, "sub": subject, "aud": CLIENT_ID, "iat": now, "exp": now + 60, "nonce": asked["nonce"]}
        token = jwt.encode({"alg": "RS256", "kid": self.key.kid}, own | self.people[subject], self.key)
        return {"access_token": subject, "token_type": "Bearer", "id_token": token}

    def _rewritten(self, response):
        rewrite = self.rewrite.get(request.path)
        return self.app.json.response(rewrite(response.json)) if rewrite else response


@contextmanager
def running_provider(tls=None):
    provider = Provider()
    server = make_server(HOST, 0, provider.app, threaded=True, ssl_context=tls)
    provider.url = f"{'https' if tls else 'http'}://{HOST}:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield provider
    finally:
        server.shutdown()
        server.server_close()

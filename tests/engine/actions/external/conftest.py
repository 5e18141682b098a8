from tests.servers.fixtures import smtp, tls, web

__all__ = ["smtp", "tls", "web"]

from tests.servers.fixtures import s3

__all__ = ["s3"]

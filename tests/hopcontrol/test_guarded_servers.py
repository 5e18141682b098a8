"""The service behind PgBouncer in transaction mode, with a Redis that speaks TLS."""

import json
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import redis

from hopcontrol.redis_url import split_off_tls
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import Command, Service, eventually
from tests.servers.certificates import make_private_authority
from tests.servers.pgbouncer import running_pgbouncer
from tests.servers.postgresql import running_postgresql
from tests.servers.redis import running_redis


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    make_private_authority(folder)
    with ExitStack() as stack:
        postgresql = stack.enter_context(running_postgresql(timezone="Asia/Tokyo"))
        # The reset wipes whatever a client leaves in a session.
        pool = running_pgbouncer(postgresql, default_pool_size=2, server_reset_query_always=1)
        database = postgresql.create_database()
        with postgresql.connect() as server:
            server.execute("ALTER ROLE hop SET idle_in_transaction_session_timeout = '10s'")
        bare = {
            "DATABASE_URL": stack.enter_context(pool).url(database),
            "REDIS_URL": stack.enter_context(running_redis(folder)),
            "HOPCONTROL_SECRET_KEY": "the key that all roles share",
        }
        environment = bare | {
            "DATABASE_URL": f"{bare['DATABASE_URL']}?options=",
            "REDIS_URL": f"{bare['REDIS_URL']}?ssl_ca_certs={folder / 'ca.pem'}",
        }
        # At once, on an empty database.
        whole = Service(folder / "whole", ["serve", "--project", write_sample_project(folder / "sample")], environment)
        doubter = Command(folder / "doubter", ["worker"], environment | {"REDIS_URL": bare["REDIS_URL"]})
        for command in (whole, doubter):
            stack.callback(command.stop)
        yield SimpleNamespace(
            service=whole.ready(), doubter=doubter, postgresql=postgresql, bare=bare, environment=environment
        )


def test_jobs_run_and_no_lock_outlives_a_start(site):
    job = site.service.run("trivial.hpl")
    assert job["status"] == "completed"
    assert abs(datetime.fromisoformat(job["started_at"]) - datetime.now(UTC)) < timedelta(minutes=5)
    eventually(lambda: site.service.api("GET", "queue/")["workers"] == 2)
    with site.postgresql.connect() as server:
        assert server.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)


def test_a_backup_is_made_through_the_pooler(site, tmp_path):
    backup = Command(tmp_path, ["backup", tmp_path / "backup"], site.environment)
    assert backup.process.wait(60) == 0, backup.output
    (dump,) = (tmp_path / "backup").glob("*.jsonl")
    assert any("trivial.hpl" in json.loads(line) for line in dump.read_text().splitlines())


def test_a_pooler_that_refuses_the_options_is_explained(site, tmp_path):
    beat = Command(tmp_path, ["beat"], site.bare)
    assert beat.process.wait(60) == 1 and "end DATABASE_URL with ?options=" in beat.output


def test_only_a_redis_of_a_trusted_authority_is_used(site):
    eventually(lambda: "CERTIFICATE_VERIFY_FAILED" in site.doubter.output)
    url, options = split_off_tls(site.environment["REDIS_URL"])
    with redis.Redis.from_url(url, **options) as client:
        eventually(lambda: "brpop" in [each["cmd"] for each in client.client_list()])
        site.service.run("trivial.hpl")
        eventually(lambda: client.pubsub_channels())
    assert "CERTIFICATE" not in site.service.output


@pytest.mark.parametrize(
    ("query", "connects"), [("", False), ("&ssl_check_hostname=false", True), ("&ssl_cert_reqs=CERT_NONE", True)]
)
def test_the_name_of_redis_is_checked_unless_the_url_says_otherwise(site, query, connects):
    url, options = split_off_tls(site.environment["REDIS_URL"].replace("127.0.0.1", "localhost") + query)
    with redis.Redis.from_url(url, retry=None, **options) as client:
        if connects:
            assert client.ping()
        else:
            with pytest.raises(redis.ConnectionError, match="not valid for 'localhost'"):
                client.ping()

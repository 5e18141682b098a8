import pytest

from engine.connectors.databases.jdbc_urls import oracle_address, property_address, query_address, redshift_address
from engine.errors import HopError

EQUALS = {"failoverreadonly": "false"}
DESCRIPTOR = "(DESCRIPTION=(ADDRESS=(HOST=h))(SECURITY=(SSL_SERVER_CERT_DN=EMAIL=a@b)))"


@pytest.mark.parametrize(
    ("read", "text", "place", "options"),
    [
        (query_address, "replication://a:1,b:2/d", ("a", "1", "d"), {}),
        (
            query_address,
            "replication://address=(type=replica)(host=a),(host=b,port=2,type=source)/d",
            ("b", "2", "d"),
            {},
        ),
        (query_address, "sequential://a,b:2/d?x=1", ("a,b", ",2", "d"), {"x": "1"} | EQUALS),
        (query_address, "loadbalance://[a:1, [::1]:2]/d", ("a,::1", "1,2", "d"), EQUALS),
        (query_address, "//[::1],[::2]/d", ("::1,::2", "", "d"), {}),
        (query_address, "//address=(protocol=tcp)(host=::1)(port=7)/d", ("::1", "7", "d"), {}),
        (query_address, "//me:p%40ss@h:1/d", ("h", "1", "d"), {"user": "me", "password": "p@ss"}),
        (query_address, "//h?password=a;b//c", ("h", "", ""), {"password": "a;b//c"}),
        (query_address, "/", ("", "", ""), {}),
        (redshift_address, "//h:5439/dev;ssl=true;", ("h", "5439", "dev"), {"ssl": "true"}),
        (redshift_address, "//h/dev?UID=me;PWD=p&a=1", ("h", "", "dev"), {"user": "me", "password": "p", "a": "1"}),
        (property_address, "//h\\i:14;database=d ;", ("h", "14", "d"), {"instancename": "i"}),
        (property_address, "//h:14\\i", ("h", "14", ""), {"instancename": "i"}),
        (property_address, "//[::1]:14/d;instance=i", ("::1", "14", "d"), {"instance": "i"}),
        (property_address, "//;serverName=::1;port=14;databaseName={a;b}", ("::1", "14", "a;b"), {}),
        (
            property_address,
            "//;serverName=h\\i;password={a}b",
            ("h", "", ""),
            {"instancename": "i", "password": "{a}b"},
        ),
        (oracle_address, "@alias?TNS_ADMIN=/a+b/c d", ("", "", "alias"), {"tns_admin": "/a+b/c d"}),
        (oracle_address, '@//h:1/s?ssl_server_cert_dn="CN=a&b"', ("h", "1", "/s"), {"ssl_server_cert_dn": "CN=a&b"}),
        (oracle_address, 'me/"p@ss"@[::1]:1:sid', ("::1", "1", ":sid"), {"user": "me", "password": "p@ss"}),
        (oracle_address, "@h:1/s:dedicated", ("", "", "h:1/s:dedicated"), {}),
        (oracle_address, "@tcps://a,b:1/s", ("", "", "tcps://a,b:1/s"), {}),
        (oracle_address, f"@{DESCRIPTOR}", ("", "", DESCRIPTOR), {}),
    ],
)
def test_a_url_is_understood(read, text, place, options):
    address = read(text)
    assert ((address.host, address.port, address.database), address.options) == (place, options)


@pytest.mark.parametrize(
    ("read", "text", "reason"),
    [
        (redshift_address, "iam://cluster:us-west-2/dev;PWD=secret", "mode 'iam'"),
        (query_address, "aurora://h/d?password=secret", "mode 'aurora'"),
        (query_address, "replication:///d", "host is missing"),
        (query_address, "//a,,b/d", "host is missing"),
        (query_address, "//address=(port=1)/d", "host is missing"),
        (query_address, "//address=(localSocket=/tmp/s)/d", "host is missing|'localsocket'"),
        (query_address, "//address=(host=h)(password=secret)/d", "sets 'password' for a single host"),
        (query_address, "//a:secret@h,b:secret@i/d", "a login for each host"),
        (query_address, "replication://(host=h,type=slave)/d", "only replicas"),
        (query_address, "//::1:5432/d", "square brackets"),
        (property_address, "h;password=secret", "needs //"),
        (oracle_address, "me/secret@ldap://h:389/s,cn=OracleContext", "protocol 'ldap'"),
        (oracle_address, "me/secret@", "names no host"),
    ],
)
def test_a_url_is_refused_by_name_and_not_shown(read, text, reason):
    with pytest.raises(HopError, match=reason) as failure:
        read(text)
    assert "secret" not in str(failure.value)

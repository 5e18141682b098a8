import hashlib
import zlib

import pytest

from tests.engine.transforms.grids import listing, through

CONTENT = "é|1.0E7|true".encode()


@pytest.mark.parametrize(
    ("algorithm", "form", "expected"),
    [
        ("CRC32", "hexadecimal", zlib.crc32(CONTENT)),
        ("ADLER32", "string", zlib.adler32(CONTENT)),
        ("MD5", "binary", hashlib.md5(CONTENT).digest()),
        ("SHA-1", "string", "-".join(map(str, hashlib.sha1(CONTENT).digest()))),
        ("SHA-256", "hexadecimal", hashlib.sha256(CONTENT).hexdigest()),
    ],
)
def test_values_count_as_java_prints_them_and_nulls_not_at_all(algorithm, form, expected):
    fields, rows = ["s", "i:Integer", "n:Number:0", "b:Boolean"], [["é", None, 10**7, "Y"], [None] * 4]
    options = {"resultfieldName": "sum", "checksumtype": algorithm, "resultType": form, "separator": "|"}
    assert through(fields, rows, "CheckSum", options).batch("It").values("sum") == [expected, None]


def test_a_prefix_and_suffix_surround_the_listed_fields():
    options = {"resultfieldName": "sum", "prefix": "<", "suffix": ">", **listing({"name": "b"}, {"name": "a"})}
    outcome = through(["a", "b:Binary", "c"], [["1", "2", "3"], [None] * 3], "CheckSum", options)
    assert outcome.batch("It").values("sum") == [zlib.crc32(b"<21>"), zlib.crc32(b"<>")]

import pytest

from engine.connectors.files.compression import Compression, reading, writing
from engine.errors import HopError
from engine.locations import LocalLocation

# What Hop's own library writes for TEXT.
SNAPPY = b"\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\x10\x19 word\nhop :\x04\0\0\n"
TEXT = b"word\nhop hop hop hop hop\n"


def read(path):
    with reading(LocalLocation(path), Compression.SNAPPY) as stream:
        return stream.read()


def test_snappy_blocks_are_appended_to_those_that_hop_wrote(tmp_path):
    (path := tmp_path / "text").write_bytes(SNAPPY)
    more = b"".join(b"%d\n" % n for n in range(20_000))
    with writing(LocalLocation(path), Compression.SNAPPY, append=True) as stream:
        stream.write(more)
    assert read(path) == TEXT + more


@pytest.mark.parametrize("content", [SNAPPY[:-3], TEXT])
def test_a_file_that_is_not_whole_snappy_is_named(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(HopError, match="text cannot be decompressed"):
        read(tmp_path / "text")

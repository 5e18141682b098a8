"""Which JDBC options a connection may have. One that is neither honoured nor known to be harmless is refused."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

# People copy these from one kind of connection to another, where the JDBC driver passes over them.
_HARMLESS_ANYWHERE = """
    allowPublicKeyRetrieval ApplicationName autoReconnect cachePrepStmts characterEncoding charSet connectTimeout
    defaultFetchSize defaultRowFetchSize defaultRowPrefetch encoding loginTimeout prepStmtCacheSize
    prepStmtCacheSqlLimit rewriteBatchedInserts rewriteBatchedStatements serverTimezone socketTimeout tcpKeepAlive
    tcpNoDelay useCompression useCursorFetch useServerPrepStmts useSSL useUnicode zeroDateTimeBehavior
    zeroDateTimeBehaviorValue
"""


@dataclass(frozen=True)
class KnownOptions:
    """Each is a list of words: `name` with any value, or `name=a|b` with just these. A `*` stands for any text."""

    # The dialect reads these.
    honoured: str
    # Without effect here, and without effect on the data in Hop: tuning, time-outs and diagnostics.
    harmless: str = ""

    def values_for(self, name: str) -> list[str]:
        """Empty for an option that is unknown."""
        wildcards = (values for known, values in self._values.items() if fnmatchcase(name.lower(), known))
        return self._values.get(name.lower()) or next(wildcards, [])

    def objection(self, name: str, value: str) -> str | None:
        """It never shows the value, which may be a secret."""
        values = self.values_for(name)
        if any(fnmatchcase(value.strip().lower(), each.lower()) for each in values):
            return None
        if choices := " or ".join(filter(None, values)):
            return f"the JDBC option '{name}' is supported only as {choices}"
        return f"the JDBC option '{name}' is not supported. Remove it, if the connection can do without it"

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        words = f"user password {_HARMLESS_ANYWHERE} {self.harmless} {self.honoured}".split()
        parts = (word.partition("=") for word in words)
        return {name.lower(): values.split("|") if equals else ["*"] for name, equals, values in parts}

"""Call other programs and servers."""

TYPES = {
    "ExecProcess": "execute_process:ExecuteProcess",
}

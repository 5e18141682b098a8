"""Call other programs and servers."""

TYPES = {
    "SHELL": "shell:Shell",
}

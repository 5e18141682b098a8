"""Run other pipelines and workflows, and exchange rows and variables with them."""

TYPES: dict[str, str] = {}

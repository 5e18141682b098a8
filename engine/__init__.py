"""Reads and runs Apache Hop pipelines (.hpl) and workflows (.hwf)."""

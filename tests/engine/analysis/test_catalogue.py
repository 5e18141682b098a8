from pathlib import Path

from engine.analysis.catalogue import catalogue


def test_the_manual_lists_the_registered_types():
    page = Path(__file__).parents[3] / "docs/supported-types.md"
    assert page.read_text() == catalogue(), "Run: python -m engine.analysis.catalogue > docs/supported-types.md"

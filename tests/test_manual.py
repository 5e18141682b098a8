import re
import tomllib
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

from engine.runtime.plugin_ids import STEP_TYPES
from tests.engine.conftest import descriptions_hold  # noqa: F401  It also holds the example to its description.

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def links(page):
    addresses = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    for address in map(urlsplit, filter(None, addresses)):
        if not address.scheme:
            yield (page.parent / address.path).resolve() if address.path else page, address.fragment


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = (
        text.content for tag, text in zip(tokens(page), tokens(page)[1:], strict=False) if tag.type == "heading_open"
    )
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_and_anchor_resolves():
    found = [(page, target, anchor) for page in PAGES for target, anchor in links(page)]
    assert any(anchor for _, _, anchor in found)
    assert not [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_the_example_of_a_new_transform_runs(monkeypatch):
    module, test = (token.content for token in tokens(ROOT / "docs/adding-a-transform.md") if token.info == "python")
    names = {"__name__": __name__}
    exec(module + test, names)
    find = STEP_TYPES["transform"].find
    monkeypatch.setattr(STEP_TYPES["transform"], "find", lambda name: names["Shout"] if name == "Shout" else find(name))
    names["test_it_shouts"]()


def test_the_architecture_draws_the_layers_that_are_enforced():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    enforced = {layer for contract in contracts if "containers" in contract for layer in contract["layers"]}
    assert enforced <= set(re.split(r"\n| {2,}", (ROOT / "docs/architecture.md").read_text()))

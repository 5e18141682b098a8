"""The limits of libxml2, in words for users. Its own messages advise options of its C interface."""

from lxml import etree


def passed_limit(error: etree.XMLSyntaxError, *, deepest: int = 256, longest: str = "10 MB") -> str:
    """What to say after the document's name, or "" for another fault. The defaults hold without `huge_tree`."""
    if "depth in document" in error.msg:
        return f"nests its elements more than {deepest:,} deep, at line {error.lineno}. Look for unclosed tags"
    if "amplification" in error.msg or "entity nesting" in error.msg:
        return "has entities that multiply or nest too far, as in an XML bomb. Write their text out in its place"
    if "XML_PARSE_HUGE" in error.msg or "too big found" in error.msg:
        return (
            f"has a single text of more than {longest}, at line {error.lineno}. "
            "Split it, or keep it in a file of its own and read that"
        )
    return ""

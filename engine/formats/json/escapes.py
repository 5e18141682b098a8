"""JSON text for an encoding that lacks some characters."""

import json
from contextlib import suppress


def escaped_for(json_text: str, codec: str = "utf-8") -> str:
    """With an escape for each character that the codec lacks, or gives back as another."""
    with suppress(UnicodeEncodeError):
        if json_text.isascii() or json_text.encode(codec).decode(codec) == json_text:
            return json_text
    lacking = (each for each in set(json_text) if each.encode(codec, "ignore").decode(codec) != each)
    return json_text.translate({ord(each): json.dumps(each)[1:-1] for each in lacking})

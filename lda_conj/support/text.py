"""Making users' text safe to show."""

import re

# Control characters drive a terminal, and the direction overrides would reorder the text around a cell.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Return `text` with a space in place of each line break, escape code and other control character."""
    return _CONTROLS.sub(" ", text)

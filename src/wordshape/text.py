"""Showing users' text, which may hold anything."""

import re

# Control codes, the other line breaks, and what XML cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def visible(text: object) -> str:
    """One line, with the codes that would break it or steer a terminal spelled out."""
    return _UNSHOWABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))

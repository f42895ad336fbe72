"""Users' words as text that is safe to show, in a page or a terminal."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def spelled(key: object) -> str:
    """Return a key as people would type it. One that is bytes is taken for UTF-8."""
    return key.decode(errors="backslashreplace") if isinstance(key, bytes) else str(key)


def printable(value: object) -> str:
    """Return `value` as text, with the characters that a terminal would act on spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], spelled(value))

"""HTML in which everything is text unless it is marked as markup."""

from collections.abc import Iterable
from html import escape

from gensim_pmivec._cli.terminal import printable


class Markup(str):
    """Text that is HTML already."""


def joined(parts: Iterable[object]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(printable(part)) for part in parts))


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """In an attribute's name, write `_` for a hyphen, and `class_` for class."""
    pairs = "".join(_attribute(key, value) for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>{joined(children)}</{name}>")


def _attribute(key: str, value: object) -> str:
    name = key.rstrip("_").replace("_", "-")
    return f' {name}="{joined([round(value, 2) if isinstance(value, float) else value])}"'

"""Filling in a page's template, with its style and script inside it."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from gensim_pmivec import __version__
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.writing import write_file
from gensim_pmivec._pages.text import printable, spelled

__all__ = ["printable", "render", "spelled", "write_page"]


def render(package: str, **values: Any) -> str:
    """Fill in the page.html of `package`, in which every value is shown as text unless it is marked safe.

    It extends `frame`, which holds the style, the JSON of the value `data`, and the package's page.js.
    """
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = _read(__name__, "shared.js") + _read(package, "page.js")
    return environment.from_string(_read(package, "page.html")).render(
        frame=environment.from_string(_read(__name__, "shared.html")),
        style=Markup(_read(__name__, "shared.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        **values,
    )


def write_page(path: FilePath, html: str) -> None:
    """Write a page as UTF-8, whole or not at all."""
    write_file(path, lambda file: file.write(html.encode()))


def _read(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")

"""Self-contained web pages from the templates, styles and scripts in this folder."""

import base64
import hashlib
from importlib.resources import files

from gensim_pmivec._cli.terminal import printable


def render(template: str, **values: object) -> str:
    """Fill in a template, in which every value is text unless it is marked safe.

    A template inlines a file with `asset(name)`, and lets a script run with the filter `sha256`.
    """
    from jinja2 import Environment, FunctionLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=FunctionLoader(_read),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["asset"] = lambda name: Markup(_read(name))
    environment.filters["sha256"] = _sha256
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(values)


def _read(name: str) -> str:
    return files("gensim_pmivec._cli.report").joinpath(name).read_text(encoding="utf-8")


def _sha256(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()

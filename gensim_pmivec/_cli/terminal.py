"""Results on standard output, as text or as JSON."""

import json
import math
import sys
from collections.abc import Iterable
from typing import Any

import click

from gensim_pmivec._pages import printable, spelled

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


def show(data: dict[str, Any], text: str, as_json: bool) -> None:
    text = json.dumps(_without_nan(data), indent=2, default=spelled) if as_json else text
    encoding = sys.stdout.encoding or "utf-8"
    try:
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding))
    except OSError as error:
        error.filename = "standard output"
        raise


def columns(rows: Iterable[tuple[object, object]]) -> str:
    """Line up two columns, though some characters are twice as wide as others."""
    from wcwidth import wcswidth

    cells = [(printable(left), printable(right)) for left, right in rows]
    widest = max((wcswidth(left) for left, _ in cells), default=0)
    return "\n".join(f"{left}{' ' * (widest - wcswidth(left))}  {right}" for left, right in cells)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

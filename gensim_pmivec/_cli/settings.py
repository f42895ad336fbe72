"""The model's settings as options."""

from collections.abc import Callable
from typing import Any

import click

from gensim_pmivec._core.settings import SETTINGS, Setting
from gensim_pmivec.model import PMIVec

COMMAND_SETTINGS = {name: setting for name, setting in SETTINGS.items() if not setting.python_only}


def setting_options(command: Callable[..., None]) -> Callable[..., None]:
    """A setting that is not given arrives as None, so that a resumed run can keep its own."""
    for name, setting in reversed(COMMAND_SETTINGS.items()):
        flag, default = name.replace("_", "-"), setting.default
        text = setting.text + ("" if default is None else f"  [default: {default}]")
        flags = f"--{flag}/--no-{flag}" if setting.kind is bool else f"--{flag}"
        option = click.option(flags, default=None, help=text, show_default=False, **_value_of(setting))
        command = option(command)
    return command


def checked_options(options: dict[str, Any]) -> dict[str, Any]:
    """The settings that were given. A bad one is refused here, before any text is read."""
    settings = {name: value for name, value in options.items() if value is not None}
    PMIVec(**settings)
    return settings


def _value_of(setting: Setting) -> dict[str, Any]:
    if setting.kind is bool:
        return {}
    if setting.kind is str:
        return {"type": click.Choice(setting.choices)}
    kind = setting.converted if "auto" in setting.choices else setting.kind
    return {"type": kind, "metavar": "N" if setting.kind is int else "X"}

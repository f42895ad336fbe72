"""The options that many commands have, and ways to group options and check their combinations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from gensim_pmivec._core.settings import Setting
from gensim_pmivec._io.tables import Column
from gensim_pmivec.model import PMIVec
from gensim_pmivec.workflows._models import COMMAND_SETTINGS

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

POSITIVE = click.FloatRange(min=0, min_open=True)
COUNT = click.IntRange(min=1)

force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
top_option = click.option("-n", "--top", metavar="N", type=COUNT, default=10, help="How many to list.")
keep_seen_option = click.option(
    "--keep-seen", is_flag=True, help="Also recommend a history's own items, as for things bought again."
)


def name_or_place(text: str) -> Column:
    """Parse a column: a name, or a place from 0."""
    return int(text) if str(text).isdecimal() else text


def column_list(text: str) -> list[Column]:
    return [name_or_place(each.strip()) for each in text.split(",")]


def stacked(*options: Decorator) -> Decorator:
    """Join several options into one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def grouped(name: str, make: Callable[..., Any], *options: Decorator) -> Decorator:
    """Join several options, which reach the command as its one argument `name`: `make(**their_values)`."""
    own = [str(option.name) for option in click.command()(stacked(*options)(lambda: None)).params]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_group(**arguments: Any) -> None:
            group = make(**{each: arguments.pop(each) for each in own})
            command(**{name: group}, **arguments)

        return stacked(*options)(with_group)

    return decorate


def _setting_option(name: str, setting: Setting) -> Decorator:
    """Make an option whose value is None unless it is given, so that a resumed run can keep its own."""
    flag = name.replace("_", "-")
    text = setting.text + ("" if setting.default is None else f"  [default: {setting.default}]")
    if setting.kind is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=text, show_default=False)
    if setting.kind is str:
        return click.option(f"--{flag}", type=click.Choice(setting.choices), help=text)
    kind = setting.converted if "auto" in setting.choices else setting.kind
    return click.option(f"--{flag}", type=kind, metavar="N" if setting.kind is int else "X", help=text)


def options_for(defaults: Mapping[str, Any]) -> Decorator:
    """Make an option for each of these settings, whose help shows this default."""
    settings = {name: replace(COMMAND_SETTINGS[name], default=value) for name, value in defaults.items()}
    return stacked(*(_setting_option(name, setting) for name, setting in settings.items()))


setting_options = options_for({name: setting.default for name, setting in COMMAND_SETTINGS.items()})


def checked_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that were given. A bad one is refused here, before any text is read."""
    settings = {name: value for name, value in options.items() if value is not None}
    PMIVec(**settings)
    return settings


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) not in (ParameterSource.DEFAULT, None)


def require_companions(needs: dict[str, str]) -> None:
    """Refuse any key of `needs` that is given without its value."""
    for name, needed in needs.items():
        if is_given(name) and not is_given(needed):
            raise click.UsageError(f"--{name} needs --{needed}".replace("_", "-"))


def refuse_together(name: str, others: Sequence[str]) -> None:
    for other in others:
        if is_given(name) and is_given(other):
            raise click.UsageError(f"--{other} does not go with --{name}".replace("_", "-"))

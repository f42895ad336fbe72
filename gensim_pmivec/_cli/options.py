"""Options that belong together, and reach a command as one value."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

Command = Callable[..., None]


def grouped(
    name: str, kind: Any, options: Sequence[Callable[[Command], Command]]
) -> Callable[[Command], Command]:
    """The command gets the argument `name`: the dataclass `kind`, whose fields are the options."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_group(**arguments: Any) -> None:
            own = [field.name for field in fields(kind) if field.name in arguments]
            group = kind(**{each: arguments.pop(each) for each in own})
            command(**{name: group}, **arguments)

        result: Command = with_group
        for option in reversed(options):
            result = option(result)
        return result

    return decorate


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) not in (ParameterSource.DEFAULT, None)


def refuse_idle_options(needs: dict[str, str]) -> None:
    """Each key of `needs` does nothing without its value."""
    for name, needed in needs.items():
        if is_given(name) and not is_given(needed):
            raise click.UsageError(f"--{name} needs --{needed}".replace("_", "-"))


def refuse_together(name: str, others: Sequence[str]) -> None:
    for other in filter(is_given, others if is_given(name) else ()):
        raise click.UsageError(f"--{other} does not go with --{name}".replace("_", "-"))

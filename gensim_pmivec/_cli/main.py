"""The list of commands, and how every one of them ends."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from gensim_pmivec import __version__
from gensim_pmivec._cli.evaluate import evaluate
from gensim_pmivec._cli.export import export
from gensim_pmivec._cli.info import info
from gensim_pmivec._cli.queries import pmi, similar
from gensim_pmivec._cli.report import report
from gensim_pmivec._cli.terminal import printable
from gensim_pmivec._cli.train import train

# What bad input raises in this package, gensim and smart_open. Any other error is a bug, and shows as one.
MISTAKES = (OSError, ValueError, RuntimeError, ImportError, MemoryError)
INTERRUPTED, BROKEN_PIPE = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, where click would sort them

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.commands:
            ctx.fail(f"there is no command {cmd_name!r}; the commands are {', '.join(self.commands)}")
        return self.commands[cmd_name]


@click.group(
    cls=_Commands,
    commands=[train, similar, pmi, evaluate, info, export, report],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def pmivec() -> None:
    """Train PMIVec word vectors on your text, and look into them."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Ending by an exception removes unfinished files.
    previous = signal.signal(signal.SIGTERM, lambda number, frame: _fail("terminated", 128 + number))
    try:
        # click's own `main` prints usage with every mistake, and a blank line at Ctrl-C.
        with pmivec.make_context("pmivec", list(sys.argv[1:] if arguments is None else arguments)) as context:
            pmivec.invoke(context)
        sys.exit(0)
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except KeyboardInterrupt:
        _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        # Python would fail again, aloud, as it flushes the streams on leaving.
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.exit(BROKEN_PIPE)
    except MISTAKES as error:
        _fail(_reason(error), 1)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _reason(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"there is not enough memory. {error}"
    return str(error)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"pmivec: {printable(' '.join(message.split()))}", err=True)
    sys.exit(status)

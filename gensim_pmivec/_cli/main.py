"""The list of commands, and how every one of them ends."""

import glob
import logging
import os
import re
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click
from tqdm import tqdm

from gensim_pmivec import __version__
from gensim_pmivec._cli.compare import compare
from gensim_pmivec._cli.evaluate import evaluate
from gensim_pmivec._cli.export import export
from gensim_pmivec._cli.graphs import evaluate_graph
from gensim_pmivec._cli.info import info
from gensim_pmivec._cli.queries import pmi, similar
from gensim_pmivec._cli.report import report
from gensim_pmivec._cli.sessions import evaluate_sessions, recommend
from gensim_pmivec._cli.train import train
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._pages import printable
from gensim_pmivec._warning import for_the_shell

# What bad input raises in this package, gensim and smart_open. Any other error is a bug, and shows as one.
MISTAKES = (OSError, ValueError, RuntimeError, ImportError, MemoryError)
INTERRUPTED, BROKEN_PIPE = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, where click would sort them

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.commands:
            ctx.fail(f"there is no command {cmd_name!r}; the commands are {', '.join(self.commands)}")
        command = self.commands[cmd_name]
        for parameter in command.params:
            if parameter.metavar in ("TEXT...", "[TEXT]...") or (
                parameter.multiple and parameter.metavar in ("TEXT", "FILE")
            ):
                parameter.callback = lambda context, parameter, names: tuple(_without_wildcards(names))
        return command


def _without_wildcards(names: Sequence[str]) -> Iterator[str]:
    """Shells on Windows leave * and ? to the program. Only lists of files get this, as a word may be "?"."""
    for name in names:
        pattern = os.path.expanduser(name).replace("[", "[[]")  # noqa: PTH111 (Path would spoil a URL)
        matches = [] if os.path.lexists(name) else glob.glob(pattern, recursive=True)  # noqa: PTH207
        yield from sorted(matches) or [name]


@click.group(
    cls=_Commands,
    commands=[
        train,
        similar,
        pmi,
        recommend,
        evaluate,
        evaluate_sessions,
        evaluate_graph,
        info,
        export,
        report,
        compare,
    ],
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
        given = list(sys.argv[1:] if arguments is None else arguments)
        with _warnings_as_lines(), pmivec.make_context("pmivec", given) as context:
            pmivec.invoke(context)
        sys.exit(0)
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), error.exit_code)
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


class _LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(f"warning: {record.getMessage()}")


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    """Python would add a line of our source to a warning, and print a file's name as it is."""
    logger, handler = logging.getLogger("gensim_pmivec"), _LogLines(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *place, **more: _say(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)


def _say(message: str) -> None:
    tqdm.write(
        f"pmivec: {printable(_without_secrets(for_the_shell(message).strip()))}", sys.stderr
    )  # clear of any progress bar


def _without_secrets(message: str) -> str:
    """click, for one, quotes arguments as they were typed."""
    return re.sub(r"\S+://\S+", lambda url: redact_url(url[0]), message)


def _fail(message: str, status: int) -> NoReturn:
    _say(message)
    sys.exit(status)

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
from gensim_pmivec._cli.documents import encode, evaluate_search, fit_encoder, search
from gensim_pmivec._cli.evaluate import evaluate, evaluate_graph, evaluate_sessions, report
from gensim_pmivec._cli.export import export, info
from gensim_pmivec._cli.queries import pmi, recommend, similar
from gensim_pmivec._cli.train import train
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._pages import printable
from gensim_pmivec._warning import for_the_shell
from gensim_pmivec.errors import UserError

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
    """Expand * and ?, as shells on Windows do not. Only lists of files get this, as a word may be "?"."""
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
        fit_encoder,
        encode,
        search,
        evaluate_search,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def pmivec() -> None:
    """Train PMIVec word vectors on your text, and look into them. Encode and search documents."""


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
    except Exception as error:
        reason = _reason(error)
        if reason is None:
            raise
        _fail(reason, 1)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _reason(error: Exception) -> str | None:
    """Word an error that the user can mend. Any other is a bug, which needs its traceback."""
    if isinstance(error, UserError):
        return str(error.args[0])  # `str` would put a KeyError's message in quotes
    if isinstance(error, OSError):
        return str(error) if error.filename is None else f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"there is not enough memory. {error}"
    is_missing_library = isinstance(error, ImportError) and not (error.name or "").startswith("gensim_pmivec")
    return str(error) if is_missing_library else None


class _LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(f"warning: {record.getMessage()}")


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    """Print each warning as one safe line, to which Python would add a line of our source."""
    logger, handler = logging.getLogger("gensim_pmivec"), _LogLines(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *place, **more: _say(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)


def _say(message: str) -> None:
    """Print one line on standard error, clear of any progress bar."""
    # click, for one, quotes arguments as they were typed, with any secrets in their URLs.
    message = re.sub(r"\S+://\S+", lambda url: redact_url(url[0]), for_the_shell(message).strip())
    tqdm.write(f"pmivec: {printable(message)}", sys.stderr)


def _fail(message: str, status: int) -> NoReturn:
    _say(message)
    sys.exit(status)

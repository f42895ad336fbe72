"""Warnings that point at the user's own line, and advice that suits the way that we were called."""

import inspect
import re
import warnings


def warn(message: str) -> None:
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("gensim_pmivec", "gensim"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def in_python(advice: str) -> str:
    """An ending for a message, which the command leaves out."""
    return f" [in Python, {advice}]"


def for_the_shell(message: str) -> str:
    return re.sub(r" \[in Python, [^]]*\]", "", message)

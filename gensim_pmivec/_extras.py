"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing_extra(extra: str, packages: str) -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"this needs {packages}; in the gensim_pmivec source folder, run: pip install -e '.[{extra}]'"
        ) from error

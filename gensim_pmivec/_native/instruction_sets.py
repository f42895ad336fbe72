"""Which build of the training routine runs."""

from gensim_pmivec._native import _kernel
from gensim_pmivec.errors import InputError

_chosen = _kernel.runnable_builds()[0]


def available_instruction_sets() -> tuple[str, ...]:
    """Those of "avx512", "avx2" and "portable" that this processor can run, fastest first."""
    return _kernel.runnable_builds()


def get_instruction_set() -> str:
    """The instruction set that training uses. It starts as the fastest available."""
    return _chosen


def set_instruction_set(name: str) -> None:
    """Train with another of `available_instruction_sets()`, in this process, from the next epoch on."""
    global _chosen
    if name not in _kernel.runnable_builds():
        raise InputError(f"this processor can run {', '.join(_kernel.runnable_builds())}, but not {name!r}")
    _chosen = name

"""Every setting, declared once. Checks, flags, Spark's parameters and `resume` follow from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

import joblib
import numpy as np

from gensim_pmivec._core.objective import MOST_NEGATIVES, OBJECTIVES
from gensim_pmivec.errors import InputError, InputTypeError

HUGE = 10**18


def usable_cores() -> int:
    """The number of cores within any affinity mask, and any container's quota."""
    return min(joblib.cpu_count(), 1024)


def check_number(name: str, value: Any, least: float, most: float = HUGE, *, whole: bool = False) -> None:
    if not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, not {value!r}")
    if not least <= float(value) <= most or (whole and float(value) % 1):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {least:,} to {most:,.0f}, not {value!r}")


def check_seed(name: str, value: Any) -> None:
    """Refuse a seed that NumPy would. `Settings` does not, since Spark takes wider ones."""
    try:
        np.random.RandomState(value)
    except (TypeError, ValueError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"{name} must be an int from 0 to {2**32 - 1:,}, or None, not {value!r}") from None


@dataclass(frozen=True)
class Setting:
    default: Any
    kind: type
    text: str
    limits: tuple[float, float] | None = None
    choices: tuple[Any, ...] = ()  # values that are allowed beside those within the limits
    any_number: bool = False  # whole in the command and in Spark, but gensim takes 2.5 too
    spark_name: str | None = None
    python_only: bool = False  # neither the command nor the transformer has it
    may_change_on_resume: bool = False

    def converted(self, value: Any) -> Any:
        return value if value in self.choices else self.kind(value)

    def checked(self, name: str, value: Any) -> Any:
        if isinstance(value, str | None) and value in self.choices:
            return value
        if self.limits:
            check_number(name, value, *self.limits, whole=self.kind is int and not self.any_number)
            return value if self.any_number else self.kind(value)
        if self.kind is bool and not isinstance(value, str):
            return bool(value)
        if self.choices:
            allowed = (True, False, *self.choices) if self.kind is bool else self.choices
            raise InputError(f"{name} must be {' or '.join(map(repr, allowed))}, not {value!r}")
        return bool(value) if self.kind is bool else value


def _declare(default: Any, kind: type, text: str, limits: Any = None, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(default, kind, text, limits, **more)})


@dataclass(frozen=True)
class Settings:
    vector_size: int = _declare(100, int, "The number of dimensions.", (2, 16_384), spark_name="vectorSize")
    window: int = _declare(
        5, int, "The greatest distance between a word and its context.", (1, 10**8), spark_name="windowSize"
    )
    epochs: int = _declare(5, int, "The number of passes over the text.", (1, 10**9), spark_name="maxIter")
    min_count: float = _declare(
        5, int, "Leave out words that occur less often.", (0, HUGE), spark_name="minCount", any_number=True
    )
    max_final_vocab: int | None = _declare(
        None, int, "Keep at most this many of the commonest words.", (0, HUGE), choices=(None,)
    )
    max_vocab_size: int | None = _declare(
        None,
        int,
        "To save memory, drop rare words past this many while counting.",
        (0, HUGE),
        choices=(None,),
    )
    sample: float | str | None = _declare(
        "auto", float, "Subsample words with more than this share of the text: a number, or auto.", (0, HUGE),
        choices=("auto", None), spark_name="sample",
    )  # fmt: skip
    negative: int = _declare(
        5, int, "The weight of noise beside that of the text.", (1, MOST_NEGATIVES), spark_name="negative"
    )
    shared_negatives: int = _declare(
        32, int, "Noise words drawn for each 64 words of text.", (2, 1024), spark_name="sharedNegatives"
    )
    ns_exponent: float = _declare(
        0.75, float, "The power of a word's count in the noise.", (-10, 10), spark_name="nsExponent"
    )
    alpha: float = _declare(0.025, float, "The learning rate at the start.", (0, 1e9), spark_name="stepSize")
    min_alpha: float = _declare(0.0001, float, "The learning rate at the end.", (0, 1e9))
    objective: str = _declare(
        "calibrated", str, "Model PMI, or log p(context | word) as in the paper.",
        choices=tuple(OBJECTIVES), spark_name="objective",
    )  # fmt: skip
    pair_weight: float = _declare(
        1.0, float, "The weight of the word-pair loss.", (0, 1000), spark_name="pairWeight"
    )
    init_angle: float = _declare(
        30.0,
        float,
        "The widest angle between start vectors under the paper's objective, in degrees.",
        (0.01, 180),
        spark_name="initAngle",
    )
    shrink_windows: bool = _declare(True, bool, "Weight each context word by how near it is.")
    seed: int = _declare(1, int, "Fixes the vectors, with one worker or if deterministic.", spark_name="seed")
    workers: int = _declare(
        None, int, "The number of threads.  [default: all cores]", (1, 1024), may_change_on_resume=True
    )
    deterministic: bool = _declare(False, bool, "Give the same vectors from any number of workers.")
    shuffle: bool | str = _declare(
        "auto", bool, "Train on the sentences in a new random order in each epoch.", choices=("auto",)
    )
    cache_corpus: bool = _declare(
        True,
        bool,
        "Read a corpus that cannot change once, and replay it.",
        python_only=True,
        may_change_on_resume=True,
    )
    batch_words: int = _declare(10_000, int, "The words in one job of a thread.", (1, HUGE), python_only=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> "Settings":
        """The settings among a constructor's arguments, or among a model's attributes."""
        return cls(**{name: setting.checked(name, values[name]) for name, setting in SETTINGS.items()})


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Settings)}
DEFAULTS = vars(Settings())
# The start values follow from these, so weights that exist cannot follow a change to them.
STRUCTURAL = ("objective", "vector_size", "init_angle")

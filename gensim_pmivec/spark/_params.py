"""The parameters that the estimator and its model share."""

from collections.abc import Callable
from typing import Any

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasMaxIter, HasOutputCol, HasSeed, HasStepSize

from gensim_pmivec._core.settings import SETTINGS, Setting

# By their names in Spark.
PARAMETERS = {setting.spark_name: setting for setting in SETTINGS.values() if setting.spark_name} | {
    "maxSentenceLength": Setting(1000, int, "A longer row is cut into sentences.", (1, 2**31 - 1)),
    "numPartitions": Setting(1, int, "How many tasks train at once.", (1, 10_000)),
    "roundsPerIter": Setting(0, int, "Merges in each epoch, or 0 to choose by numPartitions.", (0, 10_000)),
}
# gensim's min_alpha over its alpha.
LAST_STEP_SHARE = 0.004
_CONVERTERS = {
    int: TypeConverters.toInt, float: TypeConverters.toFloat, str: TypeConverters.toString,
    bool: TypeConverters.toBoolean,
}  # fmt: skip


def method_name(verb: str, name: str) -> str:
    return verb + name[0].upper() + name[1:]


def getter(name: str) -> Callable[[Params], Any]:
    return lambda self: self.getOrDefault(name)


def setter(name: str) -> Callable[[Any, Any], Any]:
    return lambda self, value: self._set(**{name: value})


class PMIVecParams(HasInputCol, HasOutputCol, HasMaxIter, HasStepSize, HasSeed):
    setInputCol = setter("inputCol")
    setOutputCol = setter("outputCol")

    def __init__(self) -> None:
        super().__init__()
        # One epoch is the default of Spark's own Word2Vec.
        self._setDefault(**{name: setting.default for name, setting in PARAMETERS.items()} | {"maxIter": 1})


for _name, _setting in PARAMETERS.items():
    if not hasattr(PMIVecParams, _name):
        _converter = _setting.converted if "auto" in _setting.choices else _CONVERTERS[_setting.kind]
        setattr(PMIVecParams, _name, Param(Params._dummy(), _name, _setting.text, _converter))
        setattr(PMIVecParams, method_name("get", _name), getter(_name))


def gensim_settings(params: PMIVecParams) -> dict[str, Any]:
    """The arguments of gensim_pmivec.PMIVec. A bad value is refused under its name in Spark."""
    values = {name: setting.checked(name, params.getOrDefault(name)) for name, setting in PARAMETERS.items()}
    settings = {name: values[setting.spark_name] for name, setting in SETTINGS.items() if setting.spark_name}
    return settings | {"min_alpha": LAST_STEP_SHARE * settings["alpha"], "seed": settings["seed"] % 2**32}

"""The parameters that the estimator and its model share."""

from collections.abc import Callable
from typing import Any

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasMaxIter, HasOutputCol, HasSeed, HasStepSize

from gensim_pmivec import _arguments

# From each of Spark's names to gensim's.
GENSIM_NAMES = {
    "vectorSize": "vector_size", "windowSize": "window", "minCount": "min_count", "maxIter": "epochs",
    "stepSize": "alpha", "objective": "objective", "pairWeight": "pair_weight", "sample": "sample",
    "sharedNegatives": "shared_negatives", "initAngle": "init_angle", "negative": "negative",
    "nsExponent": "ns_exponent",
}  # fmt: skip
# gensim's min_alpha over its alpha.
LAST_STEP_SHARE = 0.004
MAX_PARTITIONS = MAX_ROUNDS = 10_000


def _param(name: str, text: str, converter: Callable[[Any], Any] = TypeConverters.toInt) -> Param:
    return Param(Params._dummy(), name, text, converter)


def _number_or_auto(value: Any) -> float | str:
    return value if value == "auto" else TypeConverters.toFloat(value)


def getter(name: str) -> Callable[[Params], Any]:
    return lambda self: self.getOrDefault(name)


def setter(name: str) -> Callable[[Any, Any], Any]:
    return lambda self, value: self._set(**{name: value})


class PMIVecParams(HasInputCol, HasOutputCol, HasMaxIter, HasStepSize, HasSeed):
    vectorSize = _param("vectorSize", "the number of dimensions")
    windowSize = _param("windowSize", "the greatest distance between a word and its context")
    minCount = _param("minCount", "words that occur less often are left out")
    maxSentenceLength = _param("maxSentenceLength", "a longer row is cut into sentences of this many words")
    numPartitions = _param("numPartitions", "how many tasks train at once")
    roundsPerIter = _param("roundsPerIter", "merges in each epoch, or 0 to choose by numPartitions")
    objective = _param("objective", "'calibrated' or 'paper'", TypeConverters.toString)
    pairWeight = _param("pairWeight", "the weight of the word-pair loss", TypeConverters.toFloat)
    sample = _param("sample", "gensim's threshold for subsampling, or 'auto'", _number_or_auto)
    sharedNegatives = _param("sharedNegatives", "noise words drawn for each 16 centre words")
    initAngle = _param("initAngle", "the widest angle between two start vectors", TypeConverters.toFloat)
    negative = _param("negative", "the weight of noise, in words for each context word")
    nsExponent = _param("nsExponent", "the power of a word's count in the noise", TypeConverters.toFloat)

    getVectorSize = getter("vectorSize")
    getWindowSize = getter("windowSize")
    getMinCount = getter("minCount")
    getMaxSentenceLength = getter("maxSentenceLength")
    getNumPartitions = getter("numPartitions")
    getRoundsPerIter = getter("roundsPerIter")
    getObjective = getter("objective")
    getPairWeight = getter("pairWeight")
    getSample = getter("sample")
    getSharedNegatives = getter("sharedNegatives")
    getInitAngle = getter("initAngle")
    getNegative = getter("negative")
    getNsExponent = getter("nsExponent")

    setInputCol = setter("inputCol")
    setOutputCol = setter("outputCol")

    def __init__(self) -> None:
        super().__init__()
        # Spark's own default seed is a hash that changes from one process to the next.
        self._setDefault(
            vectorSize=100, windowSize=5, minCount=5, maxSentenceLength=1000, numPartitions=1, maxIter=1,
            stepSize=0.025, seed=1, roundsPerIter=0, objective="calibrated", pairWeight=1.0, sample="auto",
            sharedNegatives=32, initAngle=30.0, negative=5, nsExponent=0.75,
        )  # fmt: skip


def gensim_settings(params: PMIVecParams) -> dict[str, Any]:
    """The arguments of gensim_pmivec.PMIVec. A bad value is refused under its name in Spark."""
    limits = _arguments.WHOLE_NUMBERS | _arguments.NUMBERS
    limits |= {"maxSentenceLength": (1, 2**31 - 1), "numPartitions": (1, MAX_PARTITIONS)}
    limits |= {"roundsPerIter": (0, MAX_ROUNDS)}
    for param, value in params.extractParamMap().items():
        name = GENSIM_NAMES.get(param.name, param.name)
        if name in limits and value != "auto":
            _arguments.check_number(param.name, value, *limits[name])
    settings = {ours: params.getOrDefault(theirs) for theirs, ours in GENSIM_NAMES.items()}
    return settings | {"min_alpha": LAST_STEP_SHARE * params.getStepSize(), "seed": params.getSeed() % 2**32}

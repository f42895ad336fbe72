"""Which words changed between corpora or over time, and how; and how stable a corpus's vectors are.

>>> from gensim.test.utils import lee_corpus_list as news
>>> from gensim_pmivec.comparison import compare
>>> later = [["people" if word == "mr" else word for word in story] for story in news[1::2]]
>>> result = compare(news[::2], later, epochs=20, workers=1)
>>> result.most_changed(1)[0].word
'people'
"""

from gensim_pmivec.comparison._compare import compare
from gensim_pmivec.comparison._concordance import Quote
from gensim_pmivec.comparison._result import CorpusComparison, Keyness, WordChange
from gensim_pmivec.comparison._stability import Stability, align, stability
from gensim_pmivec.comparison._statistics import Collocate
from gensim_pmivec.comparison._trajectory import Interval, Trajectories, Trajectory

__all__ = [
    "Collocate",
    "CorpusComparison",
    "Interval",
    "Keyness",
    "Quote",
    "Stability",
    "Trajectories",
    "Trajectory",
    "WordChange",
    "align",
    "compare",
    "stability",
]

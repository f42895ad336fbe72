"""Which words changed between corpora or over time, and how; and how firm one corpus's vectors are.

>>> from gensim.test.utils import lee_corpus_list as news
>>> from gensim_pmivec.comparison import compare
>>> later = [["people" if word == "mr" else word for word in story] for story in news[1::2]]
>>> result = compare(news[::2], later, epochs=20, workers=1)
>>> result.most_changed(1)[0].word
'people'
"""

from gensim_pmivec.comparison._alignment import align
from gensim_pmivec.comparison._comparing import compare
from gensim_pmivec.comparison._evidence import Collocate, Quote
from gensim_pmivec.comparison._keyness import Keyness
from gensim_pmivec.comparison._result import CorpusComparison, WordChange
from gensim_pmivec.comparison._stability import Interval, Stability, stability
from gensim_pmivec.comparison._trajectory import Trajectory

__all__ = [
    "Collocate",
    "CorpusComparison",
    "Interval",
    "Keyness",
    "Quote",
    "Stability",
    "Trajectory",
    "WordChange",
    "align",
    "compare",
    "stability",
]

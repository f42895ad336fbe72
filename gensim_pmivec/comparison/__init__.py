"""Which words changed between two corpora, beyond chance, and how; and how firm one corpus's vectors are.

>>> from gensim.test.utils import lee_corpus_list as news
>>> from gensim_pmivec.comparison import compare
>>> later = [["people" if word == "mr" else word for word in story] for story in news[1::2]]
>>> result = compare(news[::2], later, epochs=20, workers=1)
>>> result.most_changed(1)[0].word
'people'
"""

from gensim_pmivec.comparison._alignment import align
from gensim_pmivec.comparison._comparing import CorpusComparison, WordChange, compare
from gensim_pmivec.comparison._evidence import Collocate
from gensim_pmivec.comparison._stability import Interval, Stability, stability

__all__ = [
    "Collocate",
    "CorpusComparison",
    "Interval",
    "Stability",
    "WordChange",
    "align",
    "compare",
    "stability",
]

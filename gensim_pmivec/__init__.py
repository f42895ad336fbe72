"""PMIVec word vectors: a faster drop-in for gensim's Word2Vec."""

from gensim_pmivec._corpus.events import Events
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._graphs.walks import RandomWalks
from gensim_pmivec._native.instruction_sets import (
    available_instruction_sets,
    get_instruction_set,
    set_instruction_set,
)
from gensim_pmivec._queries.facebook_format import save_facebook_vectors
from gensim_pmivec._queries.recommending import Recommender
from gensim_pmivec.doc2vec import PMIDoc2Vec
from gensim_pmivec.documents import DocumentEncoder
from gensim_pmivec.model import PMIVec

__version__ = "0.4.0"
__all__ = [
    "DocumentEncoder",
    "Events",
    "PMIDoc2Vec",
    "PMIVec",
    "RandomWalks",
    "RawText",
    "Recipe",
    "Recommender",
    "available_instruction_sets",
    "get_instruction_set",
    "save_facebook_vectors",
    "set_instruction_set",
]

"""A gensim pipeline: phrases, PMIVec, then search by Word Mover's Distance, soft cosine and Annoy."""

from gensim.corpora import Dictionary
from gensim.models import Phrases, TfidfModel
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS
from gensim.similarities import (
    SoftCosineSimilarity,
    SparseTermSimilarityMatrix,
    WmdSimilarity,
    WordEmbeddingSimilarityIndex,
)
from gensim.similarities.annoy import AnnoyIndexer
from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, RawText

text = RawText(datapath("lee_background.cor"))
phrases = Phrases(text, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
model = PMIVec(phrases[text], epochs=30, workers=1)

openings = [story[:20] for story in phrases[text]]
query = ["taliban", "fighters", "afghanistan"]

(best, _), *_ = WmdSimilarity(openings, model.wv, num_best=1)[query]
print("Word Mover's Distance:", *openings[best])

dictionary = Dictionary(openings)
tfidf = TfidfModel(dictionary=dictionary)
terms = SparseTermSimilarityMatrix(WordEmbeddingSimilarityIndex(model.wv), dictionary, tfidf)
index = SoftCosineSimilarity(tfidf[[dictionary.doc2bow(story) for story in openings]], terms, num_best=1)
(best, _), *_ = index[tfidf[dictionary.doc2bow(query)]]
print("Soft cosine:", *openings[best])

nearest = model.wv.most_similar("west_bank", topn=6, indexer=AnnoyIndexer(model, num_trees=20))
print("Annoy:", *(word for word, _ in nearest))

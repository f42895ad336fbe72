"""Give a spaCy pipeline the vectors."""

import spacy
from gensim.test.utils import datapath
from spacy.vectors import Vectors

from gensim_pmivec import PMIVec, RawText

wv = PMIVec(RawText(datapath("lee_background.cor")), epochs=30, workers=1).wv

nlp = spacy.blank("en")
# RawText's words are in lower case, so spaCy should look tokens up that way.
nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=wv.vectors, keys=wv.index_to_key, attr="LOWER")

israeli, palestinian = nlp("Israeli Palestinian")
print(f"spaCy: {israeli.similarity(palestinian):.3f}")
print(f"gensim: {wv.similarity('israeli', 'palestinian'):.3f}")

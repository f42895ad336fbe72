"""Train on the 300 news stories that ship with gensim, and print some nearest neighbours."""

import time

from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from smart_open import open

from gensim_pmivec import PMIVec

with open(datapath("lee_background.cor"), encoding="utf-8") as stories:
    sentences = [simple_preprocess(story) for story in stories]

started = time.perf_counter()
# 60,000 words is very little text, so it is read more often than the default five times.
model = PMIVec(sentences, epochs=30, workers=1)
print(f"Trained {len(model.wv):,} words in {time.perf_counter() - started:.1f} seconds.")

for word in ["palestinian", "afghanistan", "fire", "cricket", "qantas"]:
    print(f"{word:>12}:", ", ".join(neighbour for neighbour, _ in model.wv.most_similar(word, topn=5)))

"""Recommend the next item in made-up sessions, and score that beside popularity and plain counts."""

import numpy as np

from gensim_pmivec import PMIVec
from gensim_pmivec.evaluation import hold_out_last, next_item

random = np.random.default_rng(0)
shelves = [[f"{kind}-{number}" for number in range(12)] for kind in ("tea", "tool", "toy", "book", "sock")]
sessions = [random.permutation(shelves[visit % 5])[:4].tolist() for visit in range(3000)]

training, test = hold_out_last(sessions)
model = PMIVec(training, min_count=1)

print(next_item(model, test, training))
[found] = model.recommend([["sock-1", "tea-3", "tea-7"]], topn=3)
print("After socks and tea:", *(item for item, score in found))

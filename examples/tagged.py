"""Tokens that carry a tag, such as plant_NOUN, get a vector for each use of a word."""

import random

from gensim_pmivec import PMIVec

# A stand-in for a tagger's output. With spaCy: [f"{token.lemma_}_{token.pos_}" for token in sentence]
PATTERNS = [
    ["farmers_NOUN gardeners_NOUN", "plant_VERB sow_VERB grow_VERB", "wheat_NOUN beans_NOUN roses_NOUN"],
    ["steel_NOUN paper_NOUN", "plant_NOUN factory_NOUN mill_NOUN", "closes_VERB hires_VERB opens_VERB"],
]
random.seed(0)
sentences = [[random.choice(slot.split()) for slot in pattern] for pattern in PATTERNS * 2000]

model = PMIVec(sentences, vector_size=16, sample=0, workers=1)
for token in ["plant_NOUN", "plant_VERB"]:
    print(f"{token}:", *sorted(word for word, _ in model.wv.most_similar(token, topn=2)))

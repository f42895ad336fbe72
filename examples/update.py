"""Teach a trained model new text, with words that it has not met."""

from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, RawText

stories = list(RawText(datapath("lee_background.cor")))
old = [story for story in stories if "qantas" not in story]
new = [story for story in stories if "qantas" in story]

model = PMIVec(old, epochs=30, workers=1)
print("Knows qantas:", "qantas" in model.wv)

guess = model.infer_vectors(new, ["qantas"])["qantas"]
print("Guessed near qantas:", *(word for word, _ in model.wv.similar_by_vector(guess, topn=5)))

model.update(new)
print("Near qantas:", *(word for word, _ in model.wv.most_similar("qantas", topn=5)))

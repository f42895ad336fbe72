"""Teach a trained model new text, with words that it has not met."""

from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, RawText

stories = list(RawText(datapath("lee_background.cor")))
old = [story for story in stories if "qantas" not in story]
new = [story for story in stories if "qantas" in story]

model = PMIVec(old, epochs=30, workers=1)
print("Knows qantas:", "qantas" in model.wv)

model.build_vocab(new, update=True)
# Some old text among the new keeps old words from drifting.
mixed = new + old[::5]
model.train(mixed, total_examples=len(mixed), epochs=model.epochs)
print("Near qantas:", *(word for word, _ in model.wv.most_similar("qantas", topn=5)))

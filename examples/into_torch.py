"""Start a torch.nn.Embedding from the vectors."""

import torch
from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, RawText

wv = PMIVec(RawText(datapath("lee_background.cor")), epochs=30, workers=1).wv

# torch.tensor copies, so fine-tuning leaves wv as it is.
embedding = torch.nn.Embedding.from_pretrained(torch.tensor(wv.vectors), freeze=False)

israeli, palestinian = embedding(torch.tensor([wv.key_to_index["israeli"], wv.key_to_index["palestinian"]]))
print(f"torch: {torch.cosine_similarity(israeli, palestinian, dim=0).item():.3f}")
print(f"gensim: {wv.similarity('israeli', 'palestinian'):.3f}")

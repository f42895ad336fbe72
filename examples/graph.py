"""Vectors for the nodes of a graph, from random walks, as in DeepWalk and node2vec."""

import numpy as np

from gensim_pmivec import PMIVec, RandomWalks
from gensim_pmivec.evaluation import hide_edges, link_prediction, node_classification

community = np.arange(200) // 40
chances = np.where(community[:, None] == community, 0.25, 0.01)
edges = np.argwhere(np.triu(np.random.default_rng(0).random((200, 200)) < chances, 1))

shown, hidden = hide_edges(edges)
model = PMIVec(RandomWalks(shown, p=1, q=0.5), vector_size=32, epochs=1)

print(link_prediction(model.wv, shown, hidden))
report = node_classification(model.wv, dict(enumerate(community)))
print(f"Nodes put in their own community: {report.scores['Micro-F1'].value:.2f}")

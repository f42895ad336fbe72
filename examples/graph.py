"""Vectors for the nodes of a graph, from random walks, as in DeepWalk."""

import numpy as np

from gensim_pmivec import PMIVec

random = np.random.default_rng(0)
community = np.arange(200) // 40
edges = np.triu(random.random((200, 200)) < np.where(community[:, None] == community, 0.25, 0.01), 1)
neighbours = [np.flatnonzero(row) for row in edges | edges.T]


def walk(node: int) -> list[str]:
    nodes = [node]
    while len(nodes) < 30:
        nodes.append(random.choice(neighbours[nodes[-1]]))
    return [str(node) for node in nodes]


model = PMIVec([walk(node) for node in list(range(200)) * 10], vector_size=32, min_count=1, workers=1)

nearest = [int(model.wv.most_similar(str(node), topn=1)[0][0]) for node in range(200)]
print(f"Share of nodes nearest to one of their own community: {np.mean(community[nearest] == community):.2f}")

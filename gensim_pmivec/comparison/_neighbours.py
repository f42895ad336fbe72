"""A word's nearest words, whatever the type of the keys."""

from typing import Any

from gensim.models import KeyedVectors


def nearest(vectors: KeyedVectors, word: Any, topn: int) -> list[tuple[Any, float]]:
    """There are none if `vectors` lacks the word, as a limit on one model's vocabulary can bring about."""
    if word not in vectors.key_to_index:
        return []
    # gensim takes a key that is neither a string nor an int only with its weight, and then lists it too.
    found = vectors.most_similar([(word, 1.0)], topn=topn + 1)
    return [(other, cosine) for other, cosine in found if other != word][:topn]

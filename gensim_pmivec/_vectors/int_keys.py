"""Keyed vectors for ints, which gensim's own class mistakes for row numbers."""

import copy
from numbers import Integral
from typing import Any

from gensim.models.keyedvectors import KeyedVectors, _ensure_list


class IntKeyedVectors(KeyedVectors):
    """`KeyedVectors` in which an int is always a key, and never a row. It is saved as `KeyedVectors`."""

    def get_index(self, key: Any, default: int | None = None) -> int:
        if (row := self.key_to_index.get(key, default)) is None:
            raise KeyError(f"Key '{key}' not present")
        return row

    def save_word2vec_format(self, *args: Any, **options: Any) -> None:
        """gensim would write a key twice if it equals its row."""
        self._spelled().save_word2vec_format(*args, **options)

    def _spelled(self) -> KeyedVectors:
        """The same vectors, with the keys as strings."""
        spelled = KeyedVectors(self.vector_size)
        vars(spelled).update(vars(self), index_to_key=[*map(str, self.index_to_key)])
        spelled.key_to_index = {key: row for row, key in enumerate(spelled.index_to_key)}
        if len(spelled.key_to_index) < len(self):
            twin = next(
                key for row, key in enumerate(spelled.index_to_key) if spelled.key_to_index[key] != row
            )
            raise ValueError(f"two keys would both be written as {twin}")
        return spelled

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int = 10, restrict_vocab: int | None = None
    ) -> Any:
        """gensim would take an int for a vector of that one number."""
        positive, negative = (
            [str(each) if isinstance(each, Integral) else each for each in _ensure_list(keys)]
            for keys in (positive, negative)
        )
        spelled = self._spelled()
        found = spelled.most_similar_cosmul(positive, negative, topn, restrict_vocab)
        return [(self.index_to_key[spelled.get_index(key)], score) for key, score in found] if topn else found

    def vectors_for_all(self, *args: Any, **options: Any) -> KeyedVectors:
        return fitted_to_keys(super().vectors_for_all(*args, **options))

    def __reduce__(self) -> tuple[Any, ...]:
        return KeyedVectors, (self.vector_size,), vars(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> KeyedVectors:
        memo[id(self)] = result = IntKeyedVectors(self.vector_size)
        result.__dict__ = copy.deepcopy(self.__dict__, memo)
        return result


def fitted_to_keys(wv: KeyedVectors) -> KeyedVectors:
    """Give `wv` the class that its keys need. It stays the same object, since users may hold it."""
    if type(wv) in (KeyedVectors, IntKeyedVectors):
        has_ints = any(issubclass(kind, Integral) for kind in set(map(type, wv.index_to_key)))
        wv.__class__ = IntKeyedVectors if has_ints else KeyedVectors
    return wv

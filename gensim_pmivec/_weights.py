"""A model's arrays: their start values, their growth, and their fitness for training.

`wv.vectors` (O) and the counts belong to gensim, which may add or reorder rows at any time.
`syn1neg` (I) and `_normalisers` are in the order of `_row_keys`, and follow when they are next used.
"""

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec import _objective, _vocabulary

START_LENGTH = 0.5
UNTIED_SHARE = 0.002
NUMBERS_AT_A_TIME = 1 << 18


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def start_rows(model: Word2Vec, count: int) -> np.ndarray:
    """Word vectors: the start axis, tilted by half of `init_angle` in a random direction for each row."""
    random = np.random.default_rng(model.random.randint(2**32, dtype=np.uint32))
    axis, tilt = model._start_axis, np.radians(model.init_angle / 2)
    rows = np.empty((count, len(axis)), np.float32)
    for block in np.array_split(rows, rows.size // NUMBERS_AT_A_TIME + 1):
        random.standard_normal(out=block, dtype=np.float32)
        for _ in range(2):  # twice, since rounding spoils a draw that lies near the axis
            block -= np.einsum("ij,j->i", block, axis)[:, None] * axis
            block /= np.maximum(row_lengths(block), 1e-30)[:, None]
        block *= np.float32(np.sin(tilt))
        block += np.float32(np.cos(tilt)) * axis
    return rows


def start_contexts(model: Word2Vec, word_vectors: np.ndarray) -> np.ndarray:
    """Context vectors for the last rows of the vocabulary, each tilted the way that its word vector is."""
    axis = model._start_axis
    rows = word_vectors - axis
    rows *= ties(model)[len(model.wv) - len(rows) :, None]
    rows += axis
    rows *= (START_LENGTH / np.maximum(row_lengths(rows), 1e-30))[:, None]
    return rows


def ties(model: Word2Vec) -> np.ndarray:
    """How far, from 0 to 1, each context vector should follow its own word vector.

    A very common word says little about its neighbours, so its word vector never forgets its random start.
    """
    return (1 / (1 + (_vocabulary.token_shares(model) / UNTIED_SHARE) ** 2)).astype(np.float32)


def start_normalisers(model: Word2Vec, count: int) -> np.ndarray:
    energy = (START_LENGTH * np.cos(np.radians(model.init_angle / 2))) ** 2
    return np.full((count, 2), _objective.start_normalisers(model, energy), np.float32)


def initialise(model: Word2Vec) -> None:
    model.random = np.random.RandomState(model.seed)
    axis = model.random.standard_normal(model.vector_size)
    model._start_axis = (axis / np.linalg.norm(axis)).astype(np.float32)
    words = len(model.wv)
    model.syn1neg = start_rows(model, words)
    model.wv.vectors = start_contexts(model, model.syn1neg)
    model.wv.vectors_lockf = np.ones(words, np.float32)
    model.wv.norms = None
    model._normalisers = start_normalisers(model, words)
    model._row_keys = list(model.wv.index_to_key)


def require_weights(model: Word2Vec) -> None:
    if not model._row_keys or not len(model.wv):
        cause = (
            f"min_count={model.min_count} left it empty"
            if model.corpus_total_words
            else "this model has none"
        )
        raise RuntimeError(f"you must first build vocabulary: {cause}")
    if getattr(model, "syn1neg", None) is None or model._normalisers is None:
        raise RuntimeError("this model's word vectors (syn1neg) were removed, so only its wv can be used")


def follow_vocabulary(model: Word2Vec, *, move_locks: bool = False) -> None:
    """Give every word in `wv` its own rows: the ones that it had, or start values if it is new."""
    require_weights(model)
    wv, old_keys = model.wv, model._row_keys
    if len(model.syn1neg) != len(old_keys):
        raise ValueError(f"syn1neg has {len(model.syn1neg)} rows for {len(old_keys)} words")
    if wv.index_to_key == old_keys:
        return
    row_of = {key: row for row, key in enumerate(old_keys)}
    rows = np.array([row_of.get(key, -1) for key in wv.index_to_key])
    new = rows < 0
    locks = _following_locks(model, rows, move_locks)

    def following(old: np.ndarray, start: np.ndarray) -> np.ndarray:
        result = np.asarray(old)[rows]
        result[new] = start
        return result

    word_vectors = following(model.syn1neg, start_rows(model, new.sum()))
    normalisers = following(model._normalisers, start_normalisers(model, new.sum()))
    wv.allocate_vecattrs()
    if new.any():
        _vocabulary.set_subsampling(model)
    if len(wv.vectors) < len(wv):
        wv.vectors = np.vstack([wv.vectors, start_contexts(model, word_vectors[len(wv.vectors) :])])
    model.syn1neg, model._normalisers, model._row_keys = word_vectors, normalisers, list(wv.index_to_key)
    wv.vectors_lockf, wv.norms = locks, None


def require_lengths(model: Word2Vec) -> None:
    """The energies depend on the lengths of O, which gensim pipelines often discard."""
    follow_vocabulary(model)
    if np.allclose(row_lengths(model.wv.vectors[:100]), 1, atol=1e-5):
        raise RuntimeError(
            "this needs the lengths of model.wv's vectors, but they were normalised in place, as by "
            "unit_normalize_all or init_sims(replace=True): normalise a copy, or use get_normed_vectors"
        )


def _following_locks(model: Word2Vec, rows: np.ndarray, move_locks: bool) -> np.ndarray:
    locks = np.asarray(getattr(model.wv, "vectors_lockf", [1]), np.float32)
    old_words = len(model._row_keys)
    reordered = not np.array_equal(rows[:old_words], np.arange(old_words))
    if len(locks) != old_words or (old_words == 1 and locks[0] != 1):
        return locks  # one lock for all, or set by the user for the words as they now are
    if reordered and np.ptp(locks) and not move_locks:
        raise ValueError(
            "the vocabulary was reordered, so it is unclear which words wv.vectors_lockf locks: "
            "call model.update_weights(), which moves each lock with the word that had its row before"
        )
    return np.where(rows < 0, np.float32(1), locks[rows])


def make_trainable(model: Word2Vec) -> None:
    """Leave the model with arrays that native code may write, copied if need be, or say what is wrong."""
    follow_vocabulary(model)
    words = len(model.wv)
    for owner, attribute, name, columns in [
        (model.wv, "vectors", "wv.vectors", model.vector_size),
        (model, "syn1neg", "syn1neg", model.vector_size),
        (model, "_normalisers", "the normalisers", 2),
    ]:
        array = np.require(getattr(owner, attribute), np.float32, ["C", "ALIGNED", "WRITEABLE"])
        if array.shape != (words, columns):
            raise ValueError(f"{name} must have the shape {(words, columns)}, not {array.shape}")
        if not np.isfinite(row_lengths(array)).all():
            raise ValueError(f"{name} holds values that are NaN, infinite or far too large")
        setattr(owner, attribute, array)
    if np.may_share_memory(model.wv.vectors, model.syn1neg):
        model.syn1neg = model.syn1neg.copy()


def locks(model: Word2Vec) -> np.ndarray:
    values = np.asarray(getattr(model.wv, "vectors_lockf", [1]), np.float32)
    if values.shape not in [(1,), (len(model.wv),)]:
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(model.wv)} values, not {values.shape}")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("wv.vectors_lockf must hold finite values that are not negative")
    return values


def return_to_sphere(vectors: np.ndarray) -> None:
    """Two threads that write one word vector at once can leave it a little off length 1."""
    lengths = row_lengths(vectors)
    off = np.flatnonzero((abs(lengths - 1) > 1e-5) & (lengths > 0))
    vectors[off] /= lengths[off, None]

"""PMIVec in plain NumPy, a term at a time. This is the definition that the native tile must match."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

LONGEST_NORMALISER_STEP = 0.25
NOISE_PAIRS = 25
NO_PAIR = 1e29  # a centre with one context word has a window weight above this


class Term(NamedTuple):
    centre: int
    words: tuple  # one word for the single loss, two for the pair loss
    is_true: bool
    weight: float


@dataclass
class Weights:
    context: np.ndarray  # O, or |O| O if the objective is scaled
    word: np.ndarray  # I
    normalisers: np.ndarray  # log Z and log Z'

    def arrays(self):
        return self.context, self.word, self.normalisers


@dataclass
class Objective:
    offsets: np.ndarray  # log(K q / b)
    pair_energy: float
    negative: int = 5  # K
    scaled: bool = False

    def _unscaled(self, row):
        return row / np.sqrt(np.linalg.norm(row)) if self.scaled else row

    def _by_row(self, row, by_unscaled):
        """The chain rule, through `_unscaled`."""
        if not self.scaled:
            return by_unscaled
        return (by_unscaled - row * (row @ by_unscaled) / (2 * row @ row)) / np.sqrt(np.linalg.norm(row))

    def _parts(self, weights, term):
        vector = sum(self._unscaled(weights.context[word]) for word in term.words)
        scale = self.pair_energy if len(term.words) == 2 else 1
        length, dot = np.linalg.norm(vector), vector @ weights.word[term.centre]
        log_z = weights.normalisers[term.centre, len(term.words) - 1]
        offset = self.offsets[list(term.words)].sum()
        if len(term.words) == 2:
            offset += np.log(NOISE_PAIRS / self.negative**2)
        return vector, scale, length, dot, scale * length * dot - log_z - offset

    def loss(self, weights, terms):
        logits = np.array([self._parts(weights, term)[-1] for term in terms])
        signs = np.array([1 if term.is_true else -1 for term in terms])
        return -np.dot([term.weight for term in terms], log_expit(signs * logits))

    def gradient(self, weights, terms):
        result = Weights(*map(np.zeros_like, weights.arrays()))
        for term in terms:
            vector, scale, length, dot, logit = self._parts(weights, term)
            by_logit = term.weight * (expit(logit) - term.is_true)
            by_vector = by_logit * scale * (length * weights.word[term.centre] + dot / length * vector)
            for word in term.words:
                result.context[word] += self._by_row(weights.context[word], by_vector)
            result.word[term.centre] += by_logit * scale * length * vector
            result.normalisers[term.centre, len(term.words) - 1] -= by_logit
        return result


def add_decay(gradient, weights, rule, terms):
    for term in terms:
        if term.is_true and len(term.words) == 1:
            (word,) = term.words
            gradient.context[word] += rule["decay"] * term.weight * weights.context[word]


def step(weights, accumulators, gradient, rule, alpha, locks, words_in_text):
    """One step down the gradient. `accumulators` has each word's AdaGrad sums, and whether it was met."""

    def sizes(name, squares, gradients):
        squared = np.sum(gradients**2, axis=1)
        squares += squared
        adaptive = alpha * rule[f"{name}_rate"] / np.sqrt(rule["start"] + squares)
        adaptive *= locks if name == "context" else 1
        return np.minimum(adaptive, rule["longest_step"] / np.sqrt(squared + 1e-30))[:, None]

    accumulators[words_in_text, 2] = 1
    free = gradient.context * ((accumulators[:, 2] > 0) & (locks > 0))[:, None]
    weights.context -= sizes("context", accumulators[:, 0], free) * free
    tangent = gradient.word - np.sum(gradient.word * weights.word, axis=1, keepdims=True) * weights.word
    size = sizes("word", accumulators[:, 1], tangent)
    weights.word -= size * tangent
    weights.word /= np.linalg.norm(weights.word, axis=1, keepdims=True)
    change = size * rule["normaliser_rate"] / rule["word_rate"] * gradient.normalisers
    weights.normalisers -= change.clip(-LONGEST_NORMALISER_STEP, LONGEST_NORMALISER_STEP)


def window_weight(distance, window, shrink_windows, adjacent_weight):
    """The chance that gensim's window holds a word at this distance, unless it is adjacent."""
    if distance == 1:
        return adjacent_weight
    if not 1 <= distance <= window:
        return 0
    return (window + 1 - distance) / window if shrink_windows else 1


def terms_of(tile, *, window, shrink_windows, adjacent_weight, negative, pair_weight):
    """The weighted terms of one tile, given its draws."""
    terms, band, noise = [], tile["band"], tile["noise"]
    for lane, centre in enumerate(tile["centres"]):
        held = [
            window_weight(abs(position - lane), window, shrink_windows, adjacent_weight)
            * (sentence == tile["centre_sentences"][lane])
            for position, sentence in zip(tile["positions"], tile["sentences"], strict=True)
        ]
        whole, pairs = tile["window_weights"][lane], 0
        for row, partner in enumerate(tile["partners"]):
            a, b = held[row], held[partner]
            weight = a * b * (1 / (whole - a) + 1 / (whole - b)) * tile["pair_scales"][row] * pair_weight
            pairs += weight
            terms += [
                Term(centre, (band[row],), True, a),
                Term(centre, (band[row], band[partner]), True, weight),
            ]
        for word, following in zip(noise, noise[1:] + noise[:1], strict=True):
            terms.append(Term(centre, (word,), False, sum(held) * negative / len(noise)))
            terms.append(Term(centre, (word, following), False, pairs * NOISE_PAIRS / len(noise)))
    return [term for term in terms if term.weight > 1e-20]

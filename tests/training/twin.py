"""The native routine in plain NumPy, one token and one term at a time. docs/model.md has the formulas."""

from dataclasses import dataclass

import numpy as np

TOKENS, NOISE_PAIRS = 64, 25


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)


def rough_exp(x):
    """A straight line between powers of 2, lowered so that it is right on average."""
    whole, fraction = divmod(np.clip(x / np.log(2) - 0.0573, -58, 58), 1)
    return 2**whole * (1 + fraction)


@dataclass
class Gradient:
    """Of a token's log-likelihood."""

    by_context: np.ndarray  # by O
    by_centre: np.ndarray  # by I
    log_z: float = 0
    pair_log_z: float = 0
    loss: float = 0


class Twin:
    """It takes the kernel's arguments, and trains copies of the arrays."""

    exp = staticmethod(rough_exp)

    def __init__(self, **arguments):
        vars(self).update(arguments)
        for name in "context", "word", "scalars", "means":
            if arguments[name] is not None:
                setattr(self, name, np.array(arguments[name], np.float64))
        self.signs = np.where(np.arange(self.context.shape[1]) < self.reflected, -1, 1)
        self.loss = self.contexts = 0

    def train(self, draws, round_tiles=1):
        self.words, self.sentences, self.strides, tiles = draws
        for first in range(0, len(tiles), round_tiles):
            self._read_weights()
            numbers = range(first, min(first + round_tiles, len(tiles)))
            for deviations, steps in [self._find_steps(number, tiles[number]) for number in numbers]:
                self.means += deviations * self.mean_rate
                for step in steps:
                    self._take_step(*step)

    def _read_weights(self):
        norms = np.linalg.norm(self.context, axis=1, keepdims=True)
        self.o = unit(self.context) * (np.sqrt(self.scale * norms) if self.scale else norms)
        self.i = self.signs * unit(self.context) if self.word is None else unit(self.word)

    def _find_steps(self, number, tile):
        noise = np.array(tile["noise"])
        rows = [self.context] if self.word is None else [self.context, self.word]
        deviations = np.array([unit(each[noise]).mean(axis=0) for each in rows]) - self.means
        tokens = range(number * TOKENS, min((number + 1) * TOKENS, len(self.words)))
        return deviations, [self._step(t, tile, noise, deviations) for t in tokens]

    def _weight(self, t, offset):
        room = self.window + 1 - abs(offset) * self.strides[t]
        weight = np.clip(room / self.window if self.shrink_windows else room, 0, 1)
        return weight * (self.adjacent_weight if abs(offset) == 1 else 1)

    def _neighbour(self, t, offset):
        """The word at this offset, or None if that is not in the token's sentence."""
        inside = 0 <= t + offset < len(self.words) and self.sentences[t + offset] == self.sentences[t]
        return self.words[t + offset] if inside and offset else None

    def _term(self, centre, members, weight, is_true):
        """The derivative of one term by its energy, its loss, and the energy's gradients by O and by I."""
        is_pair = len(members) == 2
        factor, total = self.pair_energy if is_pair else 1, self.o[members].sum(axis=0)
        length, dot = max(np.linalg.norm(total), 1e-6), total @ self.i[centre]
        text_odds, bias = self.constants[members, 0].prod(), self.constants[members, 1].sum()
        text_odds *= self.negative**2 / NOISE_PAIRS if is_pair else 1
        logit = factor * length * dot - self.scalars[centre, 2 + is_pair] - bias + np.log(text_odds)
        weight = weight if is_true else weight / text_odds  # noise that is drawn from the text stands for q
        odds = self.exp(np.log(text_odds) - logit) / text_odds
        error = weight * (is_true - 1 / (1 + odds))
        loss = weight * np.logaddexp(0, -logit if is_true else logit)
        return error, loss, factor * length, factor * dot / length * total, total

    def _gradient(self, t, tile, noise):
        """Also returns the sum of the window's weights, and the control variate's coefficients."""
        me, reach, gap, size = self.words[t], tile["reach"], tile["gap"], self.context.shape[1]
        result, control = Gradient(np.zeros(size), np.zeros(size)), np.zeros(2)

        def as_context(centre, partners, weight, is_true):
            error, _, factor, by_length, _ = self._term(centre, [me, *partners], weight, is_true)
            result.by_context += error * (factor * self.i[centre] + by_length)
            control[0] += is_true * error * factor

        def as_centre(members, weight, is_true):
            error, loss, factor, _, total = self._term(me, members, weight, is_true)
            result.by_centre += error * factor * total
            result.loss += loss
            result.log_z -= error * (len(members) == 1)
            result.pair_log_z -= error * (len(members) == 2)
            control[1] += is_true * error * factor * np.linalg.norm(self.o[members], axis=1).sum()

        contexts = as_member = as_pair_centre = 0
        for offset in range(-reach, reach + 1):
            if (other := self._neighbour(t, offset)) is None:
                continue
            weight = self._weight(t, offset)
            contexts += weight
            as_context(other, [], weight, True)
            as_centre([other], weight, True)
            if gap and 0 < abs(offset - gap) <= reach:
                weight *= tile["pair_weight"] * self._weight(t, offset - gap)
                if (partner := self._neighbour(t, gap)) is not None:
                    as_context(other, [partner], 2 * weight, True)
                    as_member += 2 * weight
                if (second := self._neighbour(t, offset - gap)) is not None:
                    as_centre([other, second], weight, True)
                    as_pair_centre += weight
        for other in noise:
            as_context(other, [], contexts / len(noise), False)
            as_centre([other], contexts / len(noise), False)
        for even, odd in noise.reshape(-1, 2) if gap else ():
            as_context(odd, [noise[0]], 2 * as_member / len(noise), False)
            as_centre([even, odd], 2 * as_pair_centre / len(noise), False)
        return result, contexts, control

    def _step(self, t, tile, noise, deviations):
        me, rule = self.words[t], self.rule
        gradient, contexts, control = self._gradient(t, tile, noise)
        self.loss += gradient.loss
        self.contexts += contexts
        root, u, i = max(np.linalg.norm(self.o[me]), 1e-6), unit(self.o[me]), self.i[me]

        by_context = gradient.by_context
        if self.scale:
            by_context = (by_context - 0.5 * (by_context @ u) * u) / root  # by |O| O
            by_context -= rule["decay"] * contexts * root**2 * u
        by_context = by_context + control[0] / (root if self.scale else 1) * self.signs * deviations[-1]
        by_centre = gradient.by_centre - (gradient.by_centre @ i) * i + control[1] * deviations[0]
        if self.word is None:
            gradients = [by_context + self.signs * by_centre / max(root**2, 0.25)]
        else:
            gradients = [by_context, by_centre]

        lock, initial = self.constants[me, 2:]
        moves = []
        for role, each in enumerate(gradients):
            adaptive = tile["alpha"] / np.sqrt(initial + self.scalars[me, role] + each @ each)
            wanted = adaptive * (rule["word_rate"] if role else lock * rule["context_rate"])
            moves.append(each * min(wanted, rule["longest_step"] / max(np.linalg.norm(each), 1e-15)))
        normalisers = adaptive * rule["normaliser_rate"] * np.array([gradient.log_z, gradient.pair_log_z])
        second_sum = contexts if self.word is None else by_centre @ by_centre
        scalars = [(lock > 0) * gradients[0] @ gradients[0], second_sum, *normalisers.clip(-0.25, 0.25)]
        return me, moves, scalars

    def _take_step(self, word, moves, scalars):
        self.context[word] += moves[0] / (self.scale or 1)
        self.scalars[word] += scalars
        if self.word is not None:
            self.word[word] = unit(self.word[word] + moves[1])

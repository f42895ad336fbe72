"""The one door into the native training routine. Everything that passes it is checked here."""

from libc.math cimport log
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

import numpy as np


cdef extern from "tile/run.h" nogil:
    enum:
        MAX_NOISE, NOISE_PAIRS, PORTABLE, AVX2, AVX512
    ctypedef struct WordTerms:
        pass
    ctypedef struct NoiseColumn:
        pass
    ctypedef struct Model:
        float *context
        float *word
        float *normalisers
        const WordTerms *terms
        const NoiseColumn *noise
        const uint32_t *keep
        uint32_t words
        int dims, window, shrink_windows, negative, noise_rows
        float pair_weight, pair_energy, pair_shift
    ctypedef struct Tile:
        int lanes, rows
        float alpha
        int32_t *centre
        int32_t *word
        int16_t *next
        float *lane_sentence
        float *lane_context
        float *position
        float *sentence
        float *pair_scale
    ctypedef struct Planner:
        const Model *model
        int32_t *words
        int32_t *ends
        int32_t *shuffled
        float start_alpha, end_alpha
    ctypedef struct Loss:
        double loss, contexts
    ctypedef void StepTile()
    StepTile *tile_build(int)
    size_t scratch_bytes(const Model *)
    void seed_planner(Planner *, uint64_t)
    int32_t plan_batch(Planner *, const int32_t *, const int32_t *, int32_t)
    int plan_tile(Planner *, Tile *)
    void run_batch(StepTile *, Planner *, void *, int, int, const uint8_t *, Loss *)


MAX_VECTOR_SIZE = 16_384
MAX_WINDOW = 100_000_000
MAX_NEGATIVE = 10_000
MAX_SHARED_NEGATIVES = MAX_NOISE
MAX_BATCH_WORDS = 1_000_000_000
PAIR_NEGATIVE = NOISE_PAIRS

cdef dict BUILDS = {"avx512": AVX512, "avx2": AVX2, "portable": PORTABLE}


def runnable_builds():
    """The builds of the tile that this processor can run, fastest first."""
    return tuple([name for name, number in BUILDS.items() if tile_build(number) != NULL])


cdef require(bint condition, str complaint):
    if not condition:
        raise ValueError(complaint)


def alias_table(const double[::1] probabilities not None):
    """Walker's alias table: for each word, a threshold out of 2**32 and another word."""
    cdef Py_ssize_t words = probabilities.shape[0], small, large, shorts, talls
    cdef double[::1] height = np.multiply(probabilities, words)
    cdef Py_ssize_t[::1] short = np.flatnonzero(np.less(height, 1))
    cdef Py_ssize_t[::1] tall = np.flatnonzero(np.greater_equal(height, 1))
    result = np.zeros((words, 2), dtype=np.uint32)
    result[:, 1] = np.arange(words)
    cdef uint32_t[:, ::1] table = result
    shorts, talls = short.shape[0], tall.shape[0]
    while shorts and talls:
        small, large = short[shorts - 1], tall[talls - 1]
        table[small, 0] = <uint32_t>(max(height[small], 0) * 4294967295.0)
        table[small, 1] = <uint32_t>large
        height[large] -= 1 - height[small]
        if height[large] < 1:
            short[shorts - 1] = large
            talls -= 1
        else:
            shorts -= 1
    return result


cdef class Kernel:
    """A model's arrays and settings, shared by the threads that train it."""

    cdef Model model
    cdef StepTile *step
    cdef bint learn
    cdef uint8_t stopped
    cdef list borrowed

    def __cinit__(
        self,
        *,
        const float[:, ::1] context not None,
        const float[:, ::1] word not None,
        const float[:, ::1] normalisers not None,
        const float[:, ::1] terms not None,
        const uint32_t[:, ::1] noise not None,
        const uint32_t[::1] keep not None,
        int window,
        bint shrink_windows,
        int negative,
        int shared_negatives,
        float pair_weight,
        float pair_energy,
        str build,
        bint learn,
    ):
        cdef Py_ssize_t words = context.shape[0], dims = context.shape[1]
        require(0 < words < 2147483648 and 2 <= dims <= MAX_VECTOR_SIZE, "the vectors' shape is out of range")
        self.borrowed = [context, word, normalisers, terms, noise, keep]
        shapes = [np.shape(array) for array in self.borrowed[1:]]
        require(
            shapes == [(words, dims), (words, 2), (words, 4), (words, 2), (words,)],
            "the arrays' shapes do not agree",
        )
        require(np.asarray(noise)[:, 1].max() < words, "the noise table names a word that is not there")
        require(
            1 <= window <= MAX_WINDOW and 1 <= negative <= MAX_NEGATIVE and 2 <= shared_negatives <= MAX_NOISE,
            "window, negative or shared_negatives is out of range",
        )
        require(build in runnable_builds(), "this processor cannot run that build")
        writable = [array.base.flags.writeable for array in self.borrowed[:3]]
        require(all(writable) or not learn, "the weights are read-only")

        self.step = tile_build(BUILDS[build])
        self.learn = learn
        self.model = Model(
            context=<float *>&context[0, 0],
            word=<float *>&word[0, 0],
            normalisers=<float *>&normalisers[0, 0],
            terms=<const WordTerms *>&terms[0, 0],
            noise=<const NoiseColumn *>&noise[0, 0],
            keep=&keep[0],
            words=words,
            dims=dims,
            window=window,
            shrink_windows=shrink_windows,
            negative=negative,
            noise_rows=shared_negatives,
            pair_weight=pair_weight,
            pair_energy=pair_energy,
            pair_shift=log(<double>NOISE_PAIRS / (negative * negative)),
        )

    def stop(self):
        """Make every worker return after the tile that it is on, and do no more."""
        self.stopped = 1


cdef class Worker:
    """One thread's random state and working memory."""

    cdef Kernel kernel
    cdef Planner planner
    cdef uint8_t[::1] scratch
    cdef int32_t[:, ::1] buffers

    def __cinit__(self, Kernel kernel not None, uint64_t seed):
        self.kernel = kernel
        self.scratch = np.zeros(scratch_bytes(&kernel.model), dtype=np.uint8)
        self.buffers = np.empty((3, 0), dtype=np.int32)
        self.planner.model = &kernel.model
        seed_planner(&self.planner, seed)

    cdef prepare(self, const int32_t[::1] ids, const int32_t[::1] ends, float start_alpha, float end_alpha):
        require(max(ids.shape[0], ends.shape[0]) <= MAX_BATCH_WORDS, "the batch is too long")
        if self.buffers.shape[1] <= ids.shape[0]:
            self.buffers = np.empty((3, ids.shape[0] + 1), dtype=np.int32)
        self.planner.words = &self.buffers[0, 0]
        self.planner.ends = &self.buffers[1, 0]
        self.planner.shuffled = &self.buffers[2, 0]
        self.planner.start_alpha, self.planner.end_alpha = start_alpha, end_alpha

    cdef int32_t subsample(self, const int32_t[::1] ids, const int32_t[::1] ends) except -1 nogil:
        cdef Py_ssize_t i
        cdef uint32_t words = self.planner.model.words
        cdef int32_t end = 0
        cdef int bad = 0
        for i in range(ids.shape[0]):
            bad |= <uint32_t>(<uint32_t>ids[i] + 1) > words
        for i in range(ends.shape[0]):
            bad |= ends[i] < end
            end = ends[i]
        if bad or end != ids.shape[0]:
            raise ValueError("a word id or a sentence's end is out of range")
        if end == 0:
            return plan_batch(&self.planner, NULL, NULL, 0)
        return plan_batch(&self.planner, &ids[0], &ends[0], <int32_t>ends.shape[0])

    def train(
        self,
        const int32_t[::1] ids not None,
        const int32_t[::1] ends not None,
        float start_alpha,
        float end_alpha,
        int measure_every,
    ):
        """Train on sentences of word ids (-1 for an unknown word) that stop at `ends`.

        Returns the number of words that subsampling kept, then the loss and the number of
        context words, both summed over one tile in `measure_every`.
        """
        cdef Loss loss = Loss(0, 0)
        cdef Kernel kernel = self.kernel
        cdef int32_t kept
        require(measure_every >= 1, "measure_every must be at least 1")
        self.prepare(ids, ends, start_alpha, end_alpha)
        with nogil:
            kept = self.subsample(ids, ends)
            run_batch(
                kernel.step, &self.planner, &self.scratch[0], kernel.learn, measure_every, &kernel.stopped, &loss
            )
        return kept, loss.loss, loss.contexts

    def draws(
        self, const int32_t[::1] ids not None, const int32_t[::1] ends not None, float start_alpha, float end_alpha
    ):
        """The tiles that `train` would step through from this state, for the NumPy twin."""
        cdef Tile tile
        cdef int noise = self.planner.model.noise_rows, i
        self.prepare(ids, ends, start_alpha, end_alpha)
        self.subsample(ids, ends)
        tiles = []
        while plan_tile(&self.planner, &tile):
            tiles.append({
                "alpha": tile.alpha,
                "centres": [tile.centre[i] for i in range(tile.lanes)],
                "centre_sentences": [tile.lane_sentence[i] for i in range(tile.lanes)],
                "noise": [tile.word[i] for i in range(noise)],
                "band": [tile.word[i] for i in range(noise, tile.rows)],
                "positions": [tile.position[i] for i in range(tile.rows - noise)],
                "sentences": [tile.sentence[i] for i in range(tile.rows - noise)],
                "partners": [tile.next[i] - noise for i in range(noise, tile.rows)],
                "pair_scales": [tile.pair_scale[i] for i in range(tile.rows - noise)],
                "window_weights": [tile.lane_context[i] for i in range(tile.lanes)],
            })
        return tiles

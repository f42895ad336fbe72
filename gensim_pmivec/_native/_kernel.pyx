"""The interface to the native training routine. Everything that passes it is checked here."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

import numpy as np


cdef extern from "kernel/train.h" nogil:
    enum:
        TOKENS, MAX_HALO, MAX_NOISE, MAX_REACH, MAX_ROUND, NOISE_PAIRS, PORTABLE, AVX2, AVX512
    ctypedef struct StepRule:
        float context_rate, word_rate, normaliser_rate, longest_step, decay
    ctypedef struct Scalars:
        pass
    ctypedef struct Constants:
        pass
    ctypedef struct NoiseColumn:
        pass
    ctypedef struct Model:
        float *rows[2]
        Scalars *scalars
        const Constants *constants
        const NoiseColumn *noise
        const uint32_t *keep
        uint32_t words, last_distinct
        int dims, reflected, window, shrink_windows, noise_rows
        float scale, adjacent_weight, pair_weight, pair_energy, pair_share, pair_odds, mean_rate
        StepRule rule
    ctypedef struct Tile:
        int count, reach, gap
        float pair_weight, alpha
        int32_t *noise
    ctypedef struct Plan:
        const Model *model
        uint64_t seed, checksum
        float start_alpha, end_alpha
        int32_t *words
        int32_t *spare
        float *sentences
        float *strides
        int32_t kept, count, known
    ctypedef struct Outcome:
        double loss, contexts, late_steps, cut_steps
    ctypedef struct Build:
        size_t (*scratch_bytes)(const Model *)
    ctypedef struct CJob "Job":
        Plan plan
        int round_tiles, parts, learn, measure_every
        Outcome outcomes[MAX_ROUND]
    const Build *kernel_build(int)
    size_t steps_bytes(const Model *)
    size_t stride_of(const Model *)
    int plan_batch(Plan *, const int32_t *, int32_t, const int32_t *, int32_t)
    int32_t tiles_in(const Plan *)
    void plan_tile(const Plan *, int32_t, Tile *)
    void train_job(CJob *, const Build *, void *, float *, void *, const uint8_t *)


MAX_VECTOR_SIZE = 16_384
MAX_WINDOW = 100_000_000
MAX_BATCH_WORDS = 1_000_000_000
MAX_SHARED_NEGATIVES = MAX_NOISE
MAX_ROUND_TILES = MAX_ROUND
TILE_TOKENS = TOKENS
PAIR_NEGATIVE = NOISE_PAIRS

cdef dict BUILDS = {"avx512": AVX512, "avx2": AVX2, "portable": PORTABLE}


def runnable_builds():
    """The builds of the kernel that this processor can run, fastest first."""
    return tuple([name for name, number in BUILDS.items() if kernel_build(number) != NULL])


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
    """A model's arrays and settings, shared by the threads that train it. `word` is None if it is tied."""

    cdef Model model
    cdef const Build *build
    cdef bint learn
    cdef uint8_t stopped
    cdef list borrowed
    cdef object means

    def __cinit__(
        self,
        *,
        const float[:, ::1] context not None,
        const float[:, ::1] word,
        const float[:, ::1] scalars not None,
        const float[:, ::1] constants not None,
        const uint32_t[:, ::1] noise not None,
        const uint32_t[::1] keep not None,
        const float[:, ::1] means not None,
        int reflected,
        float scale,
        int window,
        bint shrink_windows,
        int shared_negatives,
        float adjacent_weight,
        float pair_weight,
        float pair_energy,
        float pair_share,
        float negative,
        float mean_rate,
        StepRule rule,
        str build,
        bint learn,
    ):
        cdef Py_ssize_t words = context.shape[0], dims = context.shape[1]
        cdef bint tied = word is None
        require(0 < words < 2147483648 and 2 <= dims <= MAX_VECTOR_SIZE, "the vectors' shape is out of range")
        self.borrowed = [context, context if tied else word, scalars, constants, noise, keep, means]
        require(
            [np.shape(array) for array in self.borrowed[1:]]
            == [(words, dims), (words, 4), (words, 4), (words, 2), (words,), (1 if tied else 2, dims)],
            "the arrays' shapes do not agree",
        )
        require(np.asarray(noise)[:, 1].max() < words, "the noise table names a word that is not there")
        require(
            1 <= window <= MAX_WINDOW and 2 <= shared_negatives <= MAX_NOISE and 1 <= adjacent_weight <= 100,
            "window, shared_negatives or adjacent_weight is out of range",
        )
        require(0 <= reflected <= (dims if tied else 0) and reflected % 2 == 0, "reflected is out of range")
        require(scale > 0 or (scale == 0 and not tied), "a tied model needs a positive scale")
        require(build in runnable_builds(), "this processor cannot run that build")
        writable = [array.base.flags.writeable for array in self.borrowed[:3]]
        require(all(writable) or not learn, "the weights are read-only")

        self.build = kernel_build(BUILDS[build])
        self.learn = learn
        self.model.rows[0] = <float *>&context[0, 0]
        self.model.rows[1] = NULL if tied else <float *>&word[0, 0]
        self.model.scalars = <Scalars *>&scalars[0, 0]
        self.model.constants = <const Constants *>&constants[0, 0]
        self.model.noise = <const NoiseColumn *>&noise[0, 0]
        self.model.keep = &keep[0]
        self.model.words = words
        self.model.last_distinct = np.flatnonzero(np.not_equal(keep, keep[words - 1])).max(initial=-1) + 1
        self.model.dims = dims
        self.model.reflected = reflected
        self.model.scale = scale
        self.model.window = window
        self.model.shrink_windows = shrink_windows
        self.model.noise_rows = (shared_negatives + 3) // 4 * 4
        self.model.adjacent_weight = adjacent_weight
        self.model.pair_weight = pair_weight
        self.model.pair_energy = pair_energy
        self.model.pair_share = pair_share
        self.model.pair_odds = negative * negative / NOISE_PAIRS
        self.model.mean_rate = mean_rate
        self.model.rule = rule
        self.means = np.pad(means, [(0, 0), (0, stride_of(&self.model) - dims)])

    def stop(self):
        """Make every worker return after the tile that it is on, and do no more."""
        self.stopped = 1


cdef class Memory:
    """Zeroed bytes that start on a cache line."""

    cdef uint8_t[::1] block
    cdef void *start

    def __cinit__(self, size_t size):
        self.block = np.zeros(size + 64, dtype=np.uint8)
        self.start = <void *>((<size_t>&self.block[0] + 63) // 64 * 64)


cdef class Stream:
    """The memory of jobs that are trained one after another, in rounds of at most so many tiles."""

    cdef Kernel kernel
    cdef int round_tiles
    cdef Memory steps
    cdef float[:, ::1] means

    def __cinit__(self, Kernel kernel not None, int round_tiles=1):
        require(1 <= round_tiles <= MAX_ROUND, "the number of tiles in a round is out of range")
        self.kernel, self.round_tiles = kernel, round_tiles
        self.steps = Memory(round_tiles * steps_bytes(&kernel.model))
        self.means = kernel.means.copy()


cdef class Job:
    """Sentences of word ids (-1 for an unknown word) that stop at `ends`, subsampled and ready to train on.

    The loss is measured on one tile in `measure_every`. The result does not depend on `parts`.
    """

    cdef Kernel kernel
    cdef CJob job
    cdef int32_t[::1] words, spare
    cdef float[:, ::1] places

    def __cinit__(
        self,
        Kernel kernel not None,
        const int32_t[::1] ids not None,
        const int32_t[::1] ends not None,
        uint64_t seed,
        float start_alpha,
        float end_alpha,
        int measure_every=1,
        int round_tiles=1,
        int parts=1,
    ):
        cdef Py_ssize_t size = ids.shape[0], room = size + 2 * MAX_HALO + TOKENS
        cdef Plan *plan = &self.job.plan
        cdef bint is_sound
        require(max(size, ends.shape[0]) <= MAX_BATCH_WORDS, "the batch is too long")
        require(measure_every >= 1, "measure_every must be at least 1")
        require(1 <= parts <= round_tiles <= MAX_ROUND, "the number of tiles in a round, or of parts, is out of range")
        self.kernel = kernel
        self.words, self.places = np.empty(room, np.int32), np.empty((2, room), np.float32)
        self.spare = np.empty(2 * size + 2 if kernel.model.window > MAX_REACH else 1, np.int32)
        self.job.round_tiles, self.job.parts = round_tiles, parts
        self.job.learn, self.job.measure_every = kernel.learn, measure_every
        plan.model, plan.seed, plan.start_alpha, plan.end_alpha = &kernel.model, seed, start_alpha, end_alpha
        plan.words, plan.spare = &self.words[MAX_HALO], &self.spare[0]
        plan.sentences, plan.strides = &self.places[0, MAX_HALO], &self.places[1, MAX_HALO]
        with nogil:
            is_sound = plan_batch(plan, &ids[0] if size else NULL, size, &ends[0] if ends.shape[0] else NULL, ends.shape[0])
        require(is_sound, "a word id or a sentence's end is out of range")

    def outcome(self):
        """Fields of a `Tally`, once the job is finished."""
        cdef Plan *plan = &self.job.plan
        cdef Outcome total = Outcome(0, 0, 0, 0)
        for each in self.job.outcomes[: self.job.round_tiles]:
            total.loss += each.loss
            total.contexts += each.contexts
            total.late_steps += each.late_steps
            total.cut_steps += each.cut_steps
        return dict(
            total, known_words=plan.known, kept_words=plan.kept, paired_words=plan.count, words_checksum=plan.checksum
        )

    def draws(self):
        """The tokens' words, sentences and strides, and each tile's draws, for the NumPy twin."""
        cdef Tile tile
        tokens, tiles = slice(MAX_HALO, MAX_HALO + self.job.plan.count), []
        for number in range(tiles_in(&self.job.plan)):
            plan_tile(&self.job.plan, number, &tile)
            noise = [tile.noise[i] for i in range(self.kernel.model.noise_rows)]
            tiles.append(dict(alpha=tile.alpha, reach=tile.reach, gap=tile.gap, pair_weight=tile.pair_weight, noise=noise))
        return np.array(self.words)[tokens], *np.array(self.places)[:, tokens], tiles


cdef class Worker:
    """One thread's working memory."""

    cdef Kernel kernel
    cdef Memory scratch

    def __cinit__(self, Kernel kernel not None):
        self.kernel = kernel
        self.scratch = Memory(kernel.build.scratch_bytes(&kernel.model))

    def train(self, Job job not None, Stream stream not None):
        """Train until the job is finished. Other workers may join in, with the same stream."""
        require(job.kernel is self.kernel and stream.kernel is self.kernel, "the job or stream is for another kernel")
        require(job.job.round_tiles <= stream.round_tiles, "the stream has no room for the job's rounds")
        with nogil:
            train_job(
                &job.job, self.kernel.build, stream.steps.start, &stream.means[0, 0], self.scratch.start, &self.kernel.stopped
            )

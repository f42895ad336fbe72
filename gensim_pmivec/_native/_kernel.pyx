"""The one door into the native training routine. Everything that passes it is checked here."""

from libc.math cimport log
from libc.stdint cimport UINT64_MAX, int16_t, int32_t, uint8_t, uint32_t, uint64_t

import numpy as np


cdef extern from "tile/synchronous.h" nogil:
    enum:
        LANES, MAX_HOT, MAX_NOISE, MAX_STREAMS, NOISE_PAIRS, PORTABLE, AVX2, AVX512
    ctypedef struct StepRule:
        float context_rate, word_rate, normaliser_rate, start, longest_step, decay
    ctypedef struct Accumulators:
        pass
    ctypedef struct WordTerms:
        pass
    ctypedef struct NoiseColumn:
        pass
    ctypedef struct Model:
        float *context
        float *word
        float *normalisers
        Accumulators *accumulators
        const WordTerms *terms
        const NoiseColumn *noise
        const uint32_t *keep
        uint32_t words
        int dims, window, shrink_windows, negative, noise_rows, scaled, hot_words
        float pair_weight, pair_energy, adjacent_weight, pair_shift
        StepRule rule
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
        int32_t stop
        float start_alpha, end_alpha
    ctypedef struct Outcome:
        double loss, contexts, late_steps, cut_steps
    ctypedef struct Progress:
        pass
    ctypedef struct Build:
        pass
    ctypedef struct Trainer:
        const Build *build
        void *tile_scratch
        void *step_scratch
        const uint8_t *stop
        int measure_every
    ctypedef struct SyncBatch:
        Planner streams[MAX_STREAMS]
        Outcome outcomes[MAX_STREAMS]
        int stream_count, parts
        Tile *tiles
        float *gradients
    const Build *tile_build(int)
    size_t tile_scratch_bytes(const Model *)
    size_t step_scratch_bytes(const Model *, int)
    size_t gradient_bytes(const Model *)
    size_t held_bytes(const Model *)
    void seed_planner(Planner *, uint64_t)
    int32_t plan_batch(Planner *, const int32_t *, const int32_t *, int32_t)
    int plan_tile(Planner *, Tile *)
    void deal_batch(Planner *, Planner *, int)
    void begin_batch(Planner *, float *, Progress *)
    int take_turns(const Trainer *, Planner *, float *, Progress *, Outcome *, uint64_t)
    void join_synchronous(SyncBatch *, const Trainer *)


MAX_VECTOR_SIZE = 16_384
MAX_WINDOW = 100_000_000
MAX_NEGATIVE = 10_000
MAX_SHARED_NEGATIVES = MAX_NOISE
MAX_BATCH_WORDS = 1_000_000_000
MOST_STREAMS = MAX_STREAMS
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
    cdef const Build *build
    cdef bint learn
    cdef uint8_t stopped
    cdef list borrowed

    def __cinit__(
        self,
        *,
        const float[:, ::1] context not None,
        const float[:, ::1] word not None,
        const float[:, ::1] normalisers not None,
        const float[:, ::1] accumulators not None,
        const float[:, ::1] terms not None,
        const uint32_t[:, ::1] noise not None,
        const uint32_t[::1] keep not None,
        int window,
        bint shrink_windows,
        int negative,
        int shared_negatives,
        float pair_weight,
        float pair_energy,
        float adjacent_weight,
        bint scaled,
        StepRule rule,
        str build,
        bint learn,
        int hot_words=0,
    ):
        cdef Py_ssize_t words = context.shape[0], dims = context.shape[1]
        require(0 < words < 2147483648 and 2 <= dims <= MAX_VECTOR_SIZE, "the vectors' shape is out of range")
        self.borrowed = [context, word, normalisers, accumulators, terms, noise, keep]
        shapes = [np.shape(array) for array in self.borrowed[1:]]
        require(
            shapes == [(words, dims), (words, 2), (words, 3), (words, 2), (words, 2), (words,)],
            "the arrays' shapes do not agree",
        )
        require(np.asarray(noise)[:, 1].max() < words, "the noise table names a word that is not there")
        require(
            1 <= window <= MAX_WINDOW and 1 <= negative <= MAX_NEGATIVE and 2 <= shared_negatives <= MAX_NOISE,
            "window, negative or shared_negatives is out of range",
        )
        require(build in runnable_builds(), "this processor cannot run that build")
        writable = [array.base.flags.writeable for array in self.borrowed[:4]]
        require(all(writable) or not learn, "the weights are read-only")

        self.build = tile_build(BUILDS[build])
        self.learn = learn
        self.model = Model(
            context=<float *>&context[0, 0],
            word=<float *>&word[0, 0],
            normalisers=<float *>&normalisers[0, 0],
            accumulators=<Accumulators *>&accumulators[0, 0],
            terms=<const WordTerms *>&terms[0, 0],
            noise=<const NoiseColumn *>&noise[0, 0],
            keep=&keep[0],
            words=words,
            dims=dims,
            window=window,
            shrink_windows=shrink_windows,
            negative=negative,
            noise_rows=shared_negatives,
            scaled=scaled,
            rule=rule,
            hot_words=max(min(hot_words, MAX_HOT), 0),
            pair_weight=pair_weight,
            pair_energy=pair_energy,
            adjacent_weight=adjacent_weight,
            pair_shift=log(<double>NOISE_PAIRS / (negative * negative)),
        )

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


cdef int32_t[:, ::1] planning_buffers(Planner *planner, const int32_t[::1] ids, const int32_t[::1] ends):
    require(max(ids.shape[0], ends.shape[0]) <= MAX_BATCH_WORDS, "the batch is too long")
    cdef int32_t[:, ::1] buffers = np.empty((3, ids.shape[0] + 1), dtype=np.int32)
    planner.words, planner.ends, planner.shuffled = &buffers[0, 0], &buffers[1, 0], &buffers[2, 0]
    return buffers


cdef int32_t subsample(Planner *planner, const int32_t[::1] ids, const int32_t[::1] ends) except -1 nogil:
    cdef Py_ssize_t i
    cdef uint32_t words = planner.model.words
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
        return plan_batch(planner, NULL, NULL, 0)
    return plan_batch(planner, &ids[0], &ends[0], <int32_t>ends.shape[0])


cdef list drawn_tiles(Planner *planner):
    cdef Tile tile
    cdef int noise = planner.model.noise_rows, i
    tiles = []
    while plan_tile(planner, &tile):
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


cdef class Worker:
    """One thread's random state and working memory. The loss is measured on one tile in `measure_every`."""

    cdef Kernel kernel
    cdef Planner planner
    cdef Trainer trainer
    cdef Memory tile_scratch, step_scratch, gradients
    cdef Progress progress
    cdef Outcome outcome
    cdef int32_t[:, ::1] buffers
    cdef int32_t kept
    cdef bint is_busy

    def __cinit__(self, Kernel kernel not None, uint64_t seed, int measure_every=1):
        require(measure_every >= 1, "measure_every must be at least 1")
        self.kernel = kernel
        self.tile_scratch = Memory(tile_scratch_bytes(&kernel.model))
        self.step_scratch = Memory(step_scratch_bytes(&kernel.model, 1))
        self.gradients = Memory(gradient_bytes(&kernel.model) + held_bytes(&kernel.model))
        self.trainer = Trainer(
            kernel.build, self.tile_scratch.start, self.step_scratch.start, &kernel.stopped, measure_every
        )
        self.planner.model = &kernel.model
        seed_planner(&self.planner, seed)

    def train(
        self, const int32_t[::1] ids not None, const int32_t[::1] ends not None, float start_alpha, float end_alpha
    ):
        """Train on sentences of word ids (-1 for an unknown word) that stop at `ends`.

        Returns fields of a `Tally`.
        """
        self.begin(ids, ends, start_alpha, end_alpha)
        return self.take_turn(UINT64_MAX)

    def begin(
        self, const int32_t[::1] ids not None, const int32_t[::1] ends not None, float start_alpha, float end_alpha
    ):
        """The first half of `train`. With `take_turn`, it lets one thread play many that race."""
        self.is_busy, self.outcome = False, Outcome(0, 0, 0, 0)
        self.buffers = planning_buffers(&self.planner, ids, ends)
        self.planner.start_alpha, self.planner.end_alpha = start_alpha, end_alpha
        with nogil:
            self.kept = subsample(&self.planner, ids, ends)
            begin_batch(&self.planner, <float *>self.gradients.start if self.kernel.learn else NULL, &self.progress)
        self.is_busy = True

    def take_turn(self, uint64_t turns=1):
        """Returns what `train` does once the batch is over, and None until then."""
        require(self.is_busy, "no batch has begun")
        cdef float *gradients = <float *>self.gradients.start if self.kernel.learn else NULL
        with nogil:
            self.is_busy = take_turns(&self.trainer, &self.planner, gradients, &self.progress, &self.outcome, turns)
        return None if self.is_busy else dict(self.outcome, kept_words=self.kept, paired_words=self.planner.stop)

    def join(self, SharedBatch batch not None):
        """Train on a batch beside other workers, until it is finished."""
        require(batch.dealer.kernel is self.kernel, "the batch is for another kernel")
        cdef Trainer trainer = self.trainer
        # Its layout follows the number of streams, so a batch cannot use what another has left.
        cdef Memory scratch = Memory(step_scratch_bytes(&self.kernel.model, batch.sync.stream_count))
        trainer.step_scratch = scratch.start
        with nogil:
            join_synchronous(&batch.sync, &trainer)

    def draws(
        self, const int32_t[::1] ids not None, const int32_t[::1] ends not None, float start_alpha, float end_alpha
    ):
        """The tiles that `train` would step through from this state, for the NumPy twin."""
        self.is_busy = False
        buffers = planning_buffers(&self.planner, ids, ends)
        self.planner.start_alpha, self.planner.end_alpha = start_alpha, end_alpha
        subsample(&self.planner, ids, ends)
        return drawn_tiles(&self.planner)


cdef class Dealer:
    """The random state and the memory of batches that workers share. They must be trained in order."""

    cdef Kernel kernel
    cdef Planner planner
    cdef Memory tiles, gradients

    def __cinit__(self, Kernel kernel not None, uint64_t seed):
        require(kernel.learn, "only batches that are learned from are shared")
        self.kernel = kernel
        self.tiles = Memory(MAX_STREAMS * sizeof(Tile))
        self.gradients = Memory(MAX_STREAMS * gradient_bytes(&kernel.model))
        self.planner.model = &kernel.model
        seed_planner(&self.planner, seed)


cdef class SharedBatch:
    """A batch as for `Worker.train`, dealt into streams. Its result does not depend on `parts`."""

    cdef Dealer dealer
    cdef SyncBatch sync
    cdef int32_t[:, ::1] buffers, shuffled
    cdef int32_t kept, centres

    def __cinit__(
        self,
        Dealer dealer not None,
        const int32_t[::1] ids not None,
        const int32_t[::1] ends not None,
        float start_alpha,
        float end_alpha,
        int streams,
        int parts,
    ):
        require(1 <= parts <= streams <= MAX_STREAMS, "the number of streams or of parts is out of range")
        cdef Planner *planner = &dealer.planner
        self.dealer = dealer
        self.buffers = planning_buffers(planner, ids, ends)
        planner.start_alpha, planner.end_alpha = start_alpha, end_alpha
        with nogil:
            self.kept = subsample(planner, ids, ends)
            deal_batch(planner, self.sync.streams, streams)
        self.centres = planner.stop
        self.shuffled = np.empty((streams, min(planner.stop, 2 * planner.model.window) + LANES), dtype=np.int32)
        for stream in range(streams):
            self.sync.streams[stream].shuffled = &self.shuffled[stream, 0]
        self.sync.stream_count, self.sync.parts = streams, parts
        self.sync.tiles, self.sync.gradients = <Tile *>dealer.tiles.start, <float *>dealer.gradients.start

    def outcome(self):
        """What `Worker.train` returns, once the batch is finished."""
        parts = [dict(self.sync.outcomes[stream]) for stream in range(self.sync.stream_count)]
        total = {name: sum([part[name] for part in parts]) for name in parts[0]}
        return dict(total, kept_words=self.kept, paired_words=self.centres)

    def draws(self):
        """Each stream's tiles, for the NumPy twin. This uses the batch up."""
        return [drawn_tiles(&self.sync.streams[stream]) for stream in range(self.sync.stream_count)]

/* The kernel, written once. A file that defines BUILD includes this for one instruction set.
 * tests/training/twin.py says the same in NumPy. */
#include "simd.h"

#include "scratch.h"

#include "gather.h"

#include "products.h"

#include "loss.h"
#include "step.h"

/* The commonest sizes get code of their own, with its loops unrolled. */
#define BY_SIZE(call)                                               \
    if (model.dims == 100) { const int dims = 100; call; }          \
    else if (model.dims == 300) { const int dims = 300; call; }     \
    else { const int dims = model.dims; call; }

/* These copy what they are given, so that the compiler knows that no store can change it. */
#define LOCAL_COPIES                     \
    const Model model = *shared->model;  \
    Scratch s = *shared;                 \
    s.model = &model;

static void gather_tile(const Scratch *shared, const float *means, Steps *steps) {
    LOCAL_COPIES
    BY_SIZE(gather_words(&s, &s.band, 1, dims); gather_words(&s, &s.noise, 0, dims))
    for (int role = 0; role < roles_of(&model); role++)
        gather_deviation(&s, role, means + role * stride_of(&model),
                         vectors_of(&model, steps, role) + TOKENS * stride_of(&model), model.dims);
}

static void finish_tile(const Scratch *shared, int role, Steps *steps, Outcome *outcome) {
    LOCAL_COPIES
    BY_SIZE(finish_gradients(&s, role, steps, outcome, dims))
}

static size_t scratch_bytes(const Model *model) {
    Scratch s;
    lay_out(&s, model, NULL);
    return s.bytes;
}

static void find_steps(const Model *model, const Tile *tile, const Tile *next, const float *means, void *memory,
                       int measure_loss, Steps *steps, Outcome *outcome) {
    Prefetcher queue;
    Scratch s;
    queue.model = model;
    queue.count = queue.done = 0;
    queue_words(&queue, next->words, TOKENS + next->reach);
    queue_words(&queue, next->noise, model->noise_rows);
    lay_out(&s, model, memory);
    s.tile = tile;
    /* The window's first row must be at an even place of the band, as `by_twos` pairs them. */
    s.halo = tile->reach + padded(MAX(ABS(tile->gap) - tile->reach, 0), 2);
    s.band.words = tile->words - s.halo;
    s.band.count = TOKENS + 2 * s.halo;
    s.band_stride = padded(s.band.count, WIDTH);
    s.noise.words = tile->noise;
    s.noise.count = model->noise_rows;

    gather_tile(&s, means, steps);
    score_tile(&s, &queue);
    weigh_tile(&s, measure_loss, steps, outcome, &queue);
    for (int role = 0; role < roles_of(model); role++) {
        sum_rows(&s, role, vectors_of(model, steps, role), &queue);
        finish_tile(&s, role, steps, outcome);
    }
    while (prefetch_word(&queue)) {}
}

static void take_steps(const Model *shared, const int32_t *words, const uint8_t *tokens, int count, const Steps *steps) {
    const Model model = *shared;
    BY_SIZE(for (int i = 0; i < count; i++) move_token(&model, words[tokens[i]], tokens[i], steps, dims))
}

const Build BUILD = {scratch_bytes, find_steps, take_steps};

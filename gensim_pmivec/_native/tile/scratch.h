/* A thread's working memory, and how a tile's gradients are laid out. */
#ifndef PMIVEC_SCRATCH_H
#define PMIVEC_SCRATCH_H

#include "tile.h"

enum { BLOCK_ROWS = 4, WIDEST = 16 };

/* The floats from one vector to the next: `dims`, padded with zeros. */
INLINE int padded(int dims, int width) { return (dims + width - 1) / width * width; }

/* A tile's gradients are those of its lanes, each followed by its two normalisers', then those of its rows. */
INLINE int lane_floats(int dims, int width) { return padded(dims, width) + width; }
INLINE size_t gradient_floats(int noise_rows, int dims) {
    return (size_t)(LANES + noise_rows + MAX_BAND + BLOCK_ROWS) * lane_floats(dims, WIDEST);
}

#define TAKE(field, count) (s.field = (void *)at, at += ((count) * sizeof *s.field + 63) / 64 * 64)

/* A row's energy is `factor` times its score. Its pair's is the sum of the like for it and its next. */
typedef struct {
    float factor, offset, pair_factor, next_pair_factor, pair_offset;
} RowTerms;

/* For finding gradients. tile_loss.h has the symbols. */
typedef struct {
    int stride;
    float *rows;       /* X: the tile's context vectors */
    float *lanes;      /* I: its word vectors */
    float *by_dim;     /* the transpose of I */
    float *scores;     /* D = X I^T: rows x LANES */
    float *pulls;      /* G: rows x LANES */
    float *pair_errors; /* g of the pairs: rows x LANES */
    float *weights;    /* of the band's rows: MAX_BAND x LANES */
    float *sums[2];    /* a vector a row, whose elements are yet to be added up */
    /* By row. A pair's number belongs to its first row. */
    float *squared, *scale, *length, *pair_dot, *pair_length, *radial, *pair_radial;
    RowTerms *terms;
    size_t bytes;
} Scratch;

INLINE Scratch lay_out(int noise_rows, int dims, int width, void *memory) {
    const size_t rows = (size_t)(noise_rows + MAX_BAND + 31) / 16 * 16, stride = (size_t)padded(dims, width);
    uintptr_t at = ((uintptr_t)memory + 63) / 64 * 64;
    Scratch s;
    TAKE(lanes, LANES * stride), TAKE(by_dim, LANES * stride), TAKE(rows, rows * stride);
    TAKE(scores, rows * LANES), TAKE(pulls, rows * LANES), TAKE(pair_errors, rows * LANES);
    TAKE(weights, MAX_BAND * LANES);
    TAKE(sums[0], rows * width), TAKE(sums[1], rows * width);
    TAKE(squared, rows), TAKE(scale, rows), TAKE(length, rows), TAKE(terms, rows);
    TAKE(pair_dot, rows), TAKE(pair_length, rows);
    TAKE(radial, rows), TAKE(pair_radial, rows);
    s.stride = (int)stride;
    s.bytes = at - (uintptr_t)memory + 64;
    return s;
}

/* One word's summed gradient. */
typedef struct {
    float *gradient;
    int32_t word, in_text;
    uint32_t slot;
} Move;

/* For taking steps. */
typedef struct {
    Move *moves;
    int32_t *slots; /* a hash table of 1 + places in `moves`, left empty after each use */
    int slot_bits;
    size_t bytes;
} StepScratch;

INLINE StepScratch lay_out_steps(int noise_rows, int tiles, void *memory) {
    const size_t most = (size_t)tiles * (noise_rows + MAX_BAND) + MAX_HOT + WIDEST;
    uintptr_t at = ((uintptr_t)memory + 63) / 64 * 64;
    StepScratch s;
    for (s.slot_bits = 10; (size_t)1 << s.slot_bits < 2 * most;) s.slot_bits++;
    TAKE(slots, (size_t)1 << s.slot_bits), TAKE(moves, most);
    s.bytes = at - (uintptr_t)memory + 64;
    return s;
}

#undef TAKE
#endif

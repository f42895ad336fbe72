/* A thread's working memory for one tile. */
#ifndef PMIVEC_SCRATCH_H
#define PMIVEC_SCRATCH_H

#include "tile.h"

enum { BLOCK_ROWS = 4, REPEAT_SLOTS = 4096 };

typedef struct {
    int stride;    /* floats from one gathered vector to the next: dims, padded with zeros */
    float *rows;   /* X: the tile's context vectors */
    float *lanes;  /* I: its word vectors */
    float *by_dim; /* the transpose of I; later the gradient of I, laid out as I is */
    float *scores; /* D = X I^T: rows x LANES */
    float *pulls;  /* G: rows x LANES */
    float *pair_pulls;        /* what each row gets from the pair with its previous */
    float *weights;           /* of the band's rows: MAX_BAND x LANES */
    float *row_sums, *pair_sums; /* a vector a row, whose elements are yet to be added up */
    float *row_length, *pair_length, *row_radial, *pair_radial, *offset, *rate; /* by row */
    float *steps; /* BLOCK_ROWS gradients in passing; then one a row, for repeated words */
    int16_t *first, *slots; /* for finding repeated words */
    size_t bytes;
} Scratch;

INLINE Scratch lay_out(int noise_rows, int dims, int width, void *memory) {
    const size_t rows = (size_t)(noise_rows + MAX_BAND + 31) / 16 * 16;
    const size_t stride = (size_t)(dims + width - 1) / width * width;
    uintptr_t at = ((uintptr_t)memory + 63) / 64 * 64;
    Scratch s;
#define TAKE(field, count) (s.field = (void *)at, at += (count) * sizeof *s.field)
    TAKE(lanes, LANES * stride);
    TAKE(by_dim, LANES * stride);
    TAKE(rows, rows * stride);
    TAKE(scores, rows * LANES);
    TAKE(pulls, rows * LANES);
    TAKE(pair_pulls, rows * LANES);
    TAKE(weights, MAX_BAND * LANES);
    TAKE(row_sums, rows * width);
    TAKE(pair_sums, rows * width);
    TAKE(row_length, rows);
    TAKE(pair_length, rows);
    TAKE(row_radial, rows);
    TAKE(pair_radial, rows);
    TAKE(offset, rows);
    TAKE(rate, rows);
    TAKE(steps, (BLOCK_ROWS + rows) * stride);
    TAKE(first, rows);
    TAKE(slots, REPEAT_SLOTS);
#undef TAKE
    s.stride = (int)stride;
    s.bytes = at - (uintptr_t)memory + 64;
    return s;
}

#endif

/* One tile's step, written once. A file that defines STEP_TILE includes it for one instruction set.
 * tests/training/twin.py says the same in NumPy. */
#include "scratch.h"
#include "simd.h"
#include "tile_rows.h"
#include "tile_loss.h"

enum { LANE_VECTORS = LANES / WIDTH };

/* D = X I^T, for `count` rows. */
INLINE void score_block(const Scratch *s, int row, const int count, int dims, Prefetcher *queue) {
    const float *x = s->rows + row * s->stride;
    vec sums[SCORE_ROWS][LANE_VECTORS];
    UNROLL for (int i = 0; i < count; i++)
        UNROLL for (int j = 0; j < LANE_VECTORS; j++) sums[i][j] = v_set(0);
    for (int half = 0, d = 0; half < 2; half++) {
        prefetch_vector(queue);
        for (const int end = half ? dims : dims / 2; d < end; d++)
            UNROLL for (int i = 0; i < count; i++) {
                const vec value = v_set(x[i * s->stride + d]);
                UNROLL for (int j = 0; j < LANE_VECTORS; j++)
                    sums[i][j] = v_fma(value, v_load(s->by_dim + d * LANES + j * WIDTH), sums[i][j]);
            }
    }
    UNROLL for (int i = 0; i < count; i++)
        UNROLL for (int j = 0; j < LANE_VECTORS; j++)
            v_store(s->scores + (row + i) * LANES + j * WIDTH, sums[i][j]);
}

typedef vec Block[BLOCK_ROWS][BLOCK_VECTORS];

/* sums[i] += factors[i, k] vectors[k], for k from `from` to `to`, in `columns` vectors' width. */
INLINE void accumulate(Block sums, const int columns, const float *factors, const int i_step,
                       const int k_step, const float *vectors, int stride, int from, int to) {
    for (int k = from; k < to; k++) {
        vec x[BLOCK_VECTORS];
        UNROLL for (int j = 0; j < columns; j++) x[j] = v_load(vectors + k * stride + j * WIDTH);
        UNROLL for (int i = 0; i < BLOCK_ROWS; i++) {
            const vec factor = v_set(factors[i * i_step + k * k_step]);
            UNROLL for (int j = 0; j < columns; j++) sums[i][j] = v_fma(factor, x[j], sums[i][j]);
        }
    }
}

/* Run `statement` across the dimensions, with `d` the first and `columns` a constant. */
#define COLUMNS_CASE(count, statement) { const int columns = MIN(count, BLOCK_VECTORS); statement; }
#define ACROSS_DIMS(stride, statement)                                           \
    do {                                                                         \
        int d = 0;                                                               \
        for (; d + BLOCK_VECTORS * WIDTH <= (stride); d += BLOCK_VECTORS * WIDTH) \
            COLUMNS_CASE(BLOCK_VECTORS, statement)                               \
        if ((stride) - d == WIDTH) COLUMNS_CASE(1, statement)                    \
        else if ((stride) - d == 2 * WIDTH) COLUMNS_CASE(2, statement)           \
        else if ((stride) - d == 3 * WIDTH) COLUMNS_CASE(3, statement)           \
    } while (0)

/* dI = G^T X, for a block of lanes. */
INLINE void lane_gradients(const Scratch *s, int lane, int d, const int columns, int noise, int from,
                           int to, Prefetcher *queue) {
    Block sums;
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++) sums[i][j] = v_set(0);
    prefetch_vector(queue);
    accumulate(sums, columns, s->pulls + lane, 1, LANES, s->rows + d, s->stride, 0, noise);
    prefetch_vector(queue);
    accumulate(sums, columns, s->pulls + lane, 1, LANES, s->rows + d, s->stride, from, to);
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++)
            v_store(s->by_dim + (lane + i) * s->stride + d + j * WIDTH, sums[i][j]);
}

typedef struct {
    int row, first_lane, end_lane;
    const float *own[BLOCK_ROWS], *next[BLOCK_ROWS], *previous[BLOCK_ROWS];
    float by_own[BLOCK_ROWS], by_next[BLOCK_ROWS], by_previous[BLOCK_ROWS];
    float *gradient[BLOCK_ROWS];
    vec squares[BLOCK_ROWS];
} RowBlock;

/* dX = G I, plus the radial parts, for a block of rows. */
INLINE void row_gradients(const Scratch *s, RowBlock *block, int d, const int columns, Prefetcher *queue) {
    Block sums;
    prefetch_vector(queue);
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++) {
            const int at = d + j * WIDTH;
            vec sum = v_mul(v_set(block->by_own[i]), v_load(block->own[i] + at));
            sum = v_fma(v_set(block->by_next[i]), v_load(block->next[i] + at), sum);
            sums[i][j] = v_fma(v_set(block->by_previous[i]), v_load(block->previous[i] + at), sum);
        }
    accumulate(sums, columns, s->pulls + block->row * LANES, LANES, 1, s->lanes + d, s->stride,
               block->first_lane, block->end_lane);
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++) {
        vec squares = block->squares[i];
        UNROLL for (int j = 0; j < columns; j++) {
            v_store(block->gradient[i] + d + j * WIDTH, sums[i][j]);
            squares = v_fma(sums[i][j], sums[i][j], squares);
        }
        block->squares[i] = squares;
    }
}

/* The rate, or less if a gradient of this squared length would make too long a step of it. */
INLINE float bounded_rate(float rate, float squared) {
    return rate * rate * squared > MAX_VECTOR_STEP * MAX_VECTOR_STEP ? MAX_VECTOR_STEP / sqrtf(squared) : rate;
}

INLINE void move_row(const Model *model, int32_t word, float rate, const float *gradient, vec squares, int dims) {
    float *vector = model->context + (size_t)word * dims;
    if (rate > 0) combine(vector, 1, vector, bounded_rate(rate, v_sum(squares)), gradient, dims);
}

INLINE void move_rows(const Model *model, const Tile *tile, const Scratch *s, int dims, Prefetcher *queue) {
    const int rows = tile->rows, stride = s->stride;
    float *held = s->steps + BLOCK_ROWS * stride;
    int repeats[MAX_ROWS], repeat_count = 0;
    find_repeats(tile->word, rows, s->first, s->slots);
    for (int row = 0; row < rows; row += BLOCK_ROWS) {
        RowBlock block;
        block.row = row;
        block.first_lane = LANES;
        block.end_lane = 0;
        UNROLL for (int i = 0; i < BLOCK_ROWS; i++) {
            /* Past the last row the block works on stale numbers, and its results are dropped. */
            const int own = MIN(row + i, rows - 1), previous = tile->previous[own];
            block.own[i] = s->rows + own * stride;
            block.next[i] = s->rows + tile->next[own] * stride;
            block.previous[i] = s->rows + previous * stride;
            block.by_next[i] = s->pair_radial[own];
            block.by_previous[i] = s->pair_radial[previous];
            block.by_own[i] = s->row_radial[own] + block.by_next[i] + block.by_previous[i];
            block.gradient[i] = s->steps + (s->first[own] < 0 ? i : BLOCK_ROWS + row + i) * stride;
            block.squares[i] = v_set(0);
            block.first_lane = MIN(block.first_lane, tile->first_lane[own]);
            block.end_lane = MAX(block.end_lane, tile->end_lane[own]);
        }
        ACROSS_DIMS(stride, row_gradients(s, &block, d, columns, queue));
        for (int i = 0; i < BLOCK_ROWS && row + i < rows; i++) {
            if (s->first[row + i] >= 0) repeats[repeat_count++] = row + i;
            else move_row(model, tile->word[row + i], s->rate[row + i], block.gradient[i], block.squares[i], dims);
        }
    }
    /* A repeated word takes one step, so that the bound holds for the sum of its gradients. */
    while (repeat_count--) {
        const int row = repeats[repeat_count], first = s->first[row];
        float *sum = held + first * stride;
        if (row != first) combine(sum, 1, sum, 1, held + row * stride, stride);
        else move_row(model, tile->word[row], s->rate[row], sum, products(sum, sum, stride), dims);
    }
}

INLINE float bounded_step(float step) { return MAX(MIN(step, MAX_NORMALISER_STEP), -MAX_NORMALISER_STEP); }

/* The Riemannian step: along the gradient's part that is tangent to the sphere, then back onto it. */
INLINE void move_lanes(const Model *model, const Tile *tile, const Scratch *s, ByLane *errors, int dims,
                       Prefetcher *queue) {
    const int stride = s->stride;
    float *gradients = s->by_dim;
    for (int lane = 0; lane < tile->lanes; lane += BLOCK_ROWS) {
        const int from = tile->first_row[lane], to = tile->end_row[lane + BLOCK_ROWS - 1];
        ACROSS_DIMS(stride, lane_gradients(s, lane, d, columns, model->noise_rows, from, to, queue));
    }
    int16_t first[LANES];
    find_repeats(tile->centre, tile->lanes, first, s->slots);
    for (int lane = 0; lane < tile->lanes; lane++) {
        if (first[lane] < 0 || first[lane] == lane) continue;
        float *sum = gradients + first[lane] * stride;
        combine(sum, 1, sum, 1, gradients + lane * stride, stride);
        errors->single[first[lane]] += errors->single[lane];
        errors->pair[first[lane]] += errors->pair[lane];
    }

    float rate[LANES], by_vector[LANES], by_gradient[LANES], sums[3][WIDTH * WIDTH];
    for (int lane = 0; lane < LANES; lane++) rate[lane] = model->terms[tile->centre[lane]].word_rate * tile->alpha;
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        for (int i = 0; i < WIDTH; i++) {
            vec xx = v_set(0), xg = xx, gg = xx;
            for (int at = (lane + i) * stride; at < (lane + i + 1) * stride; at += WIDTH) {
                const vec x = v_load(s->lanes + at), g = v_load(gradients + at);
                xx = v_fma(x, x, xx), xg = v_fma(x, g, xg), gg = v_fma(g, g, gg);
            }
            v_store(sums[0] + i * WIDTH, xx), v_store(sums[1] + i * WIDTH, xg), v_store(sums[2] + i * WIDTH, gg);
        }
        /* |I| is measured, not taken for 1, so that rounding and races do not add up. */
        const vec least = v_set(LEAST_SQUARED_LENGTH);
        const vec xx = v_max(v_sum_each(sums[0]), least), xg = v_sum_each(sums[1]), gg = v_sum_each(sums[2]);
        const vec along = v_div(xg, xx);
        const vec tangent = v_sqrt(v_max(v_sub(gg, v_mul(along, xg)), v_fma(gg, v_set(1e-6f), least)));
        const vec step = v_min(v_load(rate + lane), v_div(v_set(MAX_VECTOR_STEP), tangent));
        const vec moved = v_mul(step, tangent);
        const vec shrink = v_div(v_set(1), v_sqrt(v_fma(moved, moved, xx)));
        v_store(by_vector + lane, v_mul(shrink, v_sub(v_set(1), v_mul(step, along))));
        v_store(by_gradient + lane, v_mul(shrink, step));
    }
    for (int lane = 0; lane < tile->lanes; lane++) {
        if (first[lane] >= 0 && first[lane] != lane) continue;
        const size_t word = (size_t)tile->centre[lane];
        const float normaliser_rate = model->terms[word].normaliser_rate * tile->alpha;
        combine(model->word + word * dims, by_vector[lane], s->lanes + lane * stride, by_gradient[lane],
                gradients + lane * stride, dims);
        model->normalisers[2 * word] -= bounded_step(normaliser_rate * errors->single[lane]);
        model->normalisers[2 * word + 1] -= bounded_step(normaliser_rate * errors->pair[lane]);
    }
}

INLINE void step_sized(const Model *model, const Tile *tile, const Tile *coming, void *memory, int learn,
                       Loss *loss, const int dims) {
    const Scratch s = lay_out(model->noise_rows, dims, WIDTH, memory);
    Prefetcher queue;
    ByLane errors;
    queue_prefetches(&queue, model, coming, dims);
    gather_lanes(model, tile, &s, dims);
    gather_rows(model, tile, &s, dims);
    int row = 0;
    for (; tile->rows - row > SCORE_ROWS / 2; row += SCORE_ROWS) score_block(&s, row, SCORE_ROWS, dims, &queue);
    if (row < tile->rows) score_block(&s, row, SCORE_ROWS / 2, dims, &queue);
    if (loss) weigh_terms(model, tile, &s, &errors, 1, loss, &queue);
    else weigh_terms(model, tile, &s, &errors, 0, loss, &queue);
    if (!learn) return;
    for (int i = 0; i < coming->rows; i++) PREFETCH(model->terms + coming->word[i]);
    move_lanes(model, tile, &s, &errors, dims, &queue);
    for (int i = 0; i < coming->lanes; i++) PREFETCH(model->normalisers + 2 * (size_t)coming->centre[i]);
    move_rows(model, tile, &s, dims, &queue);
}

void STEP_TILE(const Model *shared, const Tile *tile, const Tile *coming, void *scratch, int learn, Loss *loss) {
    const Model model = *shared; /* a copy, which the compiler knows that no store can change */
    /* The default size gets code of its own, with its loops unrolled. */
    if (model.dims == 100) step_sized(&model, tile, coming, scratch, learn, loss, 100);
    else step_sized(&model, tile, coming, scratch, learn, loss, model.dims);
}

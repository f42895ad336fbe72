/* A tile's three matrix products. */

enum { LANE_VECTORS = LANES / WIDTH };

/* D = X I^T, for `count` rows. */
INLINE void score_block(const Scratch *s, int row, const int count, int dims, Prefetcher *queue) {
    const float *x = s->rows + row * s->stride;
    vec sums[SCORE_ROWS][LANE_VECTORS];
    UNROLL for (int i = 0; i < count; i++)
        UNROLL for (int j = 0; j < LANE_VECTORS; j++) sums[i][j] = v_set(0);
    for (int half = 0, d = 0; half < 2; half++) {
        prefetch_vector(queue);
        UNROLL_TWICE for (const int end = half ? dims : dims / 2; d < end; d++)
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
    UNROLL_TWICE for (int k = from; k < to; k++) {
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
INLINE void lane_block(const Scratch *s, float *gradients, int lane, int d, const int columns, int noise,
                       int from, int to, Prefetcher *queue) {
    Block sums;
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++) sums[i][j] = v_set(0);
    prefetch_vector(queue);
    accumulate(sums, columns, s->pulls + lane, 1, LANES, s->rows + d, s->stride, 0, noise);
    prefetch_vector(queue);
    accumulate(sums, columns, s->pulls + lane, 1, LANES, s->rows + d, s->stride, from, to);
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++)
            v_store(gradients + (lane + i) * (s->stride + WIDTH) + d + j * WIDTH, sums[i][j]);
}

INLINE void lane_gradients(const Model *model, const Tile *tile, const Scratch *s, const ByLane *errors,
                           float *gradients, Prefetcher *queue) {
    /* Columns come first, so that their part of the rows stays in the first-level cache for all lanes. */
    ACROSS_DIMS(s->stride, for (int lane = 0; lane < tile->lanes; lane += BLOCK_ROWS) lane_block(
                               s, gradients, lane, d, columns, model->noise_rows, tile->first_row[lane],
                               tile->end_row[lane + BLOCK_ROWS - 1], queue));
    for (int lane = 0; lane < tile->lanes; lane++) {
        float *of_normalisers = gradients + lane * (s->stride + WIDTH) + s->stride;
        of_normalisers[0] = -errors->single[lane];
        of_normalisers[1] = -errors->pair[lane];
    }
}

typedef struct {
    int row, first_lane, end_lane;
    const float *own[BLOCK_ROWS], *next[BLOCK_ROWS], *previous[BLOCK_ROWS];
    float by_own[BLOCK_ROWS], by_next[BLOCK_ROWS], by_previous[BLOCK_ROWS];
} RowBlock;

/* dX = G I, plus the radial parts, for a block of rows. */
INLINE void row_block(const Scratch *s, const RowBlock *block, float *gradients, int d, const int columns,
                      Prefetcher *queue) {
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
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++)
            v_store(gradients + (block->row + i) * s->stride + d + j * WIDTH, sums[i][j]);
}

INLINE void row_gradients(const Tile *tile, const Scratch *s, float *gradients, Prefetcher *queue) {
    const int rows = tile->rows, stride = s->stride;
    for (int row = 0; row < rows; row += BLOCK_ROWS) {
        RowBlock block;
        block.row = row;
        block.first_lane = LANES;
        block.end_lane = 0;
        UNROLL for (int i = 0; i < BLOCK_ROWS; i++) {
            /* Past the last row the block works on stale numbers, and nothing reads its results. */
            const int own = MIN(row + i, rows - 1), next = tile->next[own], previous = tile->previous[own];
            block.own[i] = s->rows + own * stride;
            block.next[i] = s->rows + next * stride;
            block.previous[i] = s->rows + previous * stride;
            block.by_own[i] = s->radial[own];
            block.by_next[i] = s->pair_radial[own] * s->scale[own] * s->scale[next];
            block.by_previous[i] = s->pair_radial[previous] * s->scale[own] * s->scale[previous];
            block.first_lane = MIN(block.first_lane, tile->first_lane[own]);
            block.end_lane = MAX(block.end_lane, tile->end_lane[own]);
        }
        ACROSS_DIMS(stride, row_block(s, &block, gradients, d, columns, queue));
    }
}

INLINE void find_sized_gradients(const Model *model, const Tile *tile, const Tile *coming, void *memory,
                                 float *gradients, Outcome *loss, const int dims) {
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
    if (!gradients) return;
    finish_factors(model, tile, &s);
    for (int i = 0; i < coming->rows; i++) {
        PREFETCH(model->terms + coming->word[i]);
        PREFETCH(model->accumulators + coming->word[i]);
    }
    lane_gradients(model, tile, &s, &errors, gradients, &queue);
    for (int i = 0; i < coming->lanes; i++) PREFETCH(model->normalisers + 2 * (size_t)coming->centre[i]);
    row_gradients(tile, &s, gradients + LANES * lane_floats(dims, WIDTH), &queue);
}

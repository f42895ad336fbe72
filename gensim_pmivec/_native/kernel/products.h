/* A tile's matrix products: the cosines of its tokens with other words, and the gradients' sums of rows. */

#define TO_COSINE (1 / (FULL_SCALE * FULL_SCALE))

typedef sums Block[BLOCK_ROWS][BLOCK_VECTORS];

INLINE void clear(Block block, const int columns) {
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++) block[i][j] = s_zero();
}

/* block[i] += factors[i i_step + k k_step] rows[k], for k from `from` to `to`, in `columns` vectors' width. */
INLINE void accumulate(Block block, const int columns, const duo *factors, ptrdiff_t i_step, ptrdiff_t k_step,
                       const duo *rows, ptrdiff_t stride, int from, int to) {
    for (int k = from; k < to; k++) {
        duos row[BLOCK_VECTORS];
        UNROLL for (int j = 0; j < columns; j++) row[j] = p_load(rows + k * stride + j * WIDTH);
        UNROLL for (int i = 0; i < BLOCK_ROWS; i++) {
            const duos factor = p_set(factors + i * i_step + k * k_step);
            UNROLL for (int j = 0; j < columns; j++) block[i][j] = p_dot(block[i][j], factor, row[j]);
        }
    }
}

/* The cosines of the tokens' rows in one role with the rows of `count` noise words in another. */
static void score_noise(const Scratch *s, int role, int noise_role, int count, int reflected, float *cosines,
                        Prefetcher *queue) {
    for (int t = 0; t < TOKENS; t += BLOCK_VECTORS * WIDTH)
        for (int n = 0; n < count; n += BLOCK_ROWS) {
            const duo *noise = s->noise.by_word[noise_role] + n * s->word_stride, *tokens = s->by_dim[role] + s->halo + t;
            Block block;
            prefetch_word(queue);
            clear(block, BLOCK_VECTORS);
            accumulate(block, BLOCK_VECTORS, noise, s->word_stride, 1, tokens, s->band_stride, 0, reflected / 2);
            UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
                UNROLL for (int j = 0; j < BLOCK_VECTORS; j++) block[i][j] = s_negate(block[i][j]);
            accumulate(block, BLOCK_VECTORS, noise, s->word_stride, 1, tokens, s->band_stride, reflected / 2, s->duo_count);
            UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
                UNROLL for (int j = 0; j < BLOCK_VECTORS; j++)
                    v_store(cosines + (n + i) * TOKENS + t + j * WIDTH, v_mul(s_floats(block[i][j]), v_set(TO_COSINE)));
        }
}

INLINE void accumulate_offsets(sums *totals, const int count, const duo *own, const duo *others, int stride, int from,
                               int to) {
    for (int k = from; k < to; k++) {
        const duos row = p_load(own + k * stride);
        UNROLL for (int e = 0; e < count; e++) totals[e] = p_dot(totals[e], row, p_load(others + k * stride + e));
    }
}

/* The cosines of the band's context rows with the rows in `role` that are `offset` on, and at the next offsets. */
INLINE void score_offsets(const Scratch *s, int role, int offset, const int count, int reflected, float *cosines) {
    for (int t = 0; t < s->band.count; t += WIDTH) {
        const duo *own = s->by_dim[AS_CONTEXT] + t, *others = s->by_dim[role] + t + offset;
        sums totals[OFFSET_BLOCK];
        UNROLL for (int e = 0; e < count; e++) totals[e] = s_zero();
        accumulate_offsets(totals, count, own, others, s->band_stride, 0, reflected / 2);
        UNROLL for (int e = 0; e < count; e++) totals[e] = s_negate(totals[e]);
        accumulate_offsets(totals, count, own, others, s->band_stride, reflected / 2, s->duo_count);
        UNROLL for (int e = 0; e < count; e++)
            v_store(cosines + e * s->band_stride + t, v_mul(s_floats(totals[e]), v_set(TO_COSINE)));
    }
}

/* Of the context at place `context` of the band with the centre `offset` on. Tied cosines are symmetric. */
INLINE float *window_cosines(const Scratch *s, int context, int offset, const int tied) {
    const int reach = s->tile->reach;
    if (tied) return s->window_cosines + (ABS(offset) - 1) * s->band_stride + context + MIN(offset, 0);
    return s->window_cosines + (offset < 0 ? offset + reach : offset + reach - 1 + OFFSET_BLOCK) * s->band_stride + context;
}

static float noise_cosine(const Scratch *s, int context, int other, int role, int reflected) {
    const duo *a = s->noise.by_word[AS_CONTEXT] + context * s->word_stride, *b = s->noise.by_word[role] + other * s->word_stride;
    vec total = v_set(0);
    for (int k = 0; k < s->duo_count; k += WIDTH)
        total = v_fma(s_floats(p_dot(s_zero(), p_load(a + k), p_load(b + k))), signs_from(k, reflected / 2), total);
    return v_sum(total) * TO_COSINE;
}

static void score_pairs(const Scratch *s, Prefetcher *queue) {
    const float *root = s->noise.root;
    score_offsets(s, AS_CONTEXT, ABS(s->tile->gap), 1, 0, s->partner_cosines);
    score_noise(s, AS_CONTEXT, AS_CONTEXT, BLOCK_ROWS, 0, s->noise_partner_cosines, queue);
    for (int n = 0; n < s->noise.count; n += 2) {
        const float a = root[n], b = root[n + 1], cosine = noise_cosine(s, n, n + 1, AS_CONTEXT, 0);
        s->noise_pair_lengths[n] = sqrtf(MAX(a * a + b * b + 2 * a * b * cosine, LEAST_SQUARED_LENGTH));
        s->noise_between[n] = noise_cosine(s, 0, n + 1, roles_of(s->model) - 1, s->model->reflected);
    }
}

static void score_tile(const Scratch *s, Prefetcher *queue) {
    const int roles = roles_of(s->model), reflected = s->model->reflected, reach = s->tile->reach;
    for (int role = 0; role < roles; role++)
        score_noise(s, role, roles - 1 - role, s->noise.count, reflected, s->noise_cosines[role], queue);
    for (int side = 0; side < roles; side++)
        for (int e = 0; e < reach; e += OFFSET_BLOCK) {
            const int offset = side ? e - reach : e + 1;
            score_offsets(s, roles - 1, offset, OFFSET_BLOCK, reflected, window_cosines(s, 0, offset, roles == 1));
        }
    if (s->tile->gap) score_pairs(s, queue);
}

/* The sums of other rows in the gradients of BLOCK_ROWS tokens from t, in `columns` vectors from coordinate d.
 * Row j of `window_factors` is for the offsets j - reach - 3 and the next. */
INLINE void sum_block(const Scratch *s, int role, int t, int d, const int columns, float *gradients) {
    const int other = roles_of(s->model) - 1 - role, reach = s->tile->reach, stride = s->twos_stride;
    const duo *window = s->band.by_twos[other] + (s->halo - reach + t) / 2 * stride + d;
    const size_t gradient_stride = stride_of(s->model);
    Block block;
    clear(block, columns);
    accumulate(block, columns, s->window_factors[role] + 3 * TOKENS + t, 1 - TOKENS, 2 * TOKENS, window, stride, 0, reach + 2);
    accumulate(block, columns, s->noise_factors[role] + t, 1, TOKENS, s->noise.by_twos[other] + d, stride, 0,
               s->noise.count / 2 + 1);
    UNROLL for (int i = 0; i < BLOCK_ROWS; i++)
        UNROLL for (int j = 0; j < columns; j++)
            v_store(gradients + (t + i) * gradient_stride + d + j * WIDTH, s_floats(block[i][j]));
}

/* Columns come first, so that their part of the rows stays in the first-level cache for all tokens. */
#define SUM_COLUMNS(width)                                         \
    for (int t = 0; t < s->tile->count; t += BLOCK_ROWS) {         \
        prefetch_word(queue);                                      \
        sum_block(s, role, t, d, MIN(width, BLOCK_VECTORS), gradients); \
    }

static void sum_rows(const Scratch *shared, int role, float *gradients, Prefetcher *queue) {
    const Scratch copy = *shared, *s = &copy;
    for (int d = 0; d < s->twos_stride; d += BLOCK_VECTORS * WIDTH) {
        const int columns = (s->twos_stride - d) / WIDTH;
        if (columns >= BLOCK_VECTORS) SUM_COLUMNS(BLOCK_VECTORS)
        else if (columns == 3) SUM_COLUMNS(3)
        else if (columns == 2) SUM_COLUMNS(2)
        else SUM_COLUMNS(1)
    }
}

/* Reading a tile's rows from the shared arrays. */

/* Keeps a row of zeros, which has no direction, from being divided by its length. */
#define LEAST_SQUARED_LENGTH 1e-12f

/* The part of a row from coordinate d, with zeros past its end. */
INLINE vec row_part(const float *row, int d, int dims) {
    return d + WIDTH <= dims ? v_load(row + d) : d < dims ? v_load_first(row + d, dims - d) : v_set(0);
}

INLINE void set_row_part(float *row, int d, int dims, vec value) {
    if (d + WIDTH <= dims) v_store(row + d, value);
    else v_store_first(row + d, dims - d, value);
}

INLINE float *row_of(const Model *model, int role, int32_t word, int dims) {
    return model->rows[role] + (size_t)word * dims;
}

/* The diagonal of S, from coordinate d. */
INLINE vec signs_from(int d, int reflected) {
    static const float PLACES[WIDEST] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_add(v_set(1), v_if_less(v_load(PLACES), v_set((float)(reflected - d)), v_set(-2)));
}

/* A vector whose elements add up to the row's squared length. */
INLINE vec squares_of(const float *row, int dims) {
    vec even = v_set(0), odd = even; /* two sums, so that an addition need not wait for the last */
    UNROLL_ROW for (int d = 0; d < dims; d += 2 * WIDTH) {
        const vec a = row_part(row, d, dims), b = row_part(row, d + WIDTH, dims);
        even = v_fma(a, a, even);
        if (d + WIDTH < dims) odd = v_fma(b, b, odd);
    }
    return v_add(even, odd);
}

INLINE void measure_rows(const Scratch *s, const Words *words, int role, int first, int end, int dims) {
    const Model *model = s->model;
    for (int i = first; i < end; i++)
        v_store(s->partial + (i - first) * WIDTH, squares_of(row_of(model, role, words->words[i], dims), dims));
    const vec squared = v_max(v_sum_each(s->partial), v_set(LEAST_SQUARED_LENGTH)), norm = v_sqrt(squared);
    v_store(words->inverse[role] + first, v_div(v_set(1), norm));
    if (role == AS_CENTRE) return;
    const vec length = model->scale ? v_mul(norm, v_set(model->scale)) : squared;
    v_store(words->length + first, length);
    v_store(words->root + first, v_sqrt(length));
}

/* Quantize the rows of words i and i + 1, and store them in both layouts. */
INLINE void pack_two_rows(const Scratch *s, const Words *words, int role, int i, duo *by_word, int dims) {
    const int word_stride = padded((dims + 1) / 2, WIDTH);
    const float *rows[2];
    vec scales[2], parts[2][2];
    duo *by_twos = words->by_twos[role] + i / 2 * padded(dims, WIDTH);
    UNROLL for (int r = 0; r < 2; r++) {
        rows[r] = row_of(s->model, role, words->words[i + r], dims);
        scales[r] = v_set(FULL_SCALE * words->inverse[role][i + r]);
    }
    UNROLL_ROW for (int d = 0; d < dims; d += 2 * WIDTH) {
        UNROLL for (int r = 0; r < 2; r++) {
            UNROLL for (int j = 0; j < 2; j++) parts[r][j] = v_quantize(row_part(rows[r], d + j * WIDTH, dims), scales[r]);
            p_store(by_word + r * word_stride + d / 2, p_join(parts[r][0], parts[r][1]));
        }
        p_store(by_twos + d, p_zip(parts[0][0], parts[1][0]));
        if (d + WIDTH < dims) p_store(by_twos + d + WIDTH, p_zip(parts[0][1], parts[1][1]));
    }
}

/* WIDTH words at a time, so that their rows are still in the first-level cache for the second reading. */
INLINE void gather_words(const Scratch *s, const Words *words, const int is_band, int dims) {
    const Model *model = s->model;
    for (int i = 0; i < words->count; i++) {
        const Scalars *scalars = &model->scalars[words->words[i]];
        const Constants *constants = &model->constants[words->words[i]];
        words->log_z[i] = scalars->log_z;
        words->pair_log_z[i] = scalars->pair_log_z;
        words->text_odds[i] = constants->text_odds;
        words->bias[i] = constants->bias;
    }
    for (int role = 0; role < roles_of(model); role++)
        for (int first = 0; first < words->count; first += WIDTH) {
            const int end = MIN(first + WIDTH, words->count);
            measure_rows(s, words, role, first, end, dims);
            /* The band's are needed only until they are transposed, so they take turns in the same memory. */
            duo *by_word = words->by_word[role] + (is_band ? 0 : first) * s->word_stride;
            for (int i = first; i < end; i += 2)
                pack_two_rows(s, words, role, i, by_word + (i - first) * s->word_stride, dims);
            UNROLL_ROW for (int k = 0; k < is_band * ((dims + 1) / 2); k += WIDTH)
                p_transpose(by_word + k, s->word_stride, s->by_dim[role] + k * s->band_stride + first, s->band_stride,
                            MIN((dims + 1) / 2 - k, WIDTH));
        }
}

/* The mean of the unit noise rows, less their running mean. It becomes the last row of the noise. */
INLINE void gather_deviation(const Scratch *s, int role, const float *mean, float *deviation, int dims) {
    const Words *noise = &s->noise;
    const vec share = v_set(1 / (float)noise->count), one = v_set(1), zero = v_set(0), scale = v_set(FULL_SCALE);
    duo *packed = noise->by_twos[role] + noise->count / 2 * s->twos_stride;
    const duo ones = DUO_OF_ONES;
    for (int d = 0; d < dims; d += WIDTH) {
        sums total = s_zero();
        for (int k = 0; k < noise->count / 2; k++)
            total = p_dot(total, p_set(&ones), p_load(noise->by_twos[role] + k * s->twos_stride + d));
        vec value = v_sub(v_mul(s_floats(total), v_div(share, scale)), v_load(mean + d));
        value = v_max(v_min(value, one), v_sub(zero, one));
        v_store(deviation + d, value);
        p_store(packed + d, p_zip(v_quantize(value, scale), v_quantize(zero, scale)));
    }
}

/* The next tile's rows are asked for a few at a time, from inside other loops.
 * All at once, they would stall the processor until they came. */
typedef struct {
    const Model *model;
    int32_t words[TOKENS + MAX_REACH + MAX_NOISE];
    int count, done;
} Prefetcher;

/* The commonest words come first in the model, and this many bytes of their rows stay in the cache. */
enum { CACHED_BYTES = 1 << 17 };

INLINE void queue_words(Prefetcher *queue, const int32_t *words, int count) {
    const int32_t cached = CACHED_BYTES / (queue->model->dims * (int)sizeof(float));
    int listed = queue->count;
    for (int i = 0; i < count; i++) {
        queue->words[listed] = words[i];
        listed += words[i] >= cached;
    }
    queue->count = listed;
}

INLINE void prefetch_row(const char *row, int bytes) {
    UNROLL_ROW for (int offset = 0; offset < bytes; offset += 64) PREFETCH(row + offset);
    PREFETCH(row + bytes - 1);
}

/* Returns 0 if none was left. */
INLINE int prefetch_word(Prefetcher *queue) {
    const Model *model = queue->model;
    if (queue->done == queue->count) return 0;
    const int32_t word = queue->words[queue->done++];
    const int dims = model->dims;
    if (dims == 100) prefetch_row((const char *)row_of(model, AS_CONTEXT, word, 100), 400);
    else prefetch_row((const char *)row_of(model, AS_CONTEXT, word, dims), 4 * dims);
    if (model->rows[AS_CENTRE]) prefetch_row((const char *)row_of(model, AS_CENTRE, word, dims), 4 * dims);
    PREFETCH(model->scalars + word);
    PREFETCH(model->constants + word);
    return 1;
}

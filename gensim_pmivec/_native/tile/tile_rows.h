/* Moving vectors between the shared arrays and the tile. */

/* The next tile's vectors are fetched a few cache lines at a time, from inside the products:
 * asked for all at once, they would stall the processor until they came. */
typedef struct {
    const char *vectors[MAX_ROWS + LANES];
    int count, done, bytes;
} Prefetcher;

INLINE void queue_prefetches(Prefetcher *queue, const Model *model, const Tile *coming, int dims) {
    int count = 0;
    for (int lane = 0; lane < coming->lanes; lane++) {
        const size_t word = (size_t)coming->centre[lane];
        queue->vectors[count++] = (const char *)(model->word + word * dims);
    }
    for (int row = 0; row < coming->rows; row++) {
        const size_t word = (size_t)coming->word[row];
        queue->vectors[count++] = (const char *)(model->context + word * dims);
    }
    queue->count = count;
    queue->done = 0;
    queue->bytes = dims * (int)sizeof(float);
}

INLINE void prefetch_bytes(const void *start, int bytes) {
    for (int at = 0; at < bytes; at += 64) PREFETCH((const char *)start + at);
    PREFETCH((const char *)start + bytes - 1);
}

INLINE void prefetch_vector(Prefetcher *queue) {
    if (queue->done < queue->count) prefetch_bytes(queue->vectors[queue->done++], queue->bytes);
}

/* Returns a vector whose elements add up to the squared length. */
INLINE vec copy_in(float *to, const float *from, int dims) {
    vec squares = v_set(0);
    int d = 0;
    for (; d + WIDTH <= dims; d += WIDTH) {
        vec x = v_load(from + d);
        v_store(to + d, x);
        squares = v_fma(x, x, squares);
    }
    if (d < dims) {
        vec x = v_load_first(from + d, dims - d);
        v_store(to + d, x);
        squares = v_fma(x, x, squares);
    }
    return squares;
}

/* to = a x + b y, where `to` and `x` may be unpadded. */
INLINE void combine(float *to, float a, const float *x, float b, const float *y, int dims) {
    const vec av = v_set(a), bv = v_set(b);
    int d = 0;
    for (; d + WIDTH <= dims; d += WIDTH)
        v_store(to + d, v_fma(bv, v_load(y + d), v_mul(av, v_load(x + d))));
    if (d < dims)
        v_store_first(to + d, dims - d, v_fma(bv, v_load(y + d), v_mul(av, v_load_first(x + d, dims - d))));
}

/* Returns a vector whose elements add up to the dot product. */
INLINE vec products(const float *x, const float *y, int stride) {
    vec even = v_set(0), odd = even; /* two sums, so that each addition need not wait for the last */
    int d = 0;
    for (; d + 2 * WIDTH <= stride; d += 2 * WIDTH) {
        even = v_fma(v_load(x + d), v_load(y + d), even);
        odd = v_fma(v_load(x + d + WIDTH), v_load(y + d + WIDTH), odd);
    }
    return v_add(d < stride ? v_fma(v_load(x + d), v_load(y + d), even) : even, odd);
}

/* Keeps a vector of length 0, whose energy has no gradient, from dividing by it. */
#define LEAST_SQUARED_LENGTH 1e-8f

INLINE void gather_rows(const Model *model, const Tile *tile, const Scratch *s, int dims) {
    const int rows = tile->rows, stride = s->stride;
    for (int row = 0; row < rows; row++) {
        const size_t word = (size_t)tile->word[row];
        v_store(s->sums[0] + row * WIDTH, copy_in(s->rows + row * stride, model->context + word * dims, dims));
        s->terms[row].offset = model->terms[word].offset;
    }
    for (int row = 0; row < rows; row++)
        v_store(s->sums[1] + row * WIDTH, products(s->rows + row * stride, s->rows + tile->next[row] * stride, stride));
    const vec least = v_set(LEAST_SQUARED_LENGTH), one = v_set(1);
    for (int row = 0; row < rows; row += WIDTH) {
        const vec squared = v_max(v_sum_each(s->sums[0] + row * WIDTH), least), length = v_sqrt(squared);
        v_store(s->squared + row, squared);
        v_store(s->scale + row, model->scaled ? v_div(one, v_sqrt(length)) : one);
        v_store(s->length + row, length);
        v_store(s->pair_dot + row, v_sum_each(s->sums[1] + row * WIDTH));
    }
    for (int row = 0; row < rows; row++) {
        const int next = tile->next[row];
        const float a = s->scale[row], b = s->scale[next];
        s->pair_dot[row] *= a * b;
        s->pair_length[row] = a * a * s->squared[row] + b * b * s->squared[next] + 2 * s->pair_dot[row];
    }
    for (int row = 0; row < rows; row += WIDTH)
        v_store(s->pair_length + row, v_sqrt(v_max(v_load(s->pair_length + row), least)));
    for (int row = 0; row < rows; row++) {
        RowTerms *terms = &s->terms[row];
        const int next = tile->next[row];
        terms->factor = model->scaled ? 1 : s->length[row];
        terms->pair_offset = terms->offset + s->terms[next].offset;
        terms->pair_factor = model->pair_energy * s->pair_length[row] * s->scale[row];
        terms->next_pair_factor = model->pair_energy * s->pair_length[row] * s->scale[next];
    }
}

INLINE void gather_lanes(const Model *model, const Tile *tile, const Scratch *s, int dims) {
    const int stride = s->stride;
    for (int lane = 0; lane < LANES; lane++)
        copy_in(s->lanes + lane * stride, model->word + (size_t)tile->centre[lane] * dims, dims);
    for (int lane = 0; lane < LANES; lane += WIDTH)
        for (int d = 0; d < stride; d += WIDTH) {
            vec square[WIDTH];
            UNROLL for (int i = 0; i < WIDTH; i++) square[i] = v_load(s->lanes + (lane + i) * stride + d);
            v_transpose(square);
            UNROLL for (int i = 0; i < WIDTH; i++) v_store(s->by_dim + (d + i) * LANES + lane, square[i]);
        }
}

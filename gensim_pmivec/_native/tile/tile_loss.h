/* From scores to the weights of the gradient.
 *
 * A row X holds O, or |O| O if the model is scaled. So O = a X, where the scale a is 1 or |X|^-1/2.
 * A term has a vector v (one O, or a pair's sum) of length L, a score d = <v, I>, an energy
 * c L d, and s = c L d - log Z - offset. With g = weight (label - sigmoid(s)), its
 * log-likelihood has the gradients
 *     by I:  g c L v        by v:  g c L I + (g c d / L) v        by log Z:  -g
 * G gathers the factors of I in each row's gradient, which are also those of X in each lane's.
 * The rest of a row's gradient is "radial": it lies along the row and its two partners. */

typedef struct {
    float single[LANES], pair[LANES];
} ByLane;

/* g, for one term in WIDTH lanes. `minus_s` is the negated logit. */
INLINE vec term_error(vec minus_s, vec weight, const int is_true, const int measure, vec *loss) {
    const vec sigmoid = v_reciprocal(v_add(v_set(1), v_exp(minus_s)));
    if (measure) *loss = v_fma(weight, v_softplus(is_true ? minus_s : v_sub(v_set(0), minus_s)), *loss);
    return v_mul(weight, v_sub(v_set(is_true ? 1.0f : 0.0f), sigmoid));
}

typedef struct {
    vec log_z, pair_log_z;       /* given */
    vec error, pair_error, loss; /* summed over the terms */
} LaneSums;

/* The single term of `row`, and the pair term of `row` and its next. The pair's share of G goes
 * to `pair_pulls`, to be added to both rows afterwards. */
INLINE void add_terms(const Scratch *s, LaneSums *sums, int row, int next, int lane, vec weight,
                      vec pair_weight, float pair_energy, const int scaled, const int is_true, const int measure) {
    const vec score = v_load(s->scores + row * LANES + lane), a = v_set(s->scale[row]), b = v_set(s->scale[next]);
    const vec next_score = v_load(s->scores + next * LANES + lane);
    const vec pair_score = v_fma(a, score, v_mul(b, next_score));
    const vec factor = v_set(s->energy_factor[row]), offset = v_set(s->offset[row]);
    const vec pair_length = v_mul(v_set(s->pair_length[row]), v_set(pair_energy));
    const vec pair_offset = v_add(offset, v_set(s->offset[next]));
    const vec error = term_error(v_sub(v_add(sums->log_z, offset), v_mul(factor, score)),
                                 weight, is_true, measure, &sums->loss);
    const vec pair_error = term_error(v_sub(v_add(sums->pair_log_z, pair_offset), v_mul(pair_length, pair_score)),
                                      pair_weight, is_true, measure, &sums->loss);
    const vec pair_pull = v_mul(pair_error, pair_length), first = v_mul(pair_pull, a), second = v_mul(pair_pull, b);
    v_store(s->pulls + row * LANES + lane, v_fma(error, factor, first));
    v_store(s->pair_pulls + next * LANES + lane, second);
    /* A scaled row's single energy has no radial gradient, so the first sum is free for its weight. */
    const vec parts[3] = {scaled ? (is_true ? weight : v_set(0)) : v_mul(error, score), v_mul(first, score),
                          v_mul(second, next_score)};
    UNROLL for (int i = 0; i < 3; i++) {
        float *sum = s->sums[i] + row * WIDTH;
        v_store(sum, lane ? v_add(parts[i], v_load(sum)) : parts[i]);
    }
    sums->error = v_add(sums->error, error);
    sums->pair_error = v_add(sums->pair_error, pair_error);
}

/* A context word's weight is the chance that gensim's shrunken window would hold it.
 * Returns the sum over the band. */
INLINE vec weigh_band(const Model *model, const Tile *tile, const Scratch *s, int lane) {
    static const float lane_position[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vec centre = v_load(lane_position + lane), sentence = v_load(tile->lane_sentence + lane);
    const vec reach = v_set((float)model->window + 1), zero = v_set(0), one = v_set(1);
    const vec slope = v_set(model->shrink_windows ? 1 / (float)model->window : 1);
    vec total = zero;
    for (int i = 0; i < tile->rows - model->noise_rows; i++) {
        const vec distance = v_abs(v_sub(v_set(tile->position[i]), centre));
        /* The centre itself, at distance 0, is no context. */
        vec weight = v_min(v_mul(v_sub(reach, distance), slope), v_min(distance, one));
        weight = v_if_equal(v_set(tile->sentence[i]), sentence, v_max(weight, zero));
        v_store(s->weights + i * LANES + lane, weight);
        total = v_add(total, weight);
    }
    return total;
}

/* Fill in G and the radial sums. `errors` gets each lane's sum of g. */
INLINE void weigh_terms(const Model *model, const Tile *tile, const Scratch *s, ByLane *errors,
                        const int measure, Loss *loss, Prefetcher *queue) {
    const int noise = model->noise_rows, rows = tile->rows;
    const float per_noise_row = (float)model->negative / (float)noise, energy = model->pair_energy;
    ByLane log_z;
    for (int lane = 0; lane < LANES; lane++) {
        log_z.single[lane] = model->normalisers[2 * (size_t)tile->centre[lane]];
        log_z.pair[lane] = model->normalisers[2 * (size_t)tile->centre[lane] + 1] + model->pair_shift;
    }
    for (int lane = 0; lane < LANES; lane += WIDTH) {
        const vec zero = v_set(0), contexts = weigh_band(model, tile, s, lane);
        const vec window = v_load(tile->lane_context + lane);
        LaneSums sums = {v_load(log_z.single + lane), v_load(log_z.pair + lane), zero, zero, zero};
        vec pairs = zero;
        for (int row = noise; row < rows; row++) {
            /* Each of the two words picks the other in proportion to its weight, from the rest
             * of the window: a b / (window - a) + a b / (window - b). */
            const int next = tile->next[row];
            const vec a = v_load(s->weights + (row - noise) * LANES + lane);
            const vec b = v_load(s->weights + (next - noise) * LANES + lane);
            const vec picks = v_add(v_reciprocal(v_sub(window, a)), v_reciprocal(v_sub(window, b)));
            const vec scale = v_set(tile->pair_scale[row - noise] * model->pair_weight);
            const vec pair = v_mul(v_mul(a, b), v_mul(picks, scale));
            pairs = v_add(pairs, pair);
            add_terms(s, &sums, row, next, lane, a, pair, energy, model->scaled, 1, measure);
            if (row % 4 == 0) prefetch_vector(queue);
        }
        const vec weight = v_mul(contexts, v_set(per_noise_row));
        const vec pair = v_mul(pairs, v_set((float)NOISE_PAIRS / (float)noise));
        for (int row = 0; row < noise; row++) {
            add_terms(s, &sums, row, tile->next[row], lane, weight, pair, energy, model->scaled, 0, measure);
            if (row % 4 == 0) prefetch_vector(queue);
        }
        v_store(errors->single + lane, sums.error);
        v_store(errors->pair + lane, sums.pair_error);
        if (measure) {
            loss->loss += v_sum(sums.loss);
            loss->contexts += v_sum(contexts);
        }
    }
    for (int at = 0; at < rows * LANES; at += WIDTH)
        v_store(s->pulls + at, v_add(v_load(s->pulls + at), v_load(s->pair_pulls + at)));
}

/* Fill in `radial`, the factor of each row in its own gradient, and `pair_radial`, which times both
 * scales is that of each of a pair's rows in the other's. */
INLINE void find_radial_factors(const Model *model, const Tile *tile, const Scratch *s) {
    const int rows = tile->rows;
    for (int row = 0; row < rows; row += WIDTH) {
        const vec own = v_sum_each(s->sums[0] + row * WIDTH), length = v_load(s->pair_length + row);
        const vec first = v_sum_each(s->sums[1] + row * WIDTH), second = v_sum_each(s->sums[2] + row * WIDTH);
        const vec pair = v_div(v_add(first, second), v_mul(length, length)), dot = v_load(s->pair_dot + row);
        v_store(s->radial + row,
                model->scaled ? v_mul(own, v_set(-model->rule.decay)) : v_div(own, v_load(s->energy_factor + row)));
        v_store(s->pair_radial + row, pair);
        v_store(s->first_radial + row, v_fma(pair, dot, first));
        v_store(s->second_radial + row, v_fma(pair, dot, second));
    }
    /* A scale that follows the row's length takes away half of the gradient's part along the row. */
    const float lost = model->scaled ? 0.5f : 0;
    for (int row = 0; row < rows; row++) {
        const int previous = tile->previous[row];
        const float pairs = s->scale[row] * s->scale[row] * (s->pair_radial[row] + s->pair_radial[previous]);
        const float along = (s->first_radial[row] + s->second_radial[previous]) / s->squared[row];
        s->radial[row] += pairs - lost * (pairs + along);
    }
}

/* Draw each centre's two vectors together. */
INLINE void tie_vectors(const Model *model, const Tile *tile, const Scratch *s) {
    for (int row = model->noise_rows; row < tile->rows; row++) {
        const int lane = (int)tile->position[row - model->noise_rows];
        if (lane < 0 || lane >= tile->lanes) continue;
        const float squares = model->history[tile->word[row]].context_squares;
        const float score = s->scores[row * LANES + lane];
        const float pull = model->rule.tie * MAX(score, 0) / sqrtf(1 + squares / model->rule.context_start);
        s->pulls[row * LANES + lane] += pull;
        s->radial[row] -= pull * score / s->squared[row];
    }
}

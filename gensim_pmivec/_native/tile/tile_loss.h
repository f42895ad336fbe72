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

/* The single term of `row`, and the pair term of `row` and its next. */
INLINE void add_terms(const Scratch *s, LaneSums *sums, int row, int next, int lane, vec weight,
                      vec pair_weight, const int is_true, const int measure) {
    const RowTerms *own = &s->terms[row];
    const vec score = v_load(s->scores + row * LANES + lane), next_score = v_load(s->scores + next * LANES + lane);
    const vec factor = v_set(own->factor);
    const vec pair_energy = v_fma(v_set(own->pair_factor), score, v_mul(v_set(own->next_pair_factor), next_score));
    const vec error = term_error(v_sub(v_add(sums->log_z, v_set(own->offset)), v_mul(factor, score)),
                                 weight, is_true, measure, &sums->loss);
    const vec pair_error = term_error(v_sub(v_add(sums->pair_log_z, v_set(own->pair_offset)), pair_energy),
                                      pair_weight, is_true, measure, &sums->loss);
    v_store(s->pulls + row * LANES + lane, v_mul(error, factor));
    v_store(s->pair_errors + row * LANES + lane, pair_error);
    sums->error = v_add(sums->error, error);
    sums->pair_error = v_add(sums->pair_error, pair_error);
}

/* A context word's weight is the chance that gensim's shrunken window would hold it, unless it is adjacent.
 * Returns the sum over the band. */
INLINE vec weigh_band(const Model *model, const Tile *tile, const Scratch *s, int lane) {
    static const float lane_position[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vec centre = v_load(lane_position + lane), sentence = v_load(tile->lane_sentence + lane);
    const vec reach = v_set((float)model->window + 1), zero = v_set(0), one = v_set(1);
    const vec slope = v_set(model->shrink_windows ? 1 / (float)model->window : 1);
    const vec extra = v_set(model->adjacent_weight - 1);
    vec total = zero;
    for (int i = 0; i < tile->rows - model->noise_rows; i++) {
        const vec distance = v_abs(v_sub(v_set(tile->position[i]), centre));
        /* The centre itself, at distance 0, is no context. */
        vec weight = v_min(v_mul(v_sub(reach, distance), slope), v_min(distance, one));
        weight = v_add(weight, v_if_equal(distance, one, extra));
        weight = v_if_equal(v_set(tile->sentence[i]), sentence, v_max(weight, zero));
        v_store(s->weights + i * LANES + lane, weight);
        total = v_add(total, weight);
    }
    return total;
}

/* Fill in the pairs' g, and the single terms' part of G. `errors` gets each lane's sum of g. */
INLINE void weigh_terms(const Model *model, const Tile *tile, const Scratch *s, ByLane *errors,
                        const int measure, Outcome *loss, Prefetcher *queue) {
    const int noise = model->noise_rows, rows = tile->rows;
    const float per_noise_row = (float)model->negative / (float)noise;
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
            add_terms(s, &sums, row, next, lane, a, pair, 1, measure);
            if (row % 4 == 0) prefetch_vector(queue);
        }
        const vec weight = v_mul(contexts, v_set(per_noise_row));
        const vec pair = v_mul(pairs, v_set((float)NOISE_PAIRS / (float)noise));
        for (int row = 0; row < noise; row++) {
            add_terms(s, &sums, row, tile->next[row], lane, weight, pair, 0, measure);
            if (row % 4 == 0) prefetch_vector(queue);
        }
        v_store(errors->single + lane, sums.error);
        v_store(errors->pair + lane, sums.pair_error);
        if (measure) {
            loss->loss += v_sum(sums.loss);
            loss->contexts += v_sum(contexts);
        }
    }
}

/* Add the pairs' part to G, and find the radial factors: that of each row in its own gradient, and
 * that of each of a pair's rows in the other's. */
INLINE void finish_factors(const Model *model, const Tile *tile, const Scratch *s) {
    const int rows = tile->rows;
    for (int row = 0; row < rows; row++) {
        const int next = tile->next[row], previous = tile->previous[row];
        const vec factor = v_set(s->terms[row].pair_factor), next_factor = v_set(s->terms[row].next_pair_factor);
        const vec previous_factor = v_set(s->terms[previous].next_pair_factor);
        vec own = v_set(0), pair = own;
        UNROLL for (int lane = 0; lane < LANES; lane += WIDTH) {
            const vec score = v_load(s->scores + row * LANES + lane), single = v_load(s->pulls + row * LANES + lane);
            const vec error = v_load(s->pair_errors + row * LANES + lane), first = v_mul(error, factor);
            const vec both = v_fma(v_load(s->pair_errors + previous * LANES + lane), previous_factor, first);
            v_store(s->pulls + row * LANES + lane, v_add(single, both));
            pair = v_fma(v_mul(error, next_factor), v_load(s->scores + next * LANES + lane), v_fma(first, score, pair));
            /* A scale that follows the row's length takes away half of the pairs' gradient along the row. */
            own = v_fma(model->scaled ? v_mul(both, v_set(-0.5f)) : single, score, own);
            if (row >= model->noise_rows)
                own = v_fma(v_load(s->weights + (row - model->noise_rows) * LANES + lane),
                            v_set(-model->rule.decay * s->squared[row]), own);
        }
        v_store(s->sums[0] + row * WIDTH, own), v_store(s->sums[1] + row * WIDTH, pair);
    }
    for (int row = 0; row < rows; row += WIDTH) {
        const vec length = v_load(s->pair_length + row);
        v_store(s->radial + row, v_sum_each(s->sums[0] + row * WIDTH));
        v_store(s->pair_radial + row, v_div(v_sum_each(s->sums[1] + row * WIDTH), v_mul(length, length)));
    }
    const float lost = model->scaled ? 0.5f : 0;
    for (int row = 0; row < rows; row++) {
        const int previous = tile->previous[row];
        const float ahead = s->pair_radial[row], behind = s->pair_radial[previous];
        const float along = s->radial[row] - lost * (ahead * s->pair_dot[row] + behind * s->pair_dot[previous]);
        s->radial[row] = along / s->squared[row] + (1 - lost) * s->scale[row] * s->scale[row] * (ahead + behind);
    }
}

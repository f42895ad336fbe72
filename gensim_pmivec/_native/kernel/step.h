/* From the sums of rows to gradients, their step sizes and new weights, by the rule of _core/step_rule.py. */

#define LONGEST_NORMALISER_STEP 0.25f
/* After this many gradients of its size, a step at the default rate is always shorter than the bound. */
#define MANY_GRADIENTS 400

/* Add a token's own row, and any partners', to its sum of rows. Returns a vector that adds up to |gradient|^2. */
INLINE vec finish_gradient(const Scratch *s, int role, int t, const int has_partners, float *gradient, int dims) {
    const Model *model = s->model;
    const int at = s->halo + t, partner = at + s->tile->gap, reflected = model->reflected;
    const float by_row = role == AS_CONTEXT && !model->scale ? s->band.root[at] : 1;
    const float *inverse = s->band.inverse[role];
    const float *rows[3] = {row_of(model, role, s->band.words[at], dims), row_of(model, role, s->band.words[partner], dims),
                            row_of(model, role, s->noise.words[0], dims)};
    const vec factors[3] = {v_set(by_row * s->own_factor[role][t] * inverse[at]),
                            v_set(by_row * s->partner_factor[t] * inverse[partner]),
                            v_set(by_row * s->noise_partner_factor[t] * s->noise.inverse[role][0])};
    const vec unscale = v_set(by_row * s->unscale[role][t]);
    vec squares = v_set(0);
    UNROLL_ROW for (int d = 0; d < dims; d += WIDTH) {
        vec value = v_mul(v_load(gradient + d), d < reflected ? v_mul(unscale, signs_from(d, reflected)) : unscale);
        for (int i = 0; i < 1 + 2 * has_partners; i++) value = v_fma(factors[i], row_part(rows[i], d, dims), value);
        v_store(gradient + d, value);
        squares = v_fma(value, value, squares);
    }
    return squares;
}

INLINE vec bounded(vec change) {
    return v_max(v_min(change, v_set(LONGEST_NORMALISER_STEP)), v_set(-LONGEST_NORMALISER_STEP));
}

/* AdaGrad's step sizes for WIDTH tokens from t, whose gradients have these squared lengths. */
static void size_steps(const Scratch *s, int role, int t, vec squared, Steps *steps, Outcome *outcome) {
    const Model *model = s->model;
    const StepRule *rule = &model->rule;
    float before[WIDTH], initial[WIDTH], locks[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        const int32_t word = s->tile->words[t + i];
        before[i] = model->scalars[word].squares[role];
        initial[i] = model->constants[word].initial_squares;
        locks[i] = role == AS_CONTEXT ? model->constants[word].lock : 1;
    }
    const vec zero = v_set(0), one = v_set(1), contexts = v_load(s->contexts + t), total = v_add(v_load(before), squared);
    const vec adaptive = v_div(v_set(s->tile->alpha), v_sqrt(v_add(total, v_load(initial))));
    const vec wanted = v_mul(adaptive, v_set(role == AS_CONTEXT ? rule->context_rate : rule->word_rate));
    const vec longest = v_div(v_set(rule->longest_step), v_sqrt(v_max(squared, v_set(1e-30f))));
    const vec size = v_min(v_mul(wanted, v_load(locks)), longest);
    v_store(steps->sizes[role] + t, role == AS_CONTEXT && model->scale ? v_div(size, v_set(model->scale)) : size);
    v_store(steps->squares[role] + t, v_if_less(zero, v_load(locks), squared));
    if (role == roles_of(model) - 1) {
        const vec by = v_mul(adaptive, v_set(rule->normaliser_rate));
        v_store(steps->log_z + t, bounded(v_mul(by, v_load(steps->log_z + t))));
        v_store(steps->pair_log_z + t, bounded(v_mul(by, v_load(steps->pair_log_z + t))));
    }
    if (role == AS_CENTRE) return;
    v_store(steps->squares[AS_CENTRE] + t, contexts);
    const vec late = v_if_less(zero, contexts, v_if_less(v_mul(squared, v_set(MANY_GRADIENTS)), total, one));
    outcome->late_steps += v_sum(late);
    outcome->cut_steps += v_sum(v_if_equal(size, longest, late));
}

INLINE void finish_gradients(const Scratch *s, int role, Steps *steps, Outcome *outcome, int dims) {
    float *gradients = vectors_of(s->model, steps, role);
    for (int first = 0; first < s->tile->count; first += WIDTH) {
        for (int t = first; t < MIN(first + WIDTH, s->tile->count); t++) {
            float *gradient = gradients + t * padded(dims, WIDEST);
            v_store(s->partial + (t - first) * WIDTH, role == AS_CONTEXT && s->tile->gap
                                                          ? finish_gradient(s, role, t, 1, gradient, dims)
                                                          : finish_gradient(s, role, t, 0, gradient, dims));
        }
        size_steps(s, role, first, v_sum_each(s->partial), steps, outcome);
    }
}

/* row = keep row + size gradient */
INLINE void move_row(float *row, vec keep, const float *gradient, vec size, int dims) {
    UNROLL_ROW for (int d = 0; d < dims; d += WIDTH)
        set_row_part(row, d, dims, v_fma(size, v_load(gradient + d), v_mul(keep, row_part(row, d, dims))));
}

INLINE void move_token(const Model *model, int32_t word, int t, const Steps *steps, int dims) {
    const size_t place = (size_t)t * padded(dims, WIDEST);
    Scalars *scalars = &model->scalars[word];
    scalars->squares[AS_CONTEXT] += steps->squares[AS_CONTEXT][t];
    scalars->squares[AS_CENTRE] += steps->squares[AS_CENTRE][t];
    scalars->log_z += steps->log_z[t];
    scalars->pair_log_z += steps->pair_log_z[t];
    move_row(row_of(model, AS_CONTEXT, word, dims), v_set(1), vectors_of(model, steps, AS_CONTEXT) + place,
             v_set(steps->sizes[AS_CONTEXT][t]), dims);
    if (!model->rows[AS_CENTRE]) return;
    /* The Riemannian step: along the tangent, and back onto the sphere. */
    float *row = row_of(model, AS_CENTRE, word, dims);
    const float *gradient = vectors_of(model, steps, AS_CENTRE) + place;
    move_row(row, v_set(1), gradient, v_set(steps->sizes[AS_CENTRE][t]), dims);
    move_row(row, v_set(1 / sqrtf(v_sum(squares_of(row, dims)) + LEAST_SQUARED_LENGTH)), gradient, v_set(0), dims);
}

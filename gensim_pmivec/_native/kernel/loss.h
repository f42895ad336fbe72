/* From cosines to the factors of other rows in each token's gradient, for WIDTH tokens at a time.
 *
 * A token takes each role in turn, against the words of its window and against noise words. A term has an
 * energy E, and with x = exp(log Z + bias - E) and h = text_odds, the derivative of its log-likelihood by E is
 *     true term:   weight x / (h + x)
 *     noise term:  -weight / (h + x)
 * The second includes the importance weight of noise that was drawn from the text. Context gradients are
 * taken by X = |O| O, and centre gradients by I, before they are made tangent to the sphere. */

typedef struct {
    vec length, root, log_z, pair_log_z, text_odds, bias;
} Word;

INLINE Word words_at(const Words *words, int at) {
    return (Word){v_load(words->length + at),     v_load(words->root + at),      v_load(words->log_z + at),
                  v_load(words->pair_log_z + at), v_load(words->text_odds + at), v_load(words->bias + at)};
}

INLINE Word one_word(const Words *words, int at) {
    return (Word){v_set(words->length[at]),     v_set(words->root[at]),      v_set(words->log_z[at]),
                  v_set(words->pair_log_z[at]), v_set(words->text_odds[at]), v_set(words->bias[at])};
}

typedef struct {
    Word own;
    int at;            /* the place in the band */
    float *factors[2]; /* by role: a vector for each offset from -reach, and then for each noise word */
    vec centre_scale;  /* of the centre's gradient, where it joins the context's */
    vec along[2];      /* by role: the part of the gradient along the token's own unit row */
    vec radial;        /* the factor of its own unit context row */
    vec log_z_error, pair_log_z_error;
} Tokens;

/* The derivative by the energy. `weight` is negative for noise. `loss` may be NULL. */
INLINE vec term_error(vec energy, vec offset, vec text_odds, vec weight, const int is_true, vec *loss) {
    const vec exponent = v_sub(offset, energy), odds = v_rough_exp(exponent);
    if (loss && is_true) *loss = v_fma(weight, v_log1p(v_div(v_exp(exponent), text_odds)), *loss);
    if (loss && !is_true) *loss = v_sub(*loss, v_mul(v_div(weight, text_odds), v_log1p(v_div(text_odds, v_exp(exponent)))));
    return v_mul(is_true ? v_mul(weight, odds) : weight, v_reciprocal(v_add(text_odds, odds)));
}

INLINE void add_factor(float *factors, int row, vec value) {
    v_store(factors + row * WIDTH, v_add(v_load(factors + row * WIDTH), value));
}

/* Both single terms with one other word. */
INLINE void single_terms(Tokens *k, int row, Word other, vec context_cosine, vec centre_cosine, vec weight,
                         const int is_true, const int tied, vec *loss) {
    const vec as_context = term_error(v_mul(k->own.length, context_cosine), v_add(other.log_z, k->own.bias),
                                      k->own.text_odds, weight, is_true, NULL);
    const vec as_centre = term_error(v_mul(other.length, centre_cosine), v_add(k->own.log_z, other.bias),
                                     other.text_odds, weight, is_true, loss);
    const vec centre_factor = v_mul(as_centre, other.length);
    k->log_z_error = v_add(k->log_z_error, as_centre);
    k->along[AS_CENTRE] = v_fma(centre_factor, centre_cosine, k->along[AS_CENTRE]);
    if (tied) {
        v_store(k->factors[AS_CONTEXT] + row * WIDTH, v_fma(centre_factor, k->centre_scale, as_context));
        return;
    }
    k->along[AS_CONTEXT] = v_fma(as_context, context_cosine, k->along[AS_CONTEXT]);
    v_store(k->factors[AS_CONTEXT] + row * WIDTH, as_context);
    v_store(k->factors[AS_CENTRE] + row * WIDTH, centre_factor);
}

INLINE vec length_of_sum(vec a, vec b, vec cosine) {
    return v_sqrt(v_max(v_fma(v_mul(v_add(a, a), b), cosine, v_fma(a, a, v_mul(b, b))), v_set(1e-6f)));
}

INLINE vec pair_odds(const Model *model, Word a, Word b) {
    return v_mul(v_mul(a.text_odds, b.text_odds), v_set(model->pair_odds));
}

/* The pair term of the token as the centre of the words a and b, whose sum has this length. */
INLINE void centre_term(const Model *model, Tokens *k, Word a, int a_row, vec a_cosine, Word b, int b_row, vec b_cosine,
                        vec length, vec weight, const int is_true, const int tied, vec *loss) {
    const vec factor = v_mul(length, v_set(model->pair_energy));
    const vec energy = v_mul(factor, v_fma(a.root, a_cosine, v_mul(b.root, b_cosine)));
    const vec offset = v_add(k->own.pair_log_z, v_add(a.bias, b.bias));
    const vec error = term_error(energy, offset, pair_odds(model, a, b), weight, is_true, loss);
    const vec scaled = v_mul(v_mul(error, factor), k->centre_scale);
    k->pair_log_z_error = v_add(k->pair_log_z_error, error);
    k->along[AS_CENTRE] = v_fma(error, energy, k->along[AS_CENTRE]);
    add_factor(k->factors[!tied], a_row, v_mul(scaled, a.root));
    add_factor(k->factors[!tied], b_row, v_mul(scaled, b.root));
}

/* The token and one partner, as a pair of context words for several centres. */
typedef struct {
    Word partner;
    vec cosine, length; /* of the two, and of their sum */
    vec by_length;      /* the summed derivative by that length */
    vec along;          /* the part of the centres' factors along the token's row */
} Pair;

INLINE Pair pair_with(const Tokens *k, Word partner, vec cosine) {
    return (Pair){partner, cosine, length_of_sum(k->own.root, partner.root, cosine), v_set(0), v_set(0)};
}

INLINE void member_term(const Model *model, Tokens *k, Pair *pair, Word centre, int row, vec cosine, vec partners_cosine,
                        vec weight, const int is_true) {
    const vec scale = v_set(model->pair_energy), dot = v_fma(k->own.root, cosine, v_mul(pair->partner.root, partners_cosine));
    const vec offset = v_add(centre.pair_log_z, v_add(k->own.bias, pair->partner.bias));
    const vec error = v_mul(scale, term_error(v_mul(v_mul(scale, pair->length), dot), offset,
                                              pair_odds(model, k->own, pair->partner), weight, is_true, NULL));
    const vec factor = v_mul(error, v_div(pair->length, k->own.root));
    pair->by_length = v_fma(error, dot, pair->by_length);
    pair->along = v_fma(factor, cosine, pair->along);
    add_factor(k->factors[AS_CONTEXT], row, factor);
}

/* Returns the factor of the partner's unit row. By X, the gradient along the row is half of what it is by O. */
INLINE vec end_pair(Tokens *k, const Pair *pair) {
    const vec own = v_div(pair->by_length, pair->length), partner = v_mul(own, v_div(pair->partner.root, k->own.root));
    const vec along = v_fma(partner, pair->cosine, pair->along);
    k->radial = v_fma(v_sub(own, along), v_set(0.5f), k->radial);
    k->along[AS_CONTEXT] = v_add(k->along[AS_CONTEXT], along);
    return partner;
}

/* The probability that gensim's shrunken window would hold a word at this offset. */
INLINE vec window_weight(const Scratch *s, int t, int offset) {
    const Model *model = s->model;
    const vec room = v_fma(v_load(s->tile->strides + t), v_set((float)-ABS(offset)), v_set((float)model->window + 1));
    const vec slope = v_set(model->shrink_windows ? 1 / (float)model->window : 1);
    const vec weight = v_max(v_min(v_mul(room, slope), v_set(1)), v_set(0));
    return ABS(offset) == 1 ? v_mul(weight, v_set(model->adjacent_weight)) : weight;
}

INLINE vec in_sentence(const Scratch *s, int t, int offset, vec value) {
    return v_if_equal(v_load(s->tile->sentences + t), v_load(s->tile->sentences + t + offset), value);
}

INLINE void pair_terms(const Scratch *s, Tokens *k, int t, const int tied, vec *loss) {
    const Model *model = s->model;
    const int reach = s->tile->reach, gap = s->tile->gap, at = k->at, pairs = s->noise.count / 2;
    vec as_member = v_set(0), as_centre = v_set(0);
    Pair pair = pair_with(k, words_at(&s->band, at + gap), v_load(s->partner_cosines + at + MIN(gap, 0)));
    for (int e = MAX(gap, 0) - reach; e <= MIN(gap, 0) + reach; e++) {
        const int f = e - gap;
        if (!e || !f) continue;
        const vec both = v_mul(v_mul(window_weight(s, t, e), window_weight(s, t, f)), v_set(s->tile->pair_weight));
        /* A token is either member of a pair as often, and the gap has either sign as often. */
        const vec weight = in_sentence(s, t, e, both), member = in_sentence(s, t, gap, v_add(weight, weight));
        const vec centre = in_sentence(s, t, f, weight);
        const Word a = words_at(&s->band, at + e), b = words_at(&s->band, at + f);
        const vec length = length_of_sum(a.root, b.root, v_load(s->partner_cosines + at + MIN(e, f)));
        member_term(model, k, &pair, a, reach + e, v_load(window_cosines(s, at, e, tied)),
                    v_load(window_cosines(s, at + gap, f, tied)), member, 1);
        centre_term(model, k, a, reach + e, v_load(window_cosines(s, at + e, -e, tied)), b, reach + f,
                    v_load(window_cosines(s, at + f, -f, tied)), length, centre, 1, tied, loss);
        as_member = v_add(as_member, member);
        as_centre = v_add(as_centre, centre);
    }
    v_store(s->partner_factor + t, end_pair(k, &pair));

    /* As a member, it has noise word 0 for its partner, and the odd noise words for centres. */
    pair = pair_with(k, one_word(&s->noise, 0), v_load(s->noise_partner_cosines + t));
    as_member = v_mul(as_member, v_set(-1 / (float)pairs));
    as_centre = v_mul(as_centre, v_set(-1 / (float)pairs));
    for (int n = 0; n < 2 * pairs; n += 2) {
        const int row = 2 * reach + 1 + n;
        const float *of_context = s->noise_cosines[AS_CONTEXT] + n * TOKENS + t, *of_centre = s->noise_cosines[!tied] + n * TOKENS + t;
        const Word even = one_word(&s->noise, n), odd = one_word(&s->noise, n + 1);
        member_term(model, k, &pair, odd, row + 1, v_load(of_context + TOKENS), v_set(s->noise_between[n]), as_member, 0);
        centre_term(model, k, even, row, v_load(of_centre), odd, row + 1, v_load(of_centre + TOKENS),
                    v_set(s->noise_pair_lengths[n]), as_centre, 0, tied, loss);
    }
    v_store(s->noise_partner_factor + t, end_pair(k, &pair));
}

/* Quantize the factors, scaled so that no sum of rows can overflow.
 * Noise pushes about as hard as the window pulls. So the window's total is the control variate's coefficient. */
INLINE void pack_factors(const Scratch *s, int role, int t) {
    const int offsets = 2 * s->tile->reach + 1, noise = s->noise.count;
    const float *factors = s->factors[role];
    vec control = v_set(0), size = v_set(1e-20f);
    for (int row = 0; row < offsets; row++) control = v_add(control, v_load(factors + row * WIDTH));
    for (int row = 0; row < offsets + noise; row++) size = v_add(size, v_abs(v_load(factors + row * WIDTH)));
    size = v_add(size, v_abs(control));
    const vec scale = v_div(v_set(FULL_SCALE), size), zero = v_quantize(v_set(0), v_set(0));
    v_store(s->unscale[role] + t, v_mul(size, v_set(TO_COSINE)));
    vec last = zero;
    for (int row = -2; row < offsets + 3; row++) {
        const vec next = row >= 0 && row < offsets ? v_quantize(v_load(factors + row * WIDTH), scale) : zero;
        p_store(s->window_factors[role] + (row + 2) * TOKENS + t, p_zip(last, next));
        last = next;
    }
    factors += offsets * WIDTH;
    for (int n = 0; n < noise; n += 2)
        p_store(s->noise_factors[role] + n / 2 * TOKENS + t,
                p_zip(v_quantize(v_load(factors + n * WIDTH), scale), v_quantize(v_load(factors + (n + 1) * WIDTH), scale)));
    p_store(s->noise_factors[role] + noise / 2 * TOKENS + t, p_zip(v_quantize(control, scale), zero));
}

/* A shorter row turns as slowly as one of this length. */
#define LEAST_TURNING_LENGTH 0.25f

INLINE void weigh_tokens(const Scratch *s, int t, const int tied, const int measure, Steps *steps, Outcome *outcome,
                         Prefetcher *queue) {
    const StepRule *rule = &s->model->rule;
    const int reach = s->tile->reach, at = s->halo + t;
    const vec zero = v_set(0);
    Tokens k = {words_at(&s->band, at), at, {s->factors[AS_CONTEXT], s->factors[!tied]}, v_set(1), {zero, zero}, zero, zero, zero};
    vec total_loss = zero, *loss = measure ? &total_loss : NULL;
    vec contexts = zero;
    if (tied) k.centre_scale = v_div(v_set(1), v_max(k.own.length, v_set(LEAST_TURNING_LENGTH)));
    v_store(k.factors[AS_CONTEXT] + reach * WIDTH, zero);
    v_store(k.factors[AS_CENTRE] + reach * WIDTH, zero);
    for (int e = -reach; e <= reach; e++) {
        if (!e) continue;
        const vec weight = in_sentence(s, t, e, window_weight(s, t, e));
        contexts = v_add(contexts, weight);
        single_terms(&k, reach + e, words_at(&s->band, at + e), v_load(window_cosines(s, at, e, tied)),
                     v_load(window_cosines(s, at + e, -e, tied)), weight, 1, tied, loss);
    }
    const vec weight = v_mul(contexts, v_set(-1 / (float)s->noise.count));
    for (int n = 0; n < s->noise.count; n++) {
        if (n % (4 * WIDEST / WIDTH) == 0) prefetch_word(queue);
        single_terms(&k, 2 * reach + 1 + n, one_word(&s->noise, n), v_load(s->noise_cosines[AS_CONTEXT] + n * TOKENS + t),
                     v_load(s->noise_cosines[!tied] + n * TOKENS + t), weight, 0, tied, loss);
    }
    if (s->tile->gap) pair_terms(s, &k, t, tied, loss);

    k.radial = v_fma(v_mul(contexts, k.own.length), v_set(-rule->decay), k.radial);
    if (tied) k.radial = v_sub(k.radial, v_mul(k.along[AS_CENTRE], k.centre_scale));
    else v_store(s->own_factor[AS_CENTRE] + t, v_sub(zero, k.along[AS_CENTRE]));
    /* By O, the gradient is |O| times that by X, with its part along the row doubled. */
    if (!tied && !s->model->scale) k.radial = v_add(k.radial, v_add(k.radial, k.along[AS_CONTEXT]));
    v_store(s->own_factor[AS_CONTEXT] + t, k.radial);
    v_store(s->contexts + t, contexts);
    v_store(steps->log_z + t, v_sub(zero, k.log_z_error));
    v_store(steps->pair_log_z + t, v_sub(zero, k.pair_log_z_error));
    for (int role = 0; role <= !tied; role++) pack_factors(s, role, t);
    if (measure) outcome->loss += v_sum(total_loss), outcome->contexts += v_sum(contexts);
}

static void weigh_tile(const Scratch *shared, int measure, Steps *steps, Outcome *outcome, Prefetcher *queue) {
    const Scratch copy = *shared, *s = &copy; /* so that the compiler knows that no store can change it */
    const int tied = roles_of(s->model) == 1;
    for (int t = 0; t < s->tile->count; t += WIDTH) {
        if (measure) weigh_tokens(s, t, tied, 1, steps, outcome, queue);
        else if (tied) weigh_tokens(s, t, 1, 0, steps, outcome, queue);
        else weigh_tokens(s, t, 0, 0, steps, outcome, queue);
    }
}

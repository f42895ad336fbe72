/* From gradients to new weights, by the rule of _core/step_rule.py. */

#define LONGEST_NORMALISER_STEP 0.25f

typedef struct {
    StepScratch memory;
    int count, part, parts;
} Moves;

/* List a gradient, or add it to the one that its word has already. */
INLINE void add_move(Moves *list, int32_t word, float *gradient, int floats, int in_text) {
    /* Neighbouring words share cache lines, so they go to the same part. */
    const uint32_t group = (uint32_t)(word >> 4) * 2654435761u;
    if ((int)((uint64_t)group * (uint32_t)list->parts >> 32) != list->part) return;
    Move *moves = list->memory.moves;
    int32_t *slots = list->memory.slots;
    const int bits = list->memory.slot_bits;
    uint32_t slot = (uint32_t)word * 2246822519u >> (32 - bits);
    while (slots[slot] && moves[slots[slot] - 1].word != word) slot = (slot + 1) & ((1u << bits) - 1);
    if (slots[slot]) {
        Move *move = &moves[slots[slot] - 1];
        combine(move->gradient, 1, move->gradient, 1, gradient, floats);
        move->in_text |= in_text;
    } else {
        moves[list->count] = (Move){gradient, word, in_text, slot};
        slots[slot] = ++list->count;
    }
}

/* Empty the table, and repeat the last move until the list is a whole number of vectors long. */
INLINE int finish_moves(Moves *list) {
    const int count = list->count;
    Move *moves = list->memory.moves;
    for (int i = 0; i < count; i++) list->memory.slots[moves[i].slot] = 0;
    for (int i = count; i % WIDTH; i++) moves[i] = moves[count - 1];
    list->count = 0;
    return count;
}

/* What to multiply a gradient of this squared length by, given the sum of the squares before it. */
INLINE vec step_size(vec rate, float start, vec before, vec squared, float longest) {
    const vec adaptive = v_div(rate, v_sqrt(v_add(v_add(before, squared), v_set(start))));
    return v_min(adaptive, v_div(v_set(longest), v_sqrt(v_max(squared, v_set(LEAST_SQUARED_LENGTH)))));
}

INLINE void move_rows(const Model *model, const Move *moves, int count, float alpha, const int dims) {
    const StepRule *rule = &model->rule;
    for (int first = 0; first < count; first += WIDTH, moves += WIDTH) {
        float sums[WIDTH * WIDTH], rates[WIDTH], before[WIDTH], squared[WIDTH], steps[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            History *history = &model->history[moves[i].word];
            if (moves[i].in_text && !(history->met > 0)) history->met = 1;
            /* A word that has only been noise would only be pushed away from everything. */
            rates[i] = history->met > 0 ? alpha * rule->context_rate * model->terms[moves[i].word].lock : 0;
            before[i] = history->context_squares;
            v_store(sums + i * WIDTH, products(moves[i].gradient, moves[i].gradient, padded(dims, WIDTH)));
        }
        v_store(squared, v_sum_each(sums));
        v_store(steps, step_size(v_load(rates), rule->context_start, v_load(before), v_load(squared), rule->longest_step));
        for (int i = 0; i < MIN(WIDTH, count - first); i++) {
            if (!(rates[i] > 0)) continue;
            float *vector = model->context + (size_t)moves[i].word * dims;
            combine(vector, 1, vector, steps[i], moves[i].gradient, dims);
            model->history[moves[i].word].context_squares = before[i] + squared[i];
        }
    }
}

/* The Riemannian step: along the gradient's part that is tangent to the sphere, then back onto it. */
INLINE void move_lanes(const Model *model, const Move *moves, int count, float alpha, const int dims) {
    const StepRule *rule = &model->rule;
    for (int first = 0; first < count; first += WIDTH, moves += WIDTH) {
        float sums[3][WIDTH * WIDTH], before[WIDTH], after[WIDTH], by_vector[WIDTH], by_gradient[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            const float *vector = model->word + (size_t)moves[i].word * dims;
            vec xx = v_set(0), xg = xx, gg = xx;
            for (int d = 0; d < dims; d += WIDTH) {
                const vec x = d + WIDTH <= dims ? v_load(vector + d) : v_load_first(vector + d, dims - d);
                const vec g = v_load(moves[i].gradient + d);
                xx = v_fma(x, x, xx), xg = v_fma(x, g, xg), gg = v_fma(g, g, gg);
            }
            v_store(sums[0] + i * WIDTH, xx), v_store(sums[1] + i * WIDTH, xg), v_store(sums[2] + i * WIDTH, gg);
            before[i] = model->history[moves[i].word].word_squares;
        }
        /* |I| is measured, not taken for 1, so that rounding and races do not add up. */
        const vec least = v_set(LEAST_SQUARED_LENGTH), one = v_set(1);
        const vec xx = v_max(v_sum_each(sums[0]), least), xg = v_sum_each(sums[1]), gg = v_sum_each(sums[2]);
        const vec along = v_div(xg, xx);
        const vec tangent = v_max(v_sub(gg, v_mul(along, xg)), v_fma(gg, v_set(1e-6f), least));
        const vec step = step_size(v_set(alpha * rule->word_rate), rule->word_start, v_load(before), tangent, rule->longest_step);
        const vec shrink = v_div(one, v_sqrt(v_fma(v_mul(step, step), tangent, xx)));
        v_store(by_vector, v_mul(shrink, v_sub(one, v_mul(step, along))));
        v_store(by_gradient, v_mul(shrink, step));
        v_store(after, v_add(v_load(before), tangent));
        float steps[WIDTH];
        v_store(steps, v_mul(step, v_set(rule->normaliser_rate / rule->word_rate)));
        for (int i = 0; i < MIN(WIDTH, count - first); i++) {
            const size_t word = (size_t)moves[i].word;
            float *vector = model->word + word * dims;
            combine(vector, by_vector[i], vector, by_gradient[i], moves[i].gradient, dims);
            model->history[word].word_squares = after[i];
            for (int k = 0; k < 2; k++) {
                const float change = steps[i] * moves[i].gradient[padded(dims, WIDTH) + k];
                model->normalisers[2 * word + k] += MAX(MIN(change, LONGEST_NORMALISER_STEP), -LONGEST_NORMALISER_STEP);
            }
        }
    }
}

INLINE void take_sized_steps(const Model *model, const Tile *tiles, float *gradients, int count, int part,
                             int parts, void *memory, const int dims) {
    const int stride = padded(dims, WIDTH), per_lane = lane_floats(dims, WIDTH);
    const size_t per_tile = gradient_floats(model->noise_rows, dims);
    Moves list = {lay_out_steps(model->noise_rows, count, memory), 0, part, parts};
    float alpha = 0;
    for (int t = 0; t < count; t++) {
        if (tiles[t].lanes) alpha = tiles[t].alpha;
        for (int lane = 0; lane < tiles[t].lanes; lane++)
            add_move(&list, tiles[t].centre[lane], gradients + t * per_tile + lane * per_lane, per_lane, 1);
    }
    move_lanes(model, list.memory.moves, finish_moves(&list), alpha, dims);
    for (int t = 0; t < count; t++) {
        float *of_rows = gradients + t * per_tile + LANES * per_lane;
        for (int row = 0; row < tiles[t].rows; row++)
            add_move(&list, tiles[t].word[row], of_rows + row * stride, stride, row >= model->noise_rows);
    }
    move_rows(model, list.memory.moves, finish_moves(&list), alpha, dims);
}

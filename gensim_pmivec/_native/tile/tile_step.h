/* From gradients to new weights, by the rule of _core/step_rule.py. */

#define LONGEST_NORMALISER_STEP 0.25f
/* After this many gradients of its size, a step at the default rate is always shorter than the bound. */
#define MANY_GRADIENTS 400
enum { MOVES_AHEAD = 4 };

typedef struct {
    StepScratch memory;
    Held *held;
    int hot_words, count, part, parts;
} Moves;

/* List a gradient, or add it to the one that its word has already. A hot word's is held back. */
INLINE void add_move(Moves *list, int side, int32_t word, float *gradient, int floats, int in_text) {
    if (word < list->hot_words) {
        float *sum = list->held->sums[side] + word * floats;
        uint8_t *seen = &list->held->seen[side][word];
        combine(sum, (float)(*seen & 1), sum, 1, gradient, floats);
        *seen |= (uint8_t)(1 | in_text << 1);
        return;
    }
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

/* Empty the table, and list the held sums if they are released. Then repeat the last move until the list
 * is a whole number of vectors long. */
INLINE int finish_moves(Moves *list, int side, int floats) {
    int count = list->count;
    Move *moves = list->memory.moves;
    Held *held = list->held;
    for (int i = 0; i < count; i++) list->memory.slots[moves[i].slot] = 0;
    for (int word = 0; word < list->hot_words && held->release; word++) {
        const int seen = held->seen[side][word];
        if (seen) moves[count++] = (Move){held->sums[side] + word * floats, word, seen >> 1, 0};
        held->seen[side][word] = 0;
    }
    for (int i = count; i % WIDTH; i++) moves[i] = moves[count - 1];
    list->count = 0;
    return count;
}

/* In a step of many tiles, vectors and gradients have left the nearer caches by the time that they are used. */
INLINE void prefetch_move(const Move *move, const float *vectors, const int dims) {
    prefetch_bytes(move->gradient, dims * (int)sizeof(float));
    prefetch_bytes(vectors + (size_t)move->word * dims, dims * (int)sizeof(float));
}

INLINE void move_rows(const Model *model, const Move *moves, int count, float alpha, int is_cold, Outcome *outcome,
                      const int dims) {
    const StepRule *rule = &model->rule;
    int late = 0, cut = 0;
    for (int first = 0; first < count; first += WIDTH, moves += WIDTH) {
        float sums[WIDTH * WIDTH], before[WIDTH], locks[WIDTH], squared[WIDTH], adaptive[WIDTH], longest[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            if (is_cold && first + i + MOVES_AHEAD < count) {
                prefetch_move(&moves[i + MOVES_AHEAD], model->context, dims);
                PREFETCH(model->accumulators + moves[i + MOVES_AHEAD].word);
            }
            v_store(sums + i * WIDTH, products(moves[i].gradient, moves[i].gradient, padded(dims, WIDTH)));
            before[i] = model->accumulators[moves[i].word].context_squares;
            locks[i] = model->terms[moves[i].word].lock;
        }
        const vec gg = v_sum_each(sums), total = v_add(v_add(v_load(before), gg), v_set(rule->start));
        v_store(squared, gg);
        v_store(adaptive, v_div(v_mul(v_load(locks), v_set(alpha * rule->context_rate)), v_sqrt(total)));
        v_store(longest, v_div(v_set(rule->longest_step), v_sqrt(v_max(gg, v_set(1e-30f)))));
        for (int i = 0; i < MIN(WIDTH, count - first); i++) {
            Accumulators *accumulators = &model->accumulators[moves[i].word];
            if (!(accumulators->met > 0)) {
                /* A word that has only been noise would only be pushed away from everything. */
                if (!moves[i].in_text) continue;
                accumulators->met = 1;
            }
            if (!(locks[i] > 0)) continue;
            accumulators->context_squares = before[i] + squared[i];
            const int is_late = before[i] + squared[i] > MANY_GRADIENTS * squared[i];
            late += is_late;
            cut += is_late & (adaptive[i] > longest[i]);
            float *vector = model->context + (size_t)moves[i].word * dims;
            combine(vector, 1, vector, MIN(adaptive[i], longest[i]), moves[i].gradient, dims);
        }
    }
    outcome->late_steps += late;
    outcome->cut_steps += cut;
}

/* The Riemannian step: along the gradient's part that is tangent to the sphere, then back onto it. */
INLINE void move_lanes(const Model *model, const Move *moves, int count, float alpha, int is_cold, const int dims) {
    const StepRule *rule = &model->rule;
    for (int first = 0; first < count; first += WIDTH, moves += WIDTH) {
        float sums[3][WIDTH * WIDTH], before[WIDTH], after[WIDTH], by_vector[WIDTH], by_gradient[WIDTH];
        for (int i = 0; i < WIDTH; i++) {
            const float *vector = model->word + (size_t)moves[i].word * dims;
            if (is_cold && first + i + MOVES_AHEAD < count) prefetch_move(&moves[i + MOVES_AHEAD], model->word, dims);
            vec xx = v_set(0), xg = xx, gg = xx;
            for (int d = 0; d < dims; d += WIDTH) {
                const vec x = d + WIDTH <= dims ? v_load(vector + d) : v_load_first(vector + d, dims - d);
                const vec g = v_load(moves[i].gradient + d);
                xx = v_fma(x, x, xx), xg = v_fma(x, g, xg), gg = v_fma(g, g, gg);
            }
            v_store(sums[0] + i * WIDTH, xx), v_store(sums[1] + i * WIDTH, xg), v_store(sums[2] + i * WIDTH, gg);
            before[i] = model->accumulators[moves[i].word].word_squares;
        }
        /* |I| is measured, not taken for 1, so that rounding and races do not add up. */
        const vec least = v_set(LEAST_SQUARED_LENGTH), one = v_set(1);
        const vec xx = v_max(v_sum_each(sums[0]), least), xg = v_sum_each(sums[1]), gg = v_sum_each(sums[2]);
        const vec along = v_div(xg, xx);
        const vec tangent = v_max(v_sub(gg, v_mul(along, xg)), v_fma(gg, v_set(1e-6f), least));
        const vec squares = v_add(v_load(before), tangent);
        const vec step = v_min(v_div(v_set(alpha * rule->word_rate), v_sqrt(v_add(squares, v_set(rule->start)))),
                               v_div(v_set(rule->longest_step), v_sqrt(tangent)));
        const vec shrink = v_div(one, v_sqrt(v_fma(v_mul(step, step), tangent, xx)));
        v_store(by_vector, v_mul(shrink, v_sub(one, v_mul(step, along))));
        v_store(by_gradient, v_mul(shrink, step));
        v_store(after, squares);
        float steps[WIDTH];
        v_store(steps, v_mul(step, v_set(rule->normaliser_rate / rule->word_rate)));
        for (int i = 0; i < MIN(WIDTH, count - first); i++) {
            const size_t word = (size_t)moves[i].word;
            float *vector = model->word + word * dims;
            combine(vector, by_vector[i], vector, by_gradient[i], moves[i].gradient, dims);
            model->accumulators[word].word_squares = after[i];
            for (int k = 0; k < 2; k++) {
                const float change = steps[i] * moves[i].gradient[padded(dims, WIDTH) + k];
                model->normalisers[2 * word + k] += MAX(MIN(change, LONGEST_NORMALISER_STEP), -LONGEST_NORMALISER_STEP);
            }
        }
    }
}

INLINE void take_sized_steps(const Model *model, const Tile *tiles, float *gradients, int count, int part,
                             int parts, Held *held, void *memory, Outcome *outcome, const int dims) {
    const int stride = padded(dims, WIDTH), per_lane = lane_floats(dims, WIDTH);
    const size_t per_tile = gradient_floats(model->noise_rows, dims);
    Moves list = {lay_out_steps(model->noise_rows, count, memory), held, held ? model->hot_words : 0, 0, part, parts};
    float alpha = 0;
    for (int t = 0; t < count; t++) {
        if (tiles[t].lanes) alpha = tiles[t].alpha;
        for (int lane = 0; lane < tiles[t].lanes; lane++)
            add_move(&list, 0, tiles[t].centre[lane], gradients + t * per_tile + lane * per_lane, per_lane, 1);
    }
    const int centres = finish_moves(&list, 0, per_lane);
    move_lanes(model, list.memory.moves, centres, alpha, count > 1, dims);
    for (int t = 0; t < count; t++) {
        float *of_rows = gradients + t * per_tile + LANES * per_lane;
        for (int row = 0; row < tiles[t].rows; row++)
            add_move(&list, 1, tiles[t].word[row], of_rows + row * stride, stride, row >= model->noise_rows);
    }
    const int contexts = finish_moves(&list, 1, stride);
    move_rows(model, list.memory.moves, contexts, alpha, count > 1, outcome, dims);
}

#include "plan.h"

/* SplitMix64 (Steele, Lea and Flood, 2014). */
INLINE uint64_t random_bits(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

INLINE int32_t below(uint64_t *state, int32_t bound) { return (int32_t)((random_bits(state) >> 32) * bound >> 32); }
INLINE float uniform(uint64_t *state) { return (float)(random_bits(state) >> 40) / (1 << 24); }

/* Sentences are told apart only from their neighbours, so their numbers may wrap round. */
INLINE void mark_sentence(Plan *plan, int32_t start, int32_t end, int32_t stride) {
    const float number = (float)(start & 0xFFFFF);
    for (int32_t at = start; at < end; at++) plan->sentences[at] = number, plan->strides[at] = (float)stride;
}

/* Deal a sentence's tokens at random into `stride` subsequences, and lay those end to end.
 * A token's neighbours in its subsequence are then a sample of its window. */
static void deal_sentence(Plan *plan, int32_t start, int32_t length, int32_t stride, uint64_t seed) {
    int32_t *words = plan->words + start, *copy = plan->spare, *places = plan->spare + length;
    memcpy(copy, words, (size_t)length * sizeof *copy);
    memset(places, 0, (size_t)(stride + 1) * sizeof *places);
    uint64_t random = seed;
    for (int32_t at = 0; at < length; at++) places[1 + below(&random, stride)]++;
    for (int32_t part = 0; part < stride; part++) {
        places[part + 1] += places[part];
        mark_sentence(plan, start + places[part], start + places[part + 1], stride);
    }
    random = seed;
    for (int32_t at = 0; at < length; at++) words[places[below(&random, stride)]++] = copy[at];
}

static void add_sentence(Plan *plan, int32_t length, uint64_t seed) {
    const int32_t span = MIN(plan->model->window, length - 1);
    plan->reach = MAX(plan->reach, MIN(span, MAX_REACH));
    if (span <= MAX_REACH) mark_sentence(plan, plan->count, plan->count + length, 1);
    else deal_sentence(plan, plan->count, length, (span + MAX_REACH - 1) / MAX_REACH, seed);
    plan->count += length;
}

INLINE void mark_padding(Plan *plan, int32_t start, int count) {
    for (int i = 0; i < count; i++) {
        plan->words[start + i] = 0;
        plan->sentences[start + i] = (float)(-1 - i);
        plan->strides[start + i] = 1;
    }
}

/* Returns 0 if an id is out of range. The sums are taken in blocks so short that they fit 32 bits. */
static int count_ids(Plan *plan, const int32_t *ids, int32_t count) {
    const uint32_t words = plan->model->words;
    uint32_t known = 0, is_bad = 0;
    plan->checksum = 0;
    for (int32_t first = 0; first < count; first += 4096) {
        uint32_t sum = 0;
        for (int32_t at = first; at < MIN(first + 4096, count); at++) {
            const uint32_t id = (uint32_t)ids[at], mixed = id * 2654435761u;
            sum += (mixed ^ mixed >> 15) >> 12;
            known += id < words;
            is_bad |= id + 1 > words;
        }
        plan->checksum += sum;
    }
    plan->known = (int32_t)known;
    return !is_bad;
}

int plan_batch(Plan *plan, const int32_t *ids, int32_t id_count, const int32_t *ends, int32_t sentences) {
    const uint32_t *keep = plan->model->keep, words = plan->model->words, last = plan->model->last_distinct;
    uint64_t random = plan->seed;
    int32_t at = 0;
    plan->kept = plan->count = 0;
    plan->reach = 1;
    random = random_bits(&random);
    for (int32_t s = 0; s < sentences; s++) {
        const int32_t end = ends[s];
        int32_t length = 0, *kept = plan->words + plan->count;
        if (end < at || end > id_count) return 0;
        for (; at < end; at++) {
            const uint32_t id = (uint32_t)ids[at];
            /* The high half of a congruential generator is enough here, and quicker. */
            random = random * 6364136223846793005u + 1442695040888963407u;
            kept[length] = (int32_t)id;
            length += (id < words) & ((uint32_t)(random >> 32) <= keep[MIN(id, last)]);
        }
        plan->kept += length;
        if (length > 1) add_sentence(plan, length, random);
    }
    mark_padding(plan, -MAX_HALO, MAX_HALO);
    mark_padding(plan, plan->count, MAX_HALO + TOKENS);
    return at == id_count && count_ids(plan, ids, id_count);
}

/* Noise is drawn along Weyl sequences, which give each word its share far more evenly than chance does.
 * Even and odd rows make the noise pairs, so they follow unrelated ones: of the golden ratio and of sqrt(2). */
static const uint64_t NOISE_STRIDES[2] = {0x9E3779B97F4A7C15u, 0x6A09E667F3BCC909u};

/* The high half is a column of the alias table, and the low half a height in that column. */
INLINE uint64_t place_in_table(uint64_t phase, uint32_t words) {
    return (phase >> 32) * words + ((phase & 0xFFFFFFFFu) * words >> 32);
}

static void draw_noise(const Plan *plan, int32_t number, Tile *tile) {
    const Model *model = plan->model;
    uint64_t random = ~plan->seed;
    for (int parity = 0; parity < 2; parity++) {
        const uint64_t stride = NOISE_STRIDES[parity], per_tile = stride * (uint64_t)(model->noise_rows / 2);
        uint64_t phase = random_bits(&random) + (uint64_t)number * per_tile;
        for (int row = parity; row < model->noise_rows; row += 2) {
            const uint64_t place = place_in_table(phase += stride, model->words);
            const NoiseColumn column = model->noise[place >> 32];
            const uint32_t is_own = -(uint32_t)((uint32_t)place < column.threshold);
            PREFETCH(model->noise + (place_in_table(phase + per_tile, model->words) >> 32));
            tile->noise[row] = (int32_t)(((uint32_t)(place >> 32) & is_own) | (column.alias & ~is_own));
        }
    }
}

static float window_weight(const Model *model, int offset, int reach) {
    const int distance = ABS(offset);
    if (distance == 0 || distance > reach) return 0;
    const float weight = model->shrink_windows ? (float)(model->window + 1 - distance) / (float)model->window : 1;
    return distance == 1 ? weight * model->adjacent_weight : weight;
}

static int draw_offset(const Model *model, int reach, uint64_t *random) {
    for (;;) {
        const int offset = below(random, 2 * reach + 1) - reach;
        if (uniform(random) * window_weight(model, 1, reach) < window_weight(model, offset, reach)) return offset;
    }
}

/* The gap is that of two words drawn from a window. The weight gives each context word of a full window one pair. */
static void draw_pairs(const Model *model, Tile *tile, uint64_t *random) {
    const int reach = tile->reach;
    float singles = 0, pairs = 0;
    while (!tile->gap) {
        tile->gap = draw_offset(model, reach, random);
        tile->gap -= draw_offset(model, reach, random);
    }
    for (int offset = -reach; offset <= reach; offset++) {
        const float weight = window_weight(model, offset, reach);
        singles += weight;
        pairs += weight * window_weight(model, offset - tile->gap, reach);
    }
    tile->pair_weight = model->pair_weight / model->pair_share * singles / pairs;
}

void plan_tile(const Plan *plan, int32_t number, Tile *tile) {
    const Model *model = plan->model;
    const int32_t first = number * TOKENS;
    const float done = (float)first / (float)plan->count;
    uint64_t random = plan->seed ^ (uint64_t)(number + 1) * 0xD1342543DE82EF95u;
    tile->words = plan->words + first;
    tile->sentences = plan->sentences + first;
    tile->strides = plan->strides + first;
    tile->count = MIN(plan->count - first, TOKENS);
    tile->reach = plan->reach;
    tile->alpha = plan->start_alpha + (plan->end_alpha - plan->start_alpha) * done;
    tile->gap = 0;
    tile->pair_weight = 0;
    if (model->pair_weight > 0 && uniform(&random) < model->pair_share) draw_pairs(model, tile, &random);
    draw_noise(plan, number, tile);
}

#include "plan.h"

/* SplitMix64 (Steele, Lea and Flood, 2014). */
INLINE uint64_t random_bits(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

INLINE int32_t below(uint32_t bits, uint32_t bound) { return (int32_t)((uint64_t)bits * bound >> 32); }

void seed_planner(Planner *planner, uint64_t seed) {
    planner->random = random_bits(&seed);
    for (int i = 0; i < 3; i++) planner->noise_phases[i] = random_bits(&planner->random);
    planner->turn = 0;
    planner->turns_apart = 1;
}

int32_t plan_batch(Planner *planner, const int32_t *ids, const int32_t *ends, int32_t sentences) {
    const uint32_t *keep = planner->model->keep;
    int32_t *words = planner->words;
    int32_t length = 0, kept = 0, kept_sentences = 0, at = 0;
    uint64_t random = random_bits(&planner->random);
    for (int32_t s = 0; s < sentences; s++) {
        int32_t start = length, end = ends[s];
        for (; at < end; at++) {
            int32_t id = ids[at];
            /* The high half of a congruential generator is enough here, and quicker. */
            random = random * 6364136223846793005u + 1442695040888963407u;
            words[length] = id;
            length += (id >= 0) & ((uint32_t)(random >> 32) <= keep[MAX(id, 0)]);
        }
        kept += length - start;
        if (length - start > 1) planner->ends[kept_sentences++] = length;
        else length = start;
    }
    planner->stop = length;
    planner->first = planner->centre = planner->sentence = planner->wide_piece = 0;
    return kept;
}

void deal_batch(Planner *whole, Planner *streams, int count) {
    const int64_t tiles = (whole->stop + LANES - 1) / LANES;
    int32_t sentence = 0;
    for (int i = 0; i < count; i++) {
        Planner *stream = &streams[i];
        *stream = *whole;
        stream->random = random_bits(&whole->random);
        stream->turn += (uint64_t)i;
        stream->turns_apart = (uint64_t)count;
        stream->first = stream->centre = (int32_t)(tiles * i / count * LANES);
        stream->stop = (int32_t)MIN(tiles * (i + 1) / count * LANES, whole->stop);
        while (stream->first < stream->stop && whole->ends[sentence] <= stream->first) sentence++;
        stream->sentence = sentence;
    }
    whole->turn += (uint64_t)tiles;
}

INLINE int32_t sentence_start(const Planner *planner, int32_t s) { return s ? planner->ends[s - 1] : 0; }

INLINE void pair_up(Tile *tile, int row, int partner) {
    tile->next[row] = (int16_t)partner;
    tile->previous[partner] = (int16_t)row;
}

/* Noise is drawn along Weyl sequences, which give each word its share far more evenly than
 * chance does. Neighbouring rows make the noise pairs, so they follow unrelated sequences:
 * multiples of the golden ratio and of the square roots of 2 and 3. */
static const uint64_t NOISE_STRIDES[3] = {0x9E3779B97F4A7C15u, 0x6A09E667F3BCC909u, 0xBB67AE8584CAA73Bu};

/* The high half is a column of the alias table, and the low half a height in that column. */
INLINE uint64_t place_in_table(uint64_t phase, uint32_t words) {
    return (phase >> 32) * words + ((phase & 0xFFFFFFFFu) * words >> 32);
}

/* Fill every second row, from `row` to `end`, with a tile's draws along one of the sequences. */
INLINE void draw_along(const Planner *planner, Tile *tile, int sequence, int row, int end) {
    const Model *model = planner->model;
    const uint64_t stride = NOISE_STRIDES[sequence], per_tile = stride * (uint64_t)((end - row + 1) / 2);
    for (uint64_t phase = planner->noise_phases[sequence] + planner->turn * per_tile; row < end; row += 2) {
        const uint64_t place = place_in_table(phase += stride, model->words);
        const NoiseColumn column = model->noise[place >> 32];
        const uint32_t is_own = -(uint32_t)((uint32_t)place < column.threshold);
        PREFETCH(model->noise + (place_in_table(phase + planner->turns_apart * per_tile, model->words) >> 32));
        tile->word[row] = (int32_t)(((uint32_t)(place >> 32) & is_own) | (column.alias & ~is_own));
    }
}

static void draw_noise(Planner *planner, Tile *tile) {
    const int rows = planner->model->noise_rows, paired = rows - rows % 2;
    draw_along(planner, tile, 0, 0, paired);
    draw_along(planner, tile, 1, 1, paired);
    draw_along(planner, tile, 2, paired, rows);
    planner->turn += planner->turns_apart;
    for (int row = 0; row < rows; row++) {
        tile->first_lane[row] = 0;
        tile->end_lane[row] = LANES;
        pair_up(tile, row, row + 1 < rows ? row + 1 : 0);
    }
}

/* The summed weight of the nearest `words` words on one side of a centre. */
INLINE float side_weight(const Model *model, int32_t words) {
    const float n = (float)words, extra = words ? model->adjacent_weight - 1 : 0;
    return extra + (model->shrink_windows ? n - n * (n - 1) * (0.5f / (float)model->window) : n);
}

/* Make lanes of the next centres, up to `end`, in sentence `s`. */
static void add_lanes(const Planner *planner, Tile *tile, int32_t s, int32_t end, int32_t band_start) {
    const Model *model = planner->model;
    const int32_t start = sentence_start(planner, s), last = planner->ends[s] - 1;
    int lane = tile->lanes;
    for (int32_t at = planner->centre + lane; at < end; at++, lane++) {
        int32_t left = MIN(at - start, model->window), right = MIN(last - at, model->window);
        tile->centre[lane] = planner->words[at];
        tile->lane_sentence[lane] = (float)(s - planner->sentence);
        tile->lane_context[lane] =
            left + right > 1 ? side_weight(model, left) + side_weight(model, right) : NO_PAIR;
        tile->first_row[lane] = model->noise_rows + (at - left - band_start);
        tile->end_row[lane] = model->noise_rows + (at + right + 1 - band_start);
    }
    tile->lanes = lane;
}

INLINE void add_row(const Planner *planner, Tile *tile, int row, int32_t at, int32_t s) {
    const int in_band = row - planner->model->noise_rows;
    tile->word[row] = planner->words[at];
    tile->position[in_band] = (float)(at - planner->centre);
    tile->sentence[in_band] = (float)(s - planner->sentence);
}

/* At window=1, only words two apart are ever in one window, so no other shift is drawn. */
INLINE float shift_chance(int shift, int widest, int window) {
    if (window == 1) return (float)(shift == widest);
    return (float)(2 * MAX(widest + 1 - shift, 0)) / (float)(widest * (widest + 1));
}

/* Add the words from `start` to `end` of sentence `s`, each paired with the one a random number
 * of places on, round a ring. Short shifts are likelier, as near words share more windows. */
static void add_run(Planner *planner, Tile *tile, int32_t s, int32_t start, int32_t end, int first_lane) {
    const Model *model = planner->model;
    const int count = end - start, base = tile->rows, window = MIN(model->window, MAX_BAND);
    const int widest = MIN(count - 1, 2 * window), end_lane = tile->lanes;
    const uint64_t bits = random_bits(&planner->random);
    const int drawn = 1 + MIN(below((uint32_t)bits, widest), below((uint32_t)(bits >> 32), widest + 1));
    const int shift = window == 1 ? widest : drawn;
    const float scale = 1 / (shift_chance(shift, widest, window) + shift_chance(count - shift, widest, window));
    for (int i = 0; i < count; i++) {
        const int row = base + i, lane = start + i - planner->centre;
        add_row(planner, tile, row, start + i, s);
        pair_up(tile, row, row + shift - (i + shift < count ? 0 : count));
        tile->pair_scale[row - model->noise_rows] = scale;
        tile->first_lane[row] = (int8_t)MAX(lane - window, first_lane);
        tile->end_lane[row] = (int8_t)MIN(lane + window + 1, end_lane);
    }
    tile->rows += count;
}

/* Up to LANES consecutive centres, of as many sentences as it takes, and their whole band. */
static void plan_narrow(Planner *planner, Tile *tile, int32_t band_start) {
    const int32_t last = MIN(planner->centre + LANES, planner->stop);
    int32_t s = planner->sentence, start = band_start;
    while (planner->centre + tile->lanes < last) {
        const int32_t end = MIN(planner->ends[s], last);
        const int32_t band_end = end + MIN(planner->ends[s] - end, planner->model->window);
        const int first_lane = tile->lanes;
        if (band_end - band_start > MAX_BAND) break;
        add_lanes(planner, tile, s, end, band_start);
        add_run(planner, tile, s, start, band_end, first_lane);
        start = band_end;
        s += end == planner->ends[s];
    }
    planner->centre += tile->lanes;
    planner->sentence = s;
}

/* A band too wide for a tile is shuffled and dealt into several, each with noise words of its
 * own. Neighbours in the shuffle are the pairs, so every pair is as likely as any other. */
static void plan_wide(Planner *planner, Tile *tile, int32_t band_start, int32_t band_end, int32_t end) {
    const int32_t rows = band_end - band_start, pieces = (rows + MAX_BAND - 1) / MAX_BAND;
    const int32_t from = (int32_t)((int64_t)rows * planner->wide_piece / pieces);
    const int count = (int)((int64_t)rows * (planner->wide_piece + 1) / pieces) - from;
    const int base = tile->rows;
    int32_t *shuffled = planner->shuffled;
    if (planner->wide_piece == 0)
        for (int32_t i = 0; i < rows; i++) shuffled[i] = band_start + i;
    add_lanes(planner, tile, planner->sentence, end, band_start);
    for (int i = 0; i < count; i++) {
        const int32_t pick = from + i + below((uint32_t)random_bits(&planner->random), rows - from - i);
        add_row(planner, tile, base + i, shuffled[pick], planner->sentence);
        shuffled[pick] = shuffled[from + i];
        pair_up(tile, base + i, base + (i + 1) % count);
        tile->pair_scale[i] = (float)(rows - 1) / 2;
        tile->first_lane[base + i] = 0;
        tile->end_lane[base + i] = LANES;
    }
    tile->rows += count;
    for (int lane = 0; lane < tile->lanes; lane++) {
        tile->first_row[lane] = base;
        tile->end_row[lane] = tile->rows;
    }
    if (++planner->wide_piece == pieces) {
        planner->wide_piece = 0;
        planner->centre = end;
        planner->sentence += end == planner->ends[planner->sentence];
    }
}

int plan_tile(Planner *planner, Tile *tile) {
    const Model *model = planner->model;
    const int32_t centre = planner->centre;
    tile->lanes = tile->rows = 0;
    if (centre == planner->stop) return 0;

    const int32_t sentence_end = planner->ends[planner->sentence];
    const int32_t end = MIN(MIN(centre + LANES, planner->stop), sentence_end);
    const int32_t band_start = MAX(centre - model->window, sentence_start(planner, planner->sentence));
    const int32_t band_end = end + MIN(sentence_end - end, model->window);
    const float done = (float)(centre - planner->first) / (float)(planner->stop - planner->first);
    tile->alpha = planner->start_alpha + (planner->end_alpha - planner->start_alpha) * done;
    tile->rows = model->noise_rows;
    draw_noise(planner, tile);
    if (band_end - band_start > MAX_BAND) plan_wide(planner, tile, band_start, band_end, end);
    else plan_narrow(planner, tile, band_start);

    for (int lane = tile->lanes; lane < LANES; lane++) {
        tile->centre[lane] = tile->centre[0];
        tile->lane_sentence[lane] = -1;
        tile->lane_context[lane] = NO_PAIR;
        tile->first_row[lane] = tile->end_row[lane] = tile->rows;
    }
    return 1;
}

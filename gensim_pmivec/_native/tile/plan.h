/* From sentences of word ids to tiles: every random draw of training is made here. */
#ifndef PMIVEC_PLAN_H
#define PMIVEC_PLAN_H

#include "tile.h"

typedef struct {
    const Model *model;
    uint64_t random;
    uint64_t noise_phases[3];
    uint64_t turn, turns_apart; /* which tiles' worth of the noise sequences it takes */
    int32_t *words;    /* the subsampled sentences, end to end */
    int32_t *ends;     /* where each of them ends */
    int32_t *shuffled; /* the positions of a wide band */
    int32_t first, stop; /* the words that are this planner's centres */
    int32_t centre, sentence;
    int32_t wide_piece; /* progress through a wide band */
    float start_alpha, end_alpha;
} Planner;

void seed_planner(Planner *planner, uint64_t seed);

/* Subsample a batch into the planner, whose three arrays hold `ends[sentences - 1] + 1` each.
 * An id of -1 is an unknown word. Returns the number of words kept. */
int32_t plan_batch(Planner *planner, const int32_t *ids, const int32_t *ends, int32_t sentences);

/* Share a planned batch evenly among streams, which between them draw the noise that it would.
 * Each still needs a `shuffled` array of its own. */
void deal_batch(Planner *whole, Planner *streams, int count);

/* Fill in the next tile; 0, with a tile of no rows, when there is none left. */
int plan_tile(Planner *planner, Tile *tile);

#endif

/* From sentences of word ids to tiles. Every random draw of training is made here. */
#ifndef PMIVEC_PLAN_H
#define PMIVEC_PLAN_H

#include "kernel.h"

/* A subsampled batch. Each tile follows from its number alone, so any thread can plan any. */
typedef struct {
    const Model *model;
    uint64_t seed;
    float start_alpha, end_alpha;
    /* As in a tile. Each has room for the batch's words, with MAX_HALO before and MAX_HALO + TOKENS after. */
    int32_t *words;
    float *sentences, *strides;
    int32_t *spare; /* room for twice the words, and two more, if the window is wider than MAX_REACH */
    int32_t kept;  /* by subsampling */
    int32_t count; /* of those, the ones that have a neighbour */
    int32_t known;
    int reach;
    uint64_t checksum; /* of the ids, in any order */
} Plan;

/* Fill in a plan that has its model, seed, rates and arrays. An id of -1 is an unknown word.
 * Returns 0 if an id or an end is out of range. */
int plan_batch(Plan *plan, const int32_t *ids, int32_t id_count, const int32_t *ends, int32_t sentences);

INLINE int32_t tiles_in(const Plan *plan) { return (plan->count + TOKENS - 1) / TOKENS; }

void plan_tile(const Plan *plan, int32_t number, Tile *tile);

#endif

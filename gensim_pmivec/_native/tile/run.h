/* Training on a batch, with the build of the tile that suits the processor. */
#ifndef PMIVEC_RUN_H
#define PMIVEC_RUN_H

#include "plan.h"

enum { PORTABLE, AVX2, AVX512 };

/* That build of the tile, or NULL if this processor cannot run it. */
StepTile *tile_build(int instruction_set);

/* The size of a tile's scratch memory, which must start as zeros. */
size_t scratch_bytes(const Model *model);

/* Step through the planner's batch, unless `stop` is raised. The loss is measured on one tile
 * in `measure_every`. */
void run_batch(StepTile *step, Planner *planner, void *scratch, int learn, int measure_every,
               const volatile uint8_t *stop, Loss *loss);

#endif

/* Training on a batch, with the build of the tile that suits the processor. */
#ifndef PMIVEC_RUN_H
#define PMIVEC_RUN_H

#include "plan.h"

enum { PORTABLE, AVX2, AVX512 };

/* That build of the tile, or NULL if this processor cannot run it. */
const Build *tile_build(int instruction_set);

/* What one thread trains with. Its scratch memory must start as zeros. */
typedef struct {
    const Build *build;
    void *tile_scratch, *step_scratch;
    const volatile uint8_t *stop; /* once this is raised, no more tiles are begun */
    int measure_every;            /* the loss is measured on one tile in this many */
} Trainer;

size_t tile_scratch_bytes(const Model *model);
size_t step_scratch_bytes(const Model *model, int tiles);
size_t gradient_bytes(const Model *model); /* of one tile; a multiple of 64 */
size_t held_bytes(const Model *model);

typedef struct {
    Tile tiles[2]; /* the one at hand, and the next, whose vectors are prefetched */
    Held held;
    uint64_t count, tiles_held;
} Progress;

/* `gradients` has room for one tile's and for those that are held. If it is NULL, only the loss is measured. */
void begin_batch(Planner *planner, float *gradients, Progress *progress);

/* A turn steps on the last tile's gradients, and finds the next one's. Returns 0 once the batch is over. */
int take_turns(const Trainer *trainer, Planner *planner, float *gradients, Progress *progress, Outcome *outcome,
               uint64_t turns);

/* Denormal numbers are very slow on x86, so training flushes them to zero. */
#ifdef PMIVEC_X86
INLINE unsigned flush_denormals(void) {
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
INLINE void restore_float_mode(unsigned mode) { _mm_setcsr(mode); }
#else
INLINE unsigned flush_denormals(void) { return 0; }
INLINE void restore_float_mode(unsigned mode) { (void)mode; }
#endif

#endif

/* The tile, written once. A file that defines BUILD includes this for one instruction set.
 * tests/training/twin.py says the same in NumPy. */
#include "scratch.h"
#include "simd.h"
#include "tile_rows.h"
#include "tile_loss.h"
#include "tile_gradients.h"
#include "tile_step.h"

/* The commonest sizes get code of their own, with its loops unrolled. */
#define BY_SIZE(call)                                      \
    if (model.dims == 100) { const int dims = 100; call; } \
    else if (model.dims == 300) { const int dims = 300; call; } \
    else { const int dims = model.dims; call; }

/* Each copies the model, so that the compiler knows that no store can change it. */

static void find_gradients(const Model *shared, const Tile *tile, const Tile *coming, void *scratch,
                           float *gradients, Outcome *loss) {
    const Model model = *shared;
    BY_SIZE(find_sized_gradients(&model, tile, coming, scratch, gradients, loss, dims))
}

static void take_steps(const Model *shared, const Tile *tiles, float *gradients, int count, int part, int parts,
                       Held *held, void *scratch, Outcome *outcome) {
    const Model model = *shared;
    BY_SIZE(take_sized_steps(&model, tiles, gradients, count, part, parts, held, scratch, outcome, dims))
}

const Build BUILD = {find_gradients, take_steps};

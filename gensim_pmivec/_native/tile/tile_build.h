/* The tile, written once. A file that defines BUILD includes this for one instruction set.
 * tests/training/twin.py says the same in NumPy. */
#include "scratch.h"
#include "simd.h"
#include "tile_rows.h"
#include "tile_loss.h"
#include "tile_gradients.h"
#include "tile_step.h"

/* Each copies the model, so that the compiler knows that no store can change it.
 * The default size gets code of its own, with its loops unrolled. */

static void find_gradients(const Model *shared, const Tile *tile, const Tile *coming, void *scratch,
                           float *gradients, Outcome *loss) {
    const Model model = *shared;
    if (model.dims == 100) find_sized_gradients(&model, tile, coming, scratch, gradients, loss, 100);
    else find_sized_gradients(&model, tile, coming, scratch, gradients, loss, model.dims);
}

static void take_steps(const Model *shared, const Tile *tiles, float *gradients, int count, int part, int parts,
                       Held *held, void *scratch, Outcome *outcome) {
    const Model model = *shared;
    if (model.dims == 100) take_sized_steps(&model, tiles, gradients, count, part, parts, held, scratch, outcome, 100);
    else take_sized_steps(&model, tiles, gradients, count, part, parts, held, scratch, outcome, model.dims);
}

const Build BUILD = {find_gradients, take_steps};

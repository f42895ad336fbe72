/* The tile, built for any processor. */
#include "tile.h"

#define STEP_TILE step_tile_portable
#include "tile_step.h"

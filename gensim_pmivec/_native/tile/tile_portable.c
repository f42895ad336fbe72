/* The tile, built for any processor. */
#include "tile.h"

#define BUILD build_portable
#include "tile_build.h"

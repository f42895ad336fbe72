/* The kernel, built for any processor. */
#include "kernel.h"

#define BUILD build_portable
#include "build.h"

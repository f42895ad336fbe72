/* Training on a batch so that the result does not depend on the number of threads.
 *
 * The batch is dealt into streams. In a step, each stream finds the gradients of one tile while the
 * weights stand still. Then each word moves once, on the sum of its gradients in order of stream.
 * Both halves of a step are cut into `parts`, which any thread may take. */
#ifndef PMIVEC_SYNCHRONOUS_H
#define PMIVEC_SYNCHRONOUS_H

#include "run.h"

typedef struct {
    Planner streams[MAX_STREAMS];
    Outcome outcomes[MAX_STREAMS];
    int stream_count, parts;
    Tile *tiles;      /* one for each stream */
    float *gradients; /* likewise */
    char apart[64];   /* the threads fight over the counters' cache line, and over nothing else */
    int64_t taken, done, finished; /* parts: handed out, completed, and found to have nothing left */
} SyncBatch;

/* Take parts of the batch until it is finished. Any number of threads may call this, at any time. */
void join_synchronous(SyncBatch *batch, const Trainer *trainer);

#endif

/* Training on a planned batch, alone or beside other threads.
 *
 * The batch is cut into rounds. In a round, the steps of several tiles are found while the weights stand
 * still, and then each word takes its steps in the order of the text. Both halves are cut into `parts`, which
 * any thread may take, so the result does not depend on the threads. Threads that race instead each have
 * batches of their own, with one tile in a round. */
#ifndef PMIVEC_TRAIN_H
#define PMIVEC_TRAIN_H

#include "plan.h"

enum { PORTABLE, AVX2, AVX512 };

/* That build of the kernel, or NULL if this processor cannot run it. */
const Build *kernel_build(int instruction_set);

typedef struct {
    Plan plan;
    int round_tiles, parts;
    int learn;         /* or else only the loss is measured */
    int measure_every; /* the loss is measured on one tile in this many */
    Outcome outcomes[MAX_ROUND];
    char apart[64];      /* the threads contend for the counters' cache line, and for nothing else */
    int64_t taken, done; /* parts */
} Job;

/* Take parts of the job until it is finished, or `stop` is raised. The threads of a job share `steps`, which
 * has room for a round, and `means`. Each has its own `scratch`. */
void train_job(Job *job, const Build *build, void *steps, float *means, void *scratch, const volatile uint8_t *stop);

#endif

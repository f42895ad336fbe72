#include "synchronous.h"

#ifdef _WIN32
#include <windows.h>
#define give_way SwitchToThread
#else
#include <sched.h>
#define give_way sched_yield
#endif

#ifdef __GNUC__
INLINE int64_t count_up(int64_t *counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL); }
INLINE int64_t look_at(int64_t *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
#else
INLINE int64_t count_up(int64_t *counter) { return InterlockedIncrement64(counter) - 1; }
INLINE int64_t look_at(int64_t *counter) { return InterlockedOr64(counter, 0); }
#endif

static void find_gradients(SyncBatch *batch, const Trainer *trainer, int part, int64_t step) {
    const Model *model = batch->streams[0].model;
    const int first = batch->stream_count * part / batch->parts, end = batch->stream_count * (part + 1) / batch->parts;
    for (int i = first; i < end; i++) plan_tile(&batch->streams[i], &batch->tiles[i]);
    for (int i = first; i < end; i++) {
        if (!batch->tiles[i].lanes) continue;
        trainer->build->find_gradients(model, &batch->tiles[i], &batch->tiles[MIN(i + 1, end - 1)], trainer->tile_scratch,
                                       batch->gradients + i * (gradient_bytes(model) / sizeof(float)),
                                       (step + i) % trainer->measure_every ? NULL : &batch->outcomes[i]);
    }
}

/* Returns 0 if no stream had a tile left. */
static int take_steps(SyncBatch *batch, const Trainer *trainer, int part) {
    int lanes = 0;
    for (int i = 0; i < batch->stream_count; i++) lanes += batch->tiles[i].lanes;
    trainer->build->take_steps(batch->streams[0].model, batch->tiles, batch->gradients, batch->stream_count, part,
                               batch->parts, NULL, trainer->step_scratch, &batch->outcomes[part]);
    return lanes;
}

/* Returns 0 if the batch is over. A waiting thread gives way, since the one that it waits for may need its core. */
static int wait_for(SyncBatch *batch, const Trainer *trainer, int64_t parts_done) {
    for (unsigned spins = 0;; spins++) {
        const int ready = look_at(&batch->done) >= parts_done;
        if (look_at(&batch->finished) == batch->parts || *trainer->stop) return 0;
        if (ready) return 1;
        if (spins > 1000) give_way();
    }
}

void join_synchronous(SyncBatch *batch, const Trainer *trainer) {
    const unsigned callers_mode = flush_denormals();
    for (;;) {
        const int64_t ticket = count_up(&batch->taken), half = ticket / batch->parts;
        const int part = (int)(ticket % batch->parts);
        if (!wait_for(batch, trainer, half * batch->parts)) break;
        if (half % 2 == 0) find_gradients(batch, trainer, part, half / 2);
        else if (!take_steps(batch, trainer, part)) count_up(&batch->finished);
        count_up(&batch->done);
    }
    restore_float_mode(callers_mode);
}

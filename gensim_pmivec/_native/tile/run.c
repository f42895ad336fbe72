#include "run.h"

#include "scratch.h"

#if defined(PMIVEC_X86) && !defined(__GNUC__)
#include <intrin.h>

static int processor_has(int instruction_set) {
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    const int fma = basic[2] >> 12 & 1, xsave = basic[2] >> 27 & 1;
    if (!fma || !xsave) return 0;
    /* The operating system must save the wide registers too. */
    if (instruction_set == AVX2) return (extended[1] >> 5 & 1) && (_xgetbv(0) & 0x06) == 0x06;
    return (extended[1] >> 16 & 1) && (_xgetbv(0) & 0xE6) == 0xE6;
}
#elif defined(PMIVEC_X86)
static int processor_has(int instruction_set) {
    if (instruction_set == AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return __builtin_cpu_supports("avx512f");
}
#endif

const Build *tile_build(int instruction_set) {
#ifdef PMIVEC_X86
    if (instruction_set == AVX512 && processor_has(AVX512)) return &build_avx512;
    if (instruction_set == AVX2 && processor_has(AVX2)) return &build_avx2;
#endif
    return instruction_set == PORTABLE ? &build_portable : NULL;
}

size_t tile_scratch_bytes(const Model *model) { return lay_out(model->noise_rows, model->dims, WIDEST, NULL).bytes; }
size_t step_scratch_bytes(const Model *model, int tiles) { return lay_out_steps(model->noise_rows, tiles, NULL).bytes; }
size_t gradient_bytes(const Model *model) { return gradient_floats(model->noise_rows, model->dims) * sizeof(float); }

size_t held_bytes(const Model *model) { return 2 * (size_t)model->hot_words * lane_floats(model->dims, WIDEST) * sizeof(float); }

/* Hot words move once in this many tiles; at first more often, since the first steps are long. */
enum { TILES_HELD = 16, TILES_FOR_ONE_MORE = 200 };

void begin_batch(Planner *planner, float *gradients, Progress *progress) {
    const Model *model = planner->model;
    progress->count = 0;
    progress->tiles_held = MIN(1 + planner->turn / TILES_FOR_ONE_MORE, TILES_HELD);
    memset(&progress->held, 0, sizeof progress->held);
    for (int side = 0; gradients && side < 2; side++)
        progress->held.sums[side] = gradients + (gradient_bytes(model) + side * held_bytes(model) / 2) / sizeof(float);
    plan_tile(planner, &progress->tiles[0]);
}

int take_turns(const Trainer *trainer, Planner *planner, float *gradients, Progress *progress, Outcome *outcome,
               uint64_t turns) {
    const Model *model = planner->model;
    const unsigned callers_mode = flush_denormals();
    int more = 1;
    for (; turns && more; turns--) {
        const uint64_t count = progress->count++;
        Tile *tile = &progress->tiles[count % 2], *other = &progress->tiles[(count + 1) % 2];
        more = tile->lanes && !*trainer->stop;
        progress->held.release = !more || count % progress->tiles_held == 0;
        if (count && gradients)
            trainer->build->take_steps(model, other, gradients, 1, 0, 1, &progress->held, trainer->step_scratch, outcome);
        if (!more) break;
        plan_tile(planner, other);
        trainer->build->find_gradients(model, tile, other, trainer->tile_scratch, gradients,
                                       count % trainer->measure_every ? NULL : outcome);
    }
    restore_float_mode(callers_mode);
    return more;
}

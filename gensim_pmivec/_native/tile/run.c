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

void run_batch(const Trainer *trainer, Planner *planner, float *gradients, Outcome *outcome) {
    const Model *model = planner->model;
    const uint64_t tiles_held = MIN(1 + planner->turn / TILES_FOR_ONE_MORE, TILES_HELD);
    Held held = {{NULL, NULL}, {{0}}, 0};
    for (int side = 0; gradients && side < 2; side++)
        held.sums[side] = gradients + (gradient_bytes(model) + side * held_bytes(model) / 2) / sizeof(float);
    const unsigned callers_mode = flush_denormals();
    Tile tiles[2];
    int more = plan_tile(planner, &tiles[0]);
    for (uint64_t count = 0; more && !*trainer->stop; count++) {
        const Tile *tile = &tiles[count % 2];
        Tile *coming = &tiles[(count + 1) % 2];
        more = plan_tile(planner, coming);
        trainer->build->find_gradients(model, tile, coming, trainer->tile_scratch, gradients,
                                       count % trainer->measure_every ? NULL : outcome);
        held.release = !more || (count + 1) % tiles_held == 0;
        if (gradients) trainer->build->take_steps(model, tile, gradients, 1, 0, 1, &held, trainer->step_scratch, outcome);
    }
    restore_float_mode(callers_mode);
}

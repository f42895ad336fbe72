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

StepTile *tile_build(int instruction_set) {
#ifdef PMIVEC_X86
    if (instruction_set == AVX512 && processor_has(AVX512)) return step_tile_avx512;
    if (instruction_set == AVX2 && processor_has(AVX2)) return step_tile_avx2;
#endif
    return instruction_set == PORTABLE ? step_tile_portable : NULL;
}

size_t scratch_bytes(const Model *model) { return lay_out(model->noise_rows, model->dims, 16, NULL).bytes; }

void run_batch(StepTile *step, Planner *planner, void *scratch, int learn, int measure_every,
               const volatile uint8_t *stop, Loss *loss) {
#ifdef PMIVEC_X86
    /* Denormal numbers are very slow here, so flush them to zero. */
    const unsigned callers_mode = _mm_getcsr();
    _mm_setcsr(callers_mode | 0x8040);
#endif
    Tile tiles[2];
    int more = plan_tile(planner, &tiles[0]);
    for (uint64_t count = 0; more && !*stop; count++) {
        const Tile *tile = &tiles[count % 2];
        Tile *coming = &tiles[(count + 1) % 2];
        more = plan_tile(planner, coming);
        step(planner->model, tile, more ? coming : tile, scratch, learn, count % measure_every ? NULL : loss);
    }
#ifdef PMIVEC_X86
    _mm_setcsr(callers_mode);
#endif
}

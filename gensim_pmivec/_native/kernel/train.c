#include "train.h"

#ifdef _WIN32
#include <windows.h>
static void give_way(void) { SwitchToThread(); }
#else
#include <time.h>
static void give_way(void) { nanosleep(&(struct timespec){0, 1000}, NULL); }
#endif

#ifdef __GNUC__
INLINE int64_t count_up(int64_t *counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL); }
INLINE int64_t look_at(int64_t *counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
#else
INLINE int64_t count_up(int64_t *counter) { return InterlockedIncrement64(counter) - 1; }
INLINE int64_t look_at(int64_t *counter) { return InterlockedOr64(counter, 0); }
#endif

#if defined(PMIVEC_X86) && !defined(__GNUC__)
#include <intrin.h>

static int processor_has(int instruction_set) {
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    const int fma = basic[2] >> 12 & 1, xsave = basic[2] >> 27 & 1, f_dq_bw = 1 << 16 | 1 << 17 | 1 << 30;
    if (!fma || !xsave) return 0;
    /* The operating system must save the wide registers too. */
    if (instruction_set == AVX2) return (extended[1] >> 5 & 1) && (_xgetbv(0) & 0x06) == 0x06;
    return (extended[1] & f_dq_bw) == f_dq_bw && (extended[2] >> 11 & 1) && (_xgetbv(0) & 0xE6) == 0xE6;
}
#elif defined(PMIVEC_X86)
static int processor_has(int instruction_set) {
    if (instruction_set == AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vnni");
}
#endif

const Build *kernel_build(int instruction_set) {
#ifdef PMIVEC_X86
    if (instruction_set == AVX512 && processor_has(AVX512)) return &build_avx512;
    if (instruction_set == AVX2 && processor_has(AVX2)) return &build_avx2;
#endif
    return instruction_set == PORTABLE ? &build_portable : NULL;
}

/* Denormal numbers are very slow on x86, so training flushes them to zero. */
#ifdef PMIVEC_X86
INLINE unsigned flush_denormals(void) {
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | 0x8040);
    return mode;
}
INLINE void restore_float_mode(unsigned mode) { _mm_setcsr(mode); }
#else
INLINE unsigned flush_denormals(void) { return 0; }
INLINE void restore_float_mode(unsigned mode) { (void)mode; }
#endif

/* About the time of one part, after which the thread that is waited for has probably lost its core. */
#define MOST_SPINS 100000

/* One thread's view of a job. */
typedef struct {
    Job *job;
    const Model *model;
    const Build *build;
    char *steps;
    float *means;
    void *scratch;
    Tile tiles[2];
    int32_t planned; /* the number of the tile that was prefetched last, which is tiles[turn] */
    int turn;
} Thread;

INLINE Steps *steps_at(const Thread *thread, int slot) {
    return (Steps *)(thread->steps + slot * steps_bytes(thread->model));
}

static void find_steps(Thread *thread, int32_t first, int count, int part) {
    Job *job = thread->job;
    const int from = job->round_tiles * part / job->parts, to = MIN(job->round_tiles * (part + 1) / job->parts, count);
    for (int slot = from; slot < to; slot++) {
        const int32_t number = first + slot;
        /* After its last tile, a thread is likely to get the same part of the next round. */
        const int32_t following = MIN(slot + 1 < to ? number + 1 : first + job->round_tiles + from, tiles_in(&job->plan) - 1);
        Tile *tile = &thread->tiles[thread->turn], *next = &thread->tiles[!thread->turn];
        if (thread->planned != number) plan_tile(&job->plan, number, tile);
        plan_tile(&job->plan, following, next);
        thread->planned = following;
        thread->turn = !thread->turn;
        thread->build->find_steps(thread->model, tile, next, thread->means, thread->scratch,
                                  number % job->measure_every == 0, steps_at(thread, slot), &job->outcomes[slot]);
    }
}

static void update_means(const Thread *thread, const Steps *steps) {
    const Model *model = thread->model;
    const size_t stride = stride_of(model);
    for (int role = 0; role < roles_of(model); role++) {
        const float *deviation = vectors_of(model, steps, role) + TOKENS * stride;
        for (size_t d = 0; d < stride; d++) thread->means[role * stride + d] += deviation[d] * model->mean_rate;
    }
}

/* Neighbouring words share cache lines, so they go to the same part. */
INLINE int part_of(int32_t word, int parts) {
    return (int)((uint64_t)((uint32_t)(word >> 4) * 2654435761u) * (uint32_t)parts >> 32);
}

static void take_steps(const Thread *thread, int32_t first, int count, int part) {
    const Job *job = thread->job;
    for (int slot = 0; slot < count; slot++) {
        const int32_t start = (first + slot) * TOKENS, *words = job->plan.words + start;
        uint8_t tokens[TOKENS];
        int listed = 0;
        for (int t = 0; t < MIN(job->plan.count - start, TOKENS); t++) {
            tokens[listed] = (uint8_t)t;
            listed += job->parts == 1 || part_of(words[t], job->parts) == part;
        }
        thread->build->take_steps(thread->model, words, tokens, listed, steps_at(thread, slot));
        if (part == 0) update_means(thread, steps_at(thread, slot));
    }
}

/* Returns 0 if stopped. A thread that waits long sleeps, so that the one that it waits for can have its core. */
static int wait_for(Job *job, int64_t parts_done, const volatile uint8_t *stop) {
    for (int64_t spins = 0; !*stop; spins++) {
        if (look_at(&job->done) >= parts_done) return 1;
        if (spins > MOST_SPINS) give_way();
    }
    return 0;
}

void train_job(Job *job, const Build *build, void *steps, float *means, void *scratch, const volatile uint8_t *stop) {
    const int32_t tiles = tiles_in(&job->plan);
    const int64_t halves = 2 * (int64_t)((tiles + job->round_tiles - 1) / job->round_tiles);
    const unsigned callers_mode = flush_denormals();
    Thread thread = {job, job->plan.model, build, steps, means, scratch, .planned = -1};
    for (;;) {
        const int64_t ticket = count_up(&job->taken), half = MIN(ticket / job->parts, halves);
        if (!wait_for(job, half * job->parts, stop) || half == halves) break;
        const int32_t first = (int32_t)(half / 2) * job->round_tiles;
        const int count = MIN(job->round_tiles, tiles - first), part = (int)(ticket % job->parts);
        if (half % 2 == 0) find_steps(&thread, first, count, part);
        else if (job->learn) take_steps(&thread, first, count, part);
        count_up(&job->done);
    }
    restore_float_mode(callers_mode);
}

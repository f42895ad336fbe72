/* What the planner, the tile and the Cython door share. */
#ifndef PMIVEC_TILE_H
#define PMIVEC_TILE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define PMIVEC_X86 1
#include <immintrin.h>
#endif

/* Prefetching stops at the second-level cache, since the tile at hand fills the first. */
#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define INLINE static __forceinline
#ifdef PMIVEC_X86
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define PREFETCH(address) ((void)(address))
#endif
#endif

#if defined(__clang__)
#define UNROLL _Pragma("unroll")
#define UNROLL_TWICE _Pragma("unroll 2")
#elif defined(__GNUC__)
#define UNROLL _Pragma("GCC unroll 16")
#define UNROLL_TWICE _Pragma("GCC unroll 2")
#else
#define UNROLL
#define UNROLL_TWICE
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum {
    LANES = 16,            /* centres in a tile */
    MAX_BAND = 48,         /* context words in a tile; a wider band is dealt into several */
    MAX_NOISE = 1024,      /* noise words in a tile */
    NOISE_PAIRS = 25,      /* the weight of noise against one true pair; docs/model.md says why it is fixed */
    MAX_STREAMS = 32,      /* tiles whose gradients are summed into one step */
    MAX_HOT = 64,         /* words whose gradients a thread holds back */
    MAX_ROWS = MAX_NOISE + MAX_BAND + 16 /* register blocks may run over the last row */
};

/* _core/step_rule.py explains these. */
typedef struct {
    float context_rate, word_rate, normaliser_rate, start, longest_step, decay;
} StepRule;

typedef struct {
    float offset, lock;
} WordTerms;

typedef struct {
    float context_squares, word_squares; /* the squared lengths of its gradients so far */
    float met;                           /* positive once this run's text has held the word */
} Accumulators;

typedef struct {
    uint32_t threshold; /* below it the column's own word is drawn */
    uint32_t alias;
} NoiseColumn;

typedef struct {
    float *context;     /* O, or |O| O if `scaled`: words x dims */
    float *word;        /* I: words x dims */
    float *normalisers; /* log Z and log Z': words x 2 */
    Accumulators *accumulators;
    const WordTerms *terms;
    const NoiseColumn *noise;
    const uint32_t *keep; /* subsampling: the chance of keeping a word, out of 2^32 - 1 */
    uint32_t words;
    int dims, window, shrink_windows, negative, noise_rows, scaled;
    int hot_words; /* this many of the first words are in so many tiles that threads would fight over them */
    float pair_weight, pair_energy;
    float adjacent_weight; /* of the words beside the centre */
    float pair_shift; /* log(NOISE_PAIRS / negative^2), since each word's offset holds log(negative) */
    StepRule rule;
} Model;

/* The `lane_context` of a centre with under two context words. */
#define NO_PAIR 1e30f

/* Every draw that one step needs. Rows are the noise words, then the band. */
typedef struct {
    int lanes, rows;
    float alpha;
    int32_t centre[LANES];
    float lane_sentence[LANES]; /* -1 in an empty lane */
    float lane_context[LANES];  /* the summed weight of the whole window; huge if it has no pair */
    int first_row[LANES], end_row[LANES]; /* band rows outside these have no weight in the lane */
    /* By band row. Positions count from the first centre. */
    float position[MAX_BAND], sentence[MAX_BAND];
    float pair_scale[MAX_BAND]; /* 1 / the expected number of times that its pair is drawn */
    /* By row. Each row is in two pairs: with `next`, and with `previous`. */
    int32_t word[MAX_ROWS];
    int16_t next[MAX_ROWS], previous[MAX_ROWS];
    int8_t first_lane[MAX_ROWS], end_lane[MAX_ROWS];
} Tile;

typedef struct {
    double loss, contexts; /* summed over the tiles that were measured */
    double late_steps, cut_steps; /* of context vectors that have had many gradients; those that met the bound */
} Outcome;

/* Work out a tile's gradients, unless `gradients` is NULL, and add to `loss` unless that is.
 * The weights are only read, and those of `coming` are prefetched. */
typedef void FindGradients(const Model *model, const Tile *tile, const Tile *coming, void *scratch,
                           float *gradients, Outcome *loss);

/* One thread's sums of the hot words' gradients, for their word vectors and for their context vectors. */
typedef struct {
    float *sums[2];
    uint8_t seen[2][MAX_HOT]; /* bit 0 if there is a sum, and bit 1 if the word was in the text */
    int release;               /* whether the sums move their words now */
} Held;

/* The words are dealt into `parts`. Move each word of one part by one step, on the sum of its
 * gradients in `count` tiles. `held` may be NULL. */
typedef void TakeSteps(const Model *model, const Tile *tiles, float *gradients, int count, int part,
                       int parts, Held *held, void *scratch, Outcome *outcome);

typedef struct {
    FindGradients *find_gradients;
    TakeSteps *take_steps;
} Build;
extern const Build build_portable, build_avx2, build_avx512;

#endif

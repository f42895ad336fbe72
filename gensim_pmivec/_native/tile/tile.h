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

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define PREFETCH(address) __builtin_prefetch(address, 0, 3)
#else
#define INLINE static __forceinline
#ifdef PMIVEC_X86
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define PREFETCH(address) ((void)(address))
#endif
#endif

#if defined(__clang__)
#define UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define UNROLL _Pragma("GCC unroll 16")
#else
#define UNROLL
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum {
    LANES = 16,            /* centres in a tile */
    MAX_BAND = 48,         /* context words in a tile; a wider band is dealt into several */
    MAX_NOISE = 1024,      /* noise words in a tile */
    NOISE_PAIRS = 25,      /* the weight of noise against one true pair; docs/model.md says why it is fixed */
    MAX_ROWS = MAX_NOISE + MAX_BAND + 16 /* register blocks may run over the last row */
};

/* The most that one tile may move one word. */
#define MAX_VECTOR_STEP 0.5f
#define MAX_NORMALISER_STEP 0.25f

typedef struct {
    float offset;
    float context_rate, word_rate, normaliser_rate; /* as multiples of alpha */
} WordTerms;

typedef struct {
    uint32_t threshold; /* below it the column's own word is drawn */
    uint32_t alias;
} NoiseColumn;

typedef struct {
    float *context;     /* O: words x dims */
    float *word;        /* I: words x dims */
    float *normalisers; /* log Z and log Z': words x 2 */
    const WordTerms *terms;
    const NoiseColumn *noise;
    const uint32_t *keep; /* subsampling: the chance of keeping a word, out of 2^32 - 1 */
    uint32_t words;
    int dims, window, shrink_windows, negative, noise_rows;
    float pair_weight, pair_energy;
    float pair_shift; /* log(NOISE_PAIRS / negative^2), since each word's offset holds log(negative) */
} Model;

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
} Loss;

/* Take `tile`'s step if `learn`, add to `loss` unless it is NULL, and prefetch for `coming`. */
typedef void StepTile(const Model *model, const Tile *tile, const Tile *coming, void *scratch,
                      int learn, Loss *loss);
StepTile step_tile_portable, step_tile_avx2, step_tile_avx512;

#endif

/* The types that the planner, the builds and the Cython interface share. docs/model.md has the formulas. */
#ifndef PMIVEC_KERNEL_H
#define PMIVEC_KERNEL_H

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
#define UNROLL_ROW
#elif defined(__GNUC__)
#define UNROLL _Pragma("GCC unroll 16")
#define UNROLL_ROW _Pragma("GCC unroll 8")
#else
#define UNROLL
#define UNROLL_ROW
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ABS(a) MAX(a, -(a))

enum {
    TOKENS = 64,    /* in a tile */
    MAX_REACH = 32, /* context words on one side of a token; a wider window is sampled */
    MAX_HALO = 2 * MAX_REACH, /* tokens on one side of a tile that it reads: the partners of its pairs */
    MAX_NOISE = 1024,
    MAX_ROUND = 32,   /* tiles whose gradients are found before any is applied */
    NOISE_PAIRS = 25, /* the weight of noise against one true pair */
    WIDEST = 16,      /* floats in a vector of any build */
};

/* The two roles of a word. A tied model has only the first matrix, and one gradient for both. */
enum { AS_CONTEXT, AS_CENTRE };

INLINE int padded(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

/* What training changes in a word, beside its rows. */
typedef struct {
    float squares[2]; /* AdaGrad's sum for each role's row. Without a second row, the second sums contexts. */
    float log_z, pair_log_z;
} Scalars;

/* What it does not change. p, q and b are the word's shares of the text, the noise and the base distribution. */
typedef struct {
    float text_odds; /* p / (K q) */
    float bias;      /* log(p / b) */
    float lock;
    float initial_squares; /* added to its AdaGrad sums */
} Constants;

typedef struct {
    uint32_t threshold; /* below it the column's own word is drawn */
    uint32_t alias;
} NoiseColumn;

/* _core/step_rule.py explains these. */
typedef struct {
    float context_rate, word_rate, normaliser_rate, longest_step, decay;
} StepRule;

typedef struct {
    float *rows[2]; /* words x dims for each role. The second is NULL if the model is tied. */
    Scalars *scalars;
    const Constants *constants;
    const NoiseColumn *noise; /* an alias table of p */
    const uint32_t *keep;     /* subsampling: the probability of keeping a word, out of 2^32 - 1 */
    uint32_t words;
    uint32_t last_distinct; /* from this word on, all have the same `keep`, which is not read */
    int dims;
    int reflected; /* in a tied model, I is the unit row with this many of its first coordinates negated; even */
    float scale;   /* a context row times this is |O| O. If it is 0, the row is O. */
    int window, shrink_windows;
    int noise_rows; /* a multiple of 4 */
    float adjacent_weight;
    float pair_weight, pair_energy;
    float pair_share; /* of the tiles, which have all the pair loss between them */
    float pair_odds;  /* K^2 / NOISE_PAIRS */
    float mean_rate;  /* how much of the running mean of the noise one tile replaces */
    StepRule rule;
} Model;

/* Consecutive tokens, and every random draw for them. The arrays can be read MAX_HALO further on each side. */
typedef struct {
    const int32_t *words;
    const float *sentences; /* equal for the tokens of one sentence */
    const float *strides;   /* the distance in the text that one place stands for */
    int count, reach;
    int gap; /* from a token to its partner in a true pair, or 0 in a tile without the pair loss */
    float pair_weight, alpha;
    int32_t noise[MAX_NOISE];
} Tile;

typedef struct {
    double loss, contexts;        /* summed over the tiles that were measured */
    double late_steps, cut_steps; /* of rows that have had many gradients; of those, the ones that were clipped */
} Outcome;

/* What a tile changes. `vectors` follows it in memory. */
typedef struct {
    float sizes[2][TOKENS]; /* by role: the factor of each token's gradient */
    float squares[2][TOKENS], log_z[TOKENS], pair_log_z[TOKENS];
} Steps;

INLINE int roles_of(const Model *model) { return model->rows[AS_CENTRE] ? 2 : 1; }
INLINE size_t stride_of(const Model *model) { return (size_t)padded(model->dims, WIDEST); }

/* For each role, the tokens' gradients, and then how far the noise rows' mean was from the running mean. */
INLINE float *vectors_of(const Model *model, const Steps *steps, int role) {
    return (float *)(steps + 1) + role * (TOKENS + 1) * stride_of(model);
}
INLINE size_t steps_bytes(const Model *model) {
    return sizeof(Steps) + roles_of(model) * (TOKENS + 1) * stride_of(model) * sizeof(float);
}

typedef struct {
    /* The bytes of working memory for one thread. It must start as zeros, on a cache line. */
    size_t (*scratch_bytes)(const Model *model);
    /* Fill in `steps` and add to `outcome`. The weights are only read, and those of `next` are prefetched.
     * `means` has the running mean of the unit noise rows of each role. */
    void (*find_steps)(const Model *model, const Tile *tile, const Tile *next, const float *means, void *scratch,
                       int measure_loss, Steps *steps, Outcome *outcome);
    /* Move the listed tokens of a tile. */
    void (*take_steps)(const Model *model, const int32_t *words, const uint8_t *tokens, int count, const Steps *steps);
} Build;
extern const Build build_portable, build_avx2, build_avx512;

#endif

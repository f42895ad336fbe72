/* The vector operations that the tile is written in: WIDTH floats at a time.
 * Define PMIVEC_AVX512 or PMIVEC_AVX2 first, or neither for the portable form. */
#ifndef PMIVEC_SIMD_H
#define PMIVEC_SIMD_H

#if defined(PMIVEC_AVX512)

#define WIDTH 16
#define BLOCK_VECTORS 4 /* columns of a register block, which has four rows */
#define SCORE_ROWS 8    /* rows scored at once */
typedef __m512 vec;
INLINE vec v_set(float x) { return _mm512_set1_ps(x); }
INLINE vec v_load(const float *p) { return _mm512_loadu_ps(p); }
INLINE void v_store(float *p, vec a) { _mm512_storeu_ps(p, a); }
/* Even the masked-off part of an access waits for its cache line. So a vector's tail is reached
 * from before it, where the lines are at hand, and not across the next word's. */
INLINE __mmask16 last(int n) { return (__mmask16)(0xFFFF0000u >> n); }
INLINE float *ending_at(const float *p, int n) { return (float *)((uintptr_t)(p + n) - sizeof(vec)); }
INLINE vec v_load_first(const float *p, int n) {
    if (n == 4) return _mm512_zextps128_ps512(_mm_loadu_ps(p));
    return _mm512_maskz_compress_ps(last(n), _mm512_maskz_loadu_ps(last(n), ending_at(p, n)));
}
INLINE void v_store_first(float *p, int n, vec a) {
    if (n == 4) _mm_storeu_ps(p, _mm512_castps512_ps128(a));
    else _mm512_mask_storeu_ps(ending_at(p, n), last(n), _mm512_maskz_expand_ps(last(n), a));
}
INLINE vec v_add(vec a, vec b) { return _mm512_add_ps(a, b); }
INLINE vec v_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
INLINE vec v_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
INLINE vec v_div(vec a, vec b) { return _mm512_div_ps(a, b); }
INLINE vec v_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vec v_min(vec a, vec b) { return _mm512_min_ps(a, b); }
INLINE vec v_max(vec a, vec b) { return _mm512_max_ps(a, b); }
INLINE vec v_abs(vec a) { return _mm512_abs_ps(a); }
INLINE vec v_sqrt(vec a) { return _mm512_sqrt_ps(a); }
INLINE vec v_reciprocal(vec a) { return _mm512_rcp14_ps(a); }
INLINE vec v_if_equal(vec a, vec b, vec x) {
    return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ), x);
}
INLINE vec v_as_exponent(vec a) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23));
}
INLINE vec v_evens(vec a, vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0), b);
}
INLINE vec v_odds(vec a, vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_set_epi32(31, 29, 27, 25, 23, 21, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1), b);
}
INLINE float v_sum(vec a) { return _mm512_reduce_add_ps(a); }

#elif defined(PMIVEC_AVX2)

#define WIDTH 8
#define BLOCK_VECTORS 3
#define SCORE_ROWS 6
typedef __m256 vec;
INLINE vec v_set(float x) { return _mm256_set1_ps(x); }
INLINE vec v_load(const float *p) { return _mm256_loadu_ps(p); }
INLINE void v_store(float *p, vec a) { _mm256_storeu_ps(p, a); }
INLINE __m256i first(int n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(n), _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}
/* Masked access is very slow on AMD, and half a vector is the usual tail (100, 300). */
INLINE vec v_load_first(const float *p, int n) {
    return n == 4 ? _mm256_zextps128_ps256(_mm_loadu_ps(p)) : _mm256_maskload_ps(p, first(n));
}
INLINE void v_store_first(float *p, int n, vec a) {
    if (n == 4) _mm_storeu_ps(p, _mm256_castps256_ps128(a));
    else _mm256_maskstore_ps(p, first(n), a);
}
INLINE vec v_add(vec a, vec b) { return _mm256_add_ps(a, b); }
INLINE vec v_sub(vec a, vec b) { return _mm256_sub_ps(a, b); }
INLINE vec v_mul(vec a, vec b) { return _mm256_mul_ps(a, b); }
INLINE vec v_div(vec a, vec b) { return _mm256_div_ps(a, b); }
INLINE vec v_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vec v_min(vec a, vec b) { return _mm256_min_ps(a, b); }
INLINE vec v_max(vec a, vec b) { return _mm256_max_ps(a, b); }
INLINE vec v_abs(vec a) { return _mm256_andnot_ps(v_set(-0.0f), a); }
INLINE vec v_sqrt(vec a) { return _mm256_sqrt_ps(a); }
INLINE vec v_reciprocal(vec a) { return v_div(v_set(1), a); }
INLINE vec v_if_equal(vec a, vec b, vec x) {
    return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ), x);
}
INLINE vec v_as_exponent(vec a) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a), 23));
}
INLINE vec in_order(vec a) {
    return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(a), 0xD8));
}
INLINE vec v_evens(vec a, vec b) { return in_order(_mm256_shuffle_ps(a, b, 0x88)); }
INLINE vec v_odds(vec a, vec b) { return in_order(_mm256_shuffle_ps(a, b, 0xDD)); }
INLINE float v_sum(vec a) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}

#else

#define WIDTH 4
#define BLOCK_VECTORS 2
#define SCORE_ROWS 2
#if defined(__GNUC__) && !defined(PMIVEC_PLAIN_C)
/* GCC and Clang turn these into NEON, SSE2 or whatever the target has. */
typedef float vec __attribute__((vector_size(16)));
#define AT(a, i) (a)[i]
#define ARITHMETIC(a, op, b) return a op b
#else
typedef struct { float at[WIDTH]; } vec;
#define AT(a, i) (a).at[i]
#define ARITHMETIC(a, op, b) EACH(AT(a, i) op AT(b, i))
#endif
#define EACH(value)                                             \
    vec result = {0};                                           \
    for (int i = 0; i < WIDTH; i++) AT(result, i) = (value);    \
    return result
INLINE vec v_set(float x) { vec all = {x, x, x, x}; return all; }
INLINE vec v_load(const float *p) { vec a; memcpy(&a, p, sizeof a); return a; }
INLINE void v_store(float *p, vec a) { memcpy(p, &a, sizeof a); }
INLINE vec v_load_first(const float *p, int n) { EACH(i < n ? p[i] : 0); }
INLINE void v_store_first(float *p, int n, vec a) {
    for (int i = 0; i < WIDTH; i++)
        if (i < n) p[i] = AT(a, i);
}
INLINE vec v_add(vec a, vec b) { ARITHMETIC(a, +, b); }
INLINE vec v_sub(vec a, vec b) { ARITHMETIC(a, -, b); }
INLINE vec v_mul(vec a, vec b) { ARITHMETIC(a, *, b); }
INLINE vec v_div(vec a, vec b) { ARITHMETIC(a, /, b); }
INLINE vec v_fma(vec a, vec b, vec c) { return v_add(v_mul(a, b), c); }
INLINE vec v_min(vec a, vec b) { EACH(AT(a, i) < AT(b, i) ? AT(a, i) : AT(b, i)); }
INLINE vec v_max(vec a, vec b) { EACH(AT(a, i) > AT(b, i) ? AT(a, i) : AT(b, i)); }
INLINE vec v_abs(vec a) { EACH(fabsf(AT(a, i))); }
INLINE vec v_sqrt(vec a) { EACH(sqrtf(AT(a, i))); }
INLINE vec v_reciprocal(vec a) { return v_div(v_set(1), a); }
INLINE vec v_if_equal(vec a, vec b, vec x) { EACH(AT(a, i) == AT(b, i) ? AT(x, i) : 0); }
INLINE vec v_as_exponent(vec a) {
    uint32_t bits[WIDTH];
    memcpy(bits, &a, sizeof a);
    for (int i = 0; i < WIDTH; i++) bits[i] <<= 23;
    memcpy(&a, bits, sizeof a);
    return a;
}
INLINE vec v_evens(vec a, vec b) { vec c = {AT(a, 0), AT(a, 2), AT(b, 0), AT(b, 2)}; return c; }
INLINE vec v_odds(vec a, vec b) { vec c = {AT(a, 1), AT(a, 3), AT(b, 1), AT(b, 3)}; return c; }
INLINE float v_sum(vec a) { return AT(a, 0) + AT(a, 1) + AT(a, 2) + AT(a, 3); }

#endif

/* Element i of the result is the sum of the i-th of WIDTH consecutive vectors. */
INLINE vec v_sum_each(const float *vectors) {
    vec sums[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) sums[i] = v_load(vectors + i * WIDTH);
    UNROLL for (int i = 0; i < WIDTH - 1; i++) {
        /* A binary tree, walked level by level round a ring. */
        vec a = sums[2 * i % WIDTH], b = sums[(2 * i + 1) % WIDTH];
        sums[i] = v_add(v_evens(a, b), v_odds(a, b));
    }
    return sums[WIDTH - 2];
}

INLINE void v_transpose(vec square[WIDTH]) {
    UNROLL for (int stage = 0; stage < (WIDTH == 16 ? 4 : WIDTH == 8 ? 3 : 2); stage++) {
        vec dealt[WIDTH];
        UNROLL for (int i = 0; i < WIDTH / 2; i++) {
            dealt[i] = v_evens(square[2 * i], square[2 * i + 1]);
            dealt[i + WIDTH / 2] = v_odds(square[2 * i], square[2 * i + 1]);
        }
        UNROLL for (int i = 0; i < WIDTH; i++) square[i] = dealt[i];
    }
}

/* exp(x), to a relative error of 1e-4, with x held to about +-40. */
INLINE vec v_exp(vec x) {
    /* Adding this rounds to a whole number, and leaves a biased exponent in the low bits. */
    const vec shifter = v_set(12582912.0f + 127), log2_e = v_set(1.44269504f);
    x = v_max(v_min(x, v_set(40)), v_set(-40));
    vec shifted = v_fma(x, log2_e, shifter);
    vec rest = v_fma(x, log2_e, v_sub(shifter, shifted));
    vec power = v_fma(rest, v_set(0.05517167f), v_set(0.24261113f));
    power = v_fma(v_fma(power, rest, v_set(0.69326099f)), rest, v_set(0.99992807f));
    return v_mul(power, v_as_exponent(shifted));
}

/* log(1 + exp(x)), by the series of atanh. */
INLINE vec v_softplus(vec x) {
    vec small = v_exp(v_sub(v_set(0), v_abs(x)));
    vec z = v_mul(small, v_reciprocal(v_add(small, v_set(2)))), zz = v_mul(z, z);
    vec series = v_fma(v_fma(zz, v_set(2.0f / 7), v_set(2.0f / 5)), zz, v_set(2.0f / 3));
    return v_fma(v_fma(series, zz, v_set(2)), z, v_max(x, v_set(0)));
}

#endif

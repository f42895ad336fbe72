/* The vector operations that the kernel is written in. Define PMIVEC_AVX512 or PMIVEC_AVX2 first, or neither.
 *
 * A `vec` holds WIDTH floats. Matrix products are taken on `duo`s of two numbers each: on x86 these are 16-bit
 * integers, of which one instruction multiplies twice as many as of floats. `p_dot` adds the products of both
 * halves of each duo to a vector of `sums`. Numbers enter by `v_quantize`, scaled to at most FULL_SCALE.
 * `v_fraction` is x - floor(x), `v_scale_by_whole` is a 2^floor(x), and `v_bits` reads a float's bits as an
 * int, which `v_from_bits` undoes. */
#ifndef PMIVEC_SIMD_H
#define PMIVEC_SIMD_H

#define FULL_SCALE 32000.0f
/* Adding this rounds a float to a whole number, which is then in its low bits. */
#define ROUNDER 12582912.0f

#if defined(PMIVEC_AVX512)

#define WIDTH 16
#define BLOCK_VECTORS 4 /* columns of a register block, which has four rows */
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
INLINE vec v_if_less(vec a, vec b, vec x) { return _mm512_maskz_mov_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), x); }
INLINE vec v_from_bits(vec x) { return _mm512_castsi512_ps(_mm512_cvtps_epi32(x)); }
INLINE vec v_bits(vec x) { return _mm512_cvtepi32_ps(_mm512_castps_si512(x)); }
INLINE vec v_fraction(vec x) { return _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
INLINE vec v_scale_by_whole(vec a, vec x) { return _mm512_scalef_ps(a, x); }
INLINE vec v_evens(vec a, vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0), b);
}
INLINE vec v_odds(vec a, vec b) {
    return _mm512_permutex2var_ps(
        a, _mm512_set_epi32(31, 29, 27, 25, 23, 21, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1), b);
}
INLINE float v_sum(vec a) { return _mm512_reduce_add_ps(a); }

typedef int32_t duo;
typedef __m512i duos, sums;
INLINE duos p_load(const duo *p) { return _mm512_loadu_si512(p); }
INLINE void p_store(duo *p, duos a) { _mm512_storeu_si512(p, a); }
INLINE duos p_set(const duo *p) { return _mm512_set1_epi32(*p); }
INLINE duos p_zip(vec a, vec b) {
    return _mm512_mask_blend_epi16(0xAAAAAAAA, _mm512_castps_si512(a), _mm512_slli_epi32(_mm512_castps_si512(b), 16));
}
INLINE duos p_join(vec a, vec b) {
    const __m512i low_halves = _mm512_set_epi16(62, 60, 58, 56, 54, 52, 50, 48, 46, 44, 42, 40, 38, 36, 34, 32, 30, 28,
                                                26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    return _mm512_permutex2var_epi16(_mm512_castps_si512(a), low_halves, _mm512_castps_si512(b));
}
INLINE sums s_zero(void) { return _mm512_setzero_si512(); }
INLINE sums s_negate(sums a) { return _mm512_sub_epi32(s_zero(), a); }
INLINE sums p_dot(sums sum, duos a, duos b) {
#ifdef __GNUC__ /* with the intrinsic, GCC copies every sum twice in each turn of a loop */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#else
    return _mm512_dpwssd_epi32(sum, a, b);
#endif
}
INLINE vec s_floats(sums a) { return _mm512_cvtepi32_ps(a); }

INLINE void v_transpose(vec rows[WIDTH]) {
    UNROLL for (int stage = 0; stage < 4; stage++) {
        vec dealt[WIDTH];
        UNROLL for (int i = 0; i < WIDTH / 2; i++) {
            dealt[i] = v_evens(rows[2 * i], rows[2 * i + 1]);
            dealt[i + WIDTH / 2] = v_odds(rows[2 * i], rows[2 * i + 1]);
        }
        UNROLL for (int i = 0; i < WIDTH; i++) rows[i] = dealt[i];
    }
}

#elif defined(PMIVEC_AVX2)

#define WIDTH 8
#define BLOCK_VECTORS 2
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
INLINE vec v_if_less(vec a, vec b, vec x) { return _mm256_and_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ), x); }
INLINE vec v_from_bits(vec x) { return _mm256_castsi256_ps(_mm256_cvtps_epi32(x)); }
INLINE vec v_bits(vec x) { return _mm256_cvtepi32_ps(_mm256_castps_si256(x)); }
INLINE vec v_fraction(vec x) { return v_sub(x, _mm256_floor_ps(x)); }
INLINE vec v_scale_by_whole(vec a, vec x) {
    const __m256i exponent = _mm256_slli_epi32(_mm256_cvtps_epi32(_mm256_floor_ps(x)), 23);
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(a), exponent));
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

typedef int32_t duo;
typedef __m256i duos, sums;
INLINE duos p_load(const duo *p) { return _mm256_loadu_si256((const __m256i *)p); }
INLINE void p_store(duo *p, duos a) { _mm256_storeu_si256((__m256i *)p, a); }
INLINE duos p_set(const duo *p) { return _mm256_set1_epi32(*p); }
INLINE duos p_zip(vec a, vec b) {
    return _mm256_blend_epi16(_mm256_castps_si256(a), _mm256_slli_epi32(_mm256_castps_si256(b), 16), 0xAA);
}
INLINE duos p_join(vec a, vec b) {
    const __m256i low = _mm256_set1_epi32(0xFFFF);
    const __m256i halves = _mm256_packus_epi32(_mm256_and_si256(_mm256_castps_si256(a), low),
                                               _mm256_and_si256(_mm256_castps_si256(b), low));
    return _mm256_permute4x64_epi64(halves, 0xD8);
}
INLINE sums s_zero(void) { return _mm256_setzero_si256(); }
INLINE sums s_negate(sums a) { return _mm256_sub_epi32(s_zero(), a); }
INLINE sums p_dot(sums sum, duos a, duos b) {
#ifdef __GNUC__ /* or else the compiler regroups the additions, and runs out of registers */
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(_mm256_madd_epi16(a, b)));
    return sum;
#else
    return _mm256_add_epi32(sum, _mm256_madd_epi16(a, b));
#endif
}
INLINE vec s_floats(sums a) { return _mm256_cvtepi32_ps(a); }

INLINE void v_transpose(vec rows[WIDTH]) {
    vec twos[WIDTH], fours[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i += 2) {
        twos[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
        twos[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
    }
    UNROLL for (int i = 0; i < WIDTH; i += 2) {
        const int first = i / 4 * 4 + i / 2 % 2;
        fours[i] = _mm256_shuffle_ps(twos[first], twos[first + 2], 0x44);
        fours[i + 1] = _mm256_shuffle_ps(twos[first], twos[first + 2], 0xEE);
    }
    UNROLL for (int i = 0; i < WIDTH / 2; i++) {
        rows[i] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
    }
}

#else

#define WIDTH 4
#ifdef PMIVEC_X86
#define BLOCK_VECTORS 1
#else
#define BLOCK_VECTORS 2
#endif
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
INLINE vec v_if_less(vec a, vec b, vec x) { EACH(AT(a, i) < AT(b, i) ? AT(x, i) : 0); }
INLINE vec v_from_bits(vec x) {
    int32_t bits[WIDTH];
    for (int i = 0; i < WIDTH; i++) bits[i] = (int32_t)AT(x, i);
    memcpy(&x, bits, sizeof x);
    return x;
}
INLINE vec v_bits(vec x) {
    int32_t bits[WIDTH];
    memcpy(bits, &x, sizeof x);
    EACH((float)bits[i]);
}
/* At a tie this may round down once too often, which gives a fraction of 1 and the same power. */
INLINE vec shifted_floor(vec x) { return v_add(v_sub(x, v_set(0.5f)), v_set(ROUNDER)); }
INLINE vec v_fraction(vec x) { return v_sub(x, v_sub(shifted_floor(x), v_set(ROUNDER))); }
INLINE vec v_scale_by_whole(vec a, vec x) {
    uint32_t bits[WIDTH], whole[WIDTH];
    x = shifted_floor(x);
    memcpy(bits, &a, sizeof a);
    memcpy(whole, &x, sizeof x);
    for (int i = 0; i < WIDTH; i++) bits[i] += whole[i] << 23;
    memcpy(&a, bits, sizeof a);
    return a;
}
INLINE vec v_evens(vec a, vec b) { vec c = {AT(a, 0), AT(a, 2), AT(b, 0), AT(b, 2)}; return c; }
INLINE vec v_odds(vec a, vec b) { vec c = {AT(a, 1), AT(a, 3), AT(b, 1), AT(b, 3)}; return c; }
INLINE float v_sum(vec a) { return AT(a, 0) + AT(a, 1) + AT(a, 2) + AT(a, 3); }

typedef struct { float halves[2]; } duo;
typedef struct { vec low, high; } duos, sums;
INLINE duos p_load(const duo *p) { duos a; memcpy(&a, p, sizeof a); return a; }
INLINE void p_store(duo *p, duos a) { memcpy(p, &a, sizeof a); }
INLINE duos p_set(const duo *p) {
    const vec twice = {p->halves[0], p->halves[1], p->halves[0], p->halves[1]};
    return (duos){twice, twice};
}
INLINE duos p_zip(vec a, vec b) {
    const vec low = {AT(a, 0), AT(b, 0), AT(a, 1), AT(b, 1)}, high = {AT(a, 2), AT(b, 2), AT(a, 3), AT(b, 3)};
    return (duos){low, high};
}
INLINE duos p_join(vec a, vec b) { return (duos){a, b}; }
INLINE sums s_zero(void) { return (sums){v_set(0), v_set(0)}; }
INLINE sums s_negate(sums a) { return (sums){v_sub(v_set(0), a.low), v_sub(v_set(0), a.high)}; }
INLINE sums p_dot(sums sum, duos a, duos b) {
    return (sums){v_fma(a.low, b.low, sum.low), v_fma(a.high, b.high, sum.high)};
}
INLINE vec s_floats(sums a) { return v_add(v_evens(a.low, a.high), v_odds(a.low, a.high)); }

#endif

/* `p_zip` makes the duos (a0 b0) (a1 b1) ..., and `p_join` (a0 a1) (a2 a3) ... (b0 b1) ...
 * `p_transpose` is of WIDTH rows, and of at most WIDTH columns. */
#if WIDTH > 4
#define DUO_OF_ONES 0x10001
INLINE vec v_quantize(vec x, vec scale) { return v_fma(x, scale, v_set(ROUNDER)); }
INLINE void p_transpose(const duo *from, size_t from_stride, duo *to, size_t to_stride, int columns) {
    vec rows[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) rows[i] = v_load((const float *)(from + i * from_stride));
    v_transpose(rows);
    UNROLL for (int i = 0; i < WIDTH; i++)
        if (i < columns) v_store((float *)(to + i * to_stride), rows[i]);
}
#else
#define DUO_OF_ONES {{1, 1}}
INLINE vec v_quantize(vec x, vec scale) { return v_mul(x, scale); }
INLINE void p_transpose(const duo *from, size_t from_stride, duo *to, size_t to_stride, int columns) {
    UNROLL for (int i = 0; i < WIDTH; i++)
        for (int j = 0; j < columns; j++) to[j * to_stride + i] = from[i * from_stride + j];
}
#endif

/* Element i of the result is the sum of the i-th of WIDTH consecutive vectors. */
INLINE vec v_sum_each(const float *vectors) {
    vec partial[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) partial[i] = v_load(vectors + i * WIDTH);
    UNROLL for (int i = 0; i < WIDTH - 1; i++) {
        /* A binary tree, walked level by level round a ring. */
        vec a = partial[2 * i % WIDTH], b = partial[(2 * i + 1) % WIDTH];
        partial[i] = v_add(v_evens(a, b), v_odds(a, b));
    }
    return partial[WIDTH - 2];
}

/* exp(x), to a relative error of 1e-4, with x held to about +-40. */
INLINE vec v_exp(vec x) {
    x = v_max(v_min(v_mul(x, v_set(1.44269504f)), v_set(58)), v_set(-58));
    const vec f = v_fraction(x);
    const vec power = v_fma(v_fma(v_fma(f, v_set(0.0780245f), v_set(0.2260672f)), f, v_set(0.6958335f)), f, v_set(0.9999252f));
    return v_scale_by_whole(power, x);
}

/* exp(x) to within 4%, and right on average, by a straight line between powers of 2 (Schraudolph, 1999).
 * That is exact enough for a gradient, and takes half the time. x is held to about +-40. */
INLINE vec v_rough_exp(vec x) {
    const float octave = 1 << 23;
    const vec bits = v_fma(x, v_set(1.44269504f * octave), v_set((127 - 0.0573f) * octave));
    return v_from_bits(v_max(v_min(bits, v_set(185 * octave)), v_set(69 * octave)));
}

/* log(1 + x) for x >= 0. With 1 + x = 2^n m, the series of atanh gives log m, and stays exact for a tiny x. */
INLINE vec v_log1p(vec x) {
    const vec one = v_set(1), sum = v_add(x, one), rough = v_sub(v_mul(v_bits(sum), v_set(1.0f / (1 << 23))), v_set(126.5f));
    const vec n = v_sub(rough, v_fraction(rough)), power = v_scale_by_whole(one, v_add(n, v_set(0.25f)));
    const vec z = v_div(v_add(x, v_sub(one, power)), v_add(sum, power)), zz = v_mul(z, z);
    const vec series = v_fma(v_fma(zz, v_set(2.0f / 5), v_set(2.0f / 3)), zz, v_set(2));
    return v_fma(series, z, v_mul(n, v_set(0.69314718f)));
}

#endif

/* The kernel, built for AVX-512 with VNNI. */
#include "kernel.h"

#ifdef PMIVEC_X86
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vnni,avx2,fma"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vnni,avx2,fma")
#endif

#define PMIVEC_AVX512
#define BUILD build_avx512
#include "build.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

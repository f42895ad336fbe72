/* The kernel, built for AVX2 with FMA. */
#include "kernel.h"

#ifdef PMIVEC_X86
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2,fma")
#endif

#define PMIVEC_AVX2
#define BUILD build_avx2
#include "build.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

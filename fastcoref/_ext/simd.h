/* The network's inner loops, compiled once for each instruction set; cpu.pyx picks a set at run time.
 *
 * Products are taken on bytes, which is several times faster than float32 and makes sums exact. Float sums have a
 * fixed order. So every set gives the same bits. */
#ifndef FASTCOREF_SIMD_H
#define FASTCOREF_SIMD_H

#include <stddef.h>
#include <string.h>

#include "simd_types.h"

#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define COMPILED_FOR(sets) __attribute__((target(sets)))
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#define HAS_AVX512 (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"))
#else /* Microsoft's compiler, whose start-up code has looked at the processor */
#include <intrin.h>
extern int __isa_available;
#define INLINE static __forceinline
#ifdef __clang__ /* clang-cl */
#define COMPILED_FOR(sets) __attribute__((target(sets)))
#else
#define COMPILED_FOR(sets)
#endif
#define HAS_AVX2 (__isa_available >= 5)
#define HAS_AVX512 (__isa_available >= 6 && has_vnni())
#if defined(_M_X64) && !defined(_M_ARM64EC)
static int has_vnni(void) {
    int registers[4];
    __cpuidex(registers, 7, 0);
    return registers[2] >> 11 & 1;
}
#endif
#endif

/* GCC unrolls a short loop before it tries to vectorise it, and then fails to. It also shuffles running sums
 * between registers unless told not to. */
#if defined(__GNUC__) && !defined(__clang__)
#define ROLLED _Pragma("GCC unroll 1")
#define KEEP_IN_REGISTER(value) __asm__("" : "+x"(value))
#else
#define ROLLED
#define KEEP_IN_REGISTER(value)
#endif

#define NAME(function) function##_portable
#define LABEL "portable"
#define TARGET
#include "simd_loops.h"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)
#define ON_X86
#include <immintrin.h>

#define NAME(function) function##_avx2
#define LABEL "avx2"
#define TARGET COMPILED_FOR("avx2")
#define VECTOR __m256i
#define FLOATS __m256
#define OP(operation) _mm256_##operation
#include "simd_loops.h"

/* Without VNNI's fused product of bytes, AVX-512 gains little over AVX2, so such processors take that. */
#define NAME(function) function##_avx512
#define LABEL "avx512"
#define TARGET COMPILED_FOR("avx512f,avx512bw,avx512vnni")
#define VNNI
#define VECTOR __m512i
#define FLOATS __m512
#define OP(operation) _mm512_##operation
#include "simd_loops.h"
#endif

/* The sets that this processor runs, best last. Returns how many. */
static int supported_kernels(const Kernels *sets[3]) {
    int count = 0;
    sets[count++] = &kernels_portable;
#ifdef ON_X86
    if (HAS_AVX2) sets[count++] = &kernels_avx2;
    if (HAS_AVX512) sets[count++] = &kernels_avx512;
#endif
    return count;
}

#endif

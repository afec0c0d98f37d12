/* AVX-512 without VNNI, as in Intel's Skylake servers. */

#define NAME(function) function##_avx512bw
#define LABEL "avx512bw"
#define TARGET COMPILED_FOR("avx512f,avx512bw")
#define PANELS_AT_ONCE 2

#include "floats_avx512.h"

static int NAME(runs_here)(void) {
#ifdef __GNUC__
    return __builtin_cpu_supports("avx512bw");
#else
    return __isa_available >= ISA_AVX512;
#endif
}

#define INTEGERS __m512i
#define ON(operation) _mm512_##operation
#include "half_sums.h"

#include "loops.h"

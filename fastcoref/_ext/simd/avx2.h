/* AVX2, which multiplies bytes into sums of 16 bits. Those are widened after each chunk. */

#include <immintrin.h>

#define NAME(function) function##_avx2
#define LABEL "avx2"
#define TARGET COMPILED_FOR("avx2")
#define PANELS_AT_ONCE 1

#define FLOATS __m256
#define LOAD _mm256_loadu_ps
#define STORE _mm256_storeu_ps
#define SPLAT _mm256_set1_ps
#define ADD _mm256_add_ps
#define MUL _mm256_mul_ps
#define DIV _mm256_div_ps
#define LEAST _mm256_min_ps
#define MOST _mm256_max_ps

static int NAME(runs_here)(void) {
#ifdef __GNUC__
    return __builtin_cpu_supports("avx2");
#else
    return __isa_available >= ISA_AVX2;
#endif
}

TARGET INLINE void NAME(products)(const Matrix *matrix, int first, const uint8_t *x, const int rows, const int panels,
                                  Sums sums) {
    const ptrdiff_t inputs = matrix->inputs;
    const int8_t *weights = matrix->weights + first * inputs;
    enum { PARTS = PANEL * 4 / sizeof(__m256i) };
    const __m256i *zeros = (const __m256i *)(matrix->zeros + 2 * first * ((inputs + CHUNK - 1) / CHUNK));
    const __m256i *columns = (const __m256i *)weights;
    __m256i totals[4][PARTS], halves[4][PARTS];
    for (int row = 0; row < rows; row++)
        for (int part = 0; part < PARTS; part++) totals[row][part] = _mm256_set1_epi32(0);
    for (const uint8_t *last = x + inputs; x < last; zeros += PARTS) {
        for (int row = 0; row < rows; row++)
            for (int part = 0; part < PARTS; part++) halves[row][part] = zeros[part];
        for (const uint8_t *end = last - x > CHUNK ? x + CHUNK : last; x < end; x += 4, columns += PARTS)
            for (int row = 0; row < rows; row++) {
                int32_t four;
                memcpy(&four, x + row * inputs, 4);
                const __m256i spread = _mm256_set1_epi32(four);
                for (int part = 0; part < PARTS; part++) {
                    const __m256i pairs = _mm256_maddubs_epi16(spread, columns[part]);
                    halves[row][part] = _mm256_add_epi16(halves[row][part], pairs);
                    KEEP_IN_REGISTER(halves[row][part]);
                }
            }
        for (int row = 0; row < rows; row++)
            for (int part = 0; part < PARTS; part++)
                totals[row][part] =
                    _mm256_add_epi32(totals[row][part], _mm256_madd_epi16(halves[row][part], _mm256_set1_epi16(1)));
    }
    for (int row = 0; row < rows; row++)
        for (int part = 0; part < PARTS; part++) {
            const __m256i total = totals[row][part];
            memcpy(sums[row] + part * (PANEL / PARTS), &total, sizeof total);
        }
}

#include "loops.h"

/* AVX2, which multiplies bytes into sums of 16 bits. Those are widened after each chunk. */

#define NAME(function) function##_avx2
#define LABEL "avx2"
#define TARGET COMPILED_FOR("avx2")
#define PANELS_AT_ONCE 1

#include "floats_avx2.h"

static int NAME(runs_here)(void) {
#ifdef __GNUC__
    return __builtin_cpu_supports("avx2");
#else
    return __isa_available >= ISA_AVX2;
#endif
}

/* From the intrinsic, GCC makes an addition and a move: a third more instructions in the innermost loop. */
#if defined(__GNUC__) && !defined(__clang__)
#define ADD_HALVES(sum, more) __asm__("vpaddw %1, %0, %0" : "+x"(sum) : "x"(more))
#else
#define ADD_HALVES(sum, more) ((sum) = _mm256_add_epi16(sum, more))
#endif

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
        for (const uint8_t *end = last - x > CHUNK ? x + CHUNK : last; x < end; x += 16, columns += 4 * PARTS)
            UNROLLED for (int group = 0; group < 4; group++) {
                __m256i loaded[PARTS];
                for (int part = 0; part < PARTS; part++) {
                    loaded[part] = columns[group * PARTS + part];
                    KEEP_IN_REGISTER(loaded[part]);
                }
                for (int row = 0; row < rows; row++) {
                    int32_t four;
                    memcpy(&four, x + row * inputs + 4 * group, 4);
                    const __m256i spread = _mm256_set1_epi32(four);
                    for (int part = 0; part < PARTS; part++)
                        ADD_HALVES(halves[row][part], _mm256_maddubs_epi16(spread, loaded[part]));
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

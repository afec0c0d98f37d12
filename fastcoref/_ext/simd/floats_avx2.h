/* What loops.h needs beside the product of bytes, in vectors of 256 bits. Two families include it. */

#include <immintrin.h>

#define FLOATS __m256
#define LOAD _mm256_loadu_ps
#define STORE _mm256_storeu_ps
#define SPLAT _mm256_set1_ps
#define ADD _mm256_add_ps
#define MUL _mm256_mul_ps
#define DIV _mm256_div_ps
#define LEAST _mm256_min_ps
#define MOST _mm256_max_ps

#include "bytes_avx2.h"

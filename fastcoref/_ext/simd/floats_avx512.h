/* What loops.h needs beside the product of bytes, in vectors of 512 bits. Two families include it. */

#include <immintrin.h>

#define FLOATS __m512
#define LOAD _mm512_loadu_ps
#define STORE _mm512_storeu_ps
#define SPLAT _mm512_set1_ps
#define ADD _mm512_add_ps
#define MUL _mm512_mul_ps
#define DIV _mm512_div_ps
#define LEAST _mm512_min_ps
#define MOST _mm512_max_ps

#include "bytes_avx2.h"

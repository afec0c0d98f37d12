/* Two loops that compilers vectorise poorly, for the x86 families with vectors of 256 bits. */

#define OWN_BYTE_LOOPS

TARGET INLINE void NAME(low_bytes)(const float *x, float steps, float shift, uint8_t *out) {
    const __m256 by = _mm256_set1_ps(steps), plus = _mm256_set1_ps(shift);
    const __m256i mask = _mm256_set1_epi32(255);
    __m256i halves[2];
    for (int half = 0; half < 2; half++) {
        const __m256 shifted = _mm256_add_ps(_mm256_mul_ps(_mm256_loadu_ps(x + 8 * half), by), plus);
        halves[half] = _mm256_and_si256(_mm256_castps_si256(shifted), mask);
    }
    const __m256i words = _mm256_packus_epi32(halves[0], halves[1]);
    const __m128i bytes = _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi32(bytes, _MM_SHUFFLE(3, 1, 2, 0)));
}

TARGET static int32_t NAME(dot_bytes)(const int8_t *a, const int8_t *b, int width) {
    __m256i sums = _mm256_setzero_si256();
    ptrdiff_t i = 0;
    for (; i + 16 <= width; i += 16) {
        const __m256i one = _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(a + i)));
        const __m256i other = _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)(b + i)));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(one, other));
    }
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    four = _mm_add_epi32(four, _mm_shuffle_epi32(four, _MM_SHUFFLE(1, 0, 3, 2)));
    int32_t sum = _mm_cvtsi128_si32(_mm_add_epi32(four, _mm_shuffle_epi32(four, _MM_SHUFFLE(2, 3, 0, 1))));
    for (; i < width; i++) sum += a[i] * b[i];
    return sum;
}

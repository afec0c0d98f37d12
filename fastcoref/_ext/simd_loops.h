/* The body of one instruction set: simd.h includes this with NAME, LABEL and TARGET defined, and with VECTOR, FLOATS
 * and OP (and perhaps VNNI) where there are intrinsics. The loops that use none are ones that compilers vectorise well. */

#ifdef VECTOR
#define LOAD(from) OP(loadu_ps)(from)
#define STORE(to, value) OP(storeu_ps)(to, value)
#define SPLAT(value) OP(set1_ps)(value)
#define ADD(a, b) OP(add_ps)(a, b)
#define MUL(a, b) OP(mul_ps)(a, b)
#define DIV(a, b) OP(div_ps)(a, b)
#define LEAST(a, b) OP(min_ps)(a, b)
#define MOST(a, b) OP(max_ps)(a, b)
#else
#define FLOATS float
#define LOAD(from) (*(from))
#define STORE(to, value) (*(to) = (value))
#define SPLAT(value) (value)
#define ADD(a, b) ((a) + (b))
#define MUL(a, b) ((a) * (b))
#define DIV(a, b) ((a) / (b))
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))
#endif
#define LANES ((ptrdiff_t)(sizeof(FLOATS) / sizeof(float)))

/* Rounds x to integers within INPUT_RANGE, adds INPUT_ZERO, and returns the size of one step. */
TARGET static float NAME(quantise)(const float *__restrict x, int width, uint8_t *__restrict out) {
    int32_t largest = 0x33000000; /* 3e-8. Magnitudes order as their bits do, and integer maxima vectorise. */
    for (ptrdiff_t i = 0; i < width; i++) {
        int32_t bits;
        memcpy(&bits, x + i, 4);
        bits &= 0x7fffffff;
        largest = bits > largest ? bits : largest;
    }
    float range;
    memcpy(&range, &largest, 4);
    const float steps = INPUT_RANGE / range;
    for (ptrdiff_t i = 0; i < width; i++) {
        /* Adding 1.5 * 2^23 leaves the rounded value in the low bits. */
        const float shifted = x[i] * steps + (12582912.0f + INPUT_ZERO);
        int32_t bits;
        memcpy(&bits, &shifted, 4);
        out[i] = (uint8_t)bits;
    }
    return range * (1.0f / INPUT_RANGE);
}

/* Up to four rows, which share each load of the weights, times one panel. With VNNI it may be two. */
TARGET INLINE void NAME(tile)(const Matrix *matrix, int first, const uint8_t *x, const float *scales, const int rows,
                              const int panels, float floor, float *__restrict out) {
    const ptrdiff_t inputs = matrix->inputs;
    const int8_t *weights = matrix->weights + first * inputs;
    int32_t sums[4][2 * PANEL];
#if defined(VNNI)
    const VECTOR *columns = (const VECTOR *)weights;
    VECTOR totals[4][2];
    for (int row = 0; row < rows; row++)
        for (int panel = 0; panel < panels; panel++)
            totals[row][panel] = _mm512_loadu_si512(matrix->offsets + first + panel * PANEL);
    for (const uint8_t *last = x + inputs; x < last; x += 4, columns++)
        for (int row = 0; row < rows; row++) {
            int32_t four;
            memcpy(&four, x + row * inputs, 4);
            const VECTOR spread = OP(set1_epi32)(four);
            for (int panel = 0; panel < panels; panel++) {
                totals[row][panel] = OP(dpbusd_epi32)(totals[row][panel], spread, columns[panel * (inputs / 4)]);
                KEEP_IN_REGISTER(totals[row][panel]);
            }
        }
    for (int row = 0; row < rows; row++)
        for (int panel = 0; panel < panels; panel++) _mm512_storeu_si512(sums[row] + panel * PANEL, totals[row][panel]);
#elif defined(VECTOR)
    enum { PARTS = PANEL * 4 / sizeof(VECTOR) };
    const VECTOR *zeros = (const VECTOR *)(matrix->zeros + 2 * first * ((inputs + CHUNK - 1) / CHUNK));
    const VECTOR *columns = (const VECTOR *)weights;
    VECTOR totals[4][PARTS], halves[4][PARTS];
    for (int row = 0; row < rows; row++)
        for (int part = 0; part < PARTS; part++) totals[row][part] = OP(set1_epi32)(0);
    for (const uint8_t *last = x + inputs; x < last; zeros += PARTS) {
        for (int row = 0; row < rows; row++)
            for (int part = 0; part < PARTS; part++) halves[row][part] = zeros[part];
        for (const uint8_t *end = last - x > CHUNK ? x + CHUNK : last; x < end; x += 4, columns += PARTS)
            for (int row = 0; row < rows; row++) {
                int32_t four;
                memcpy(&four, x + row * inputs, 4);
                const VECTOR spread = OP(set1_epi32)(four);
                for (int part = 0; part < PARTS; part++) {
                    halves[row][part] = OP(add_epi16)(halves[row][part], OP(maddubs_epi16)(spread, columns[part]));
                    KEEP_IN_REGISTER(halves[row][part]);
                }
            }
        for (int row = 0; row < rows; row++)
            for (int part = 0; part < PARTS; part++)
                totals[row][part] = OP(add_epi32)(totals[row][part], OP(madd_epi16)(halves[row][part], OP(set1_epi16)(1)));
    }
    for (int row = 0; row < rows; row++)
        for (int part = 0; part < PARTS; part++) {
            const VECTOR total = totals[row][part];
            memcpy(sums[row] + part * (PANEL / PARTS), &total, sizeof total);
        }
#else
    memset(sums, 0, sizeof sums);
    for (int row = 0; row < rows; row++)
        for (ptrdiff_t chunk = 0; chunk < inputs; chunk += CHUNK) {
            int16_t quarters[4 * PANEL] = {0};
            for (ptrdiff_t i = chunk; i < chunk + CHUNK && i < inputs; i += 4) {
                uint32_t four, copies[PANEL];
                memcpy(&four, x + row * inputs + i, 4);
                for (int lane = 0; lane < PANEL; lane++) copies[lane] = four;
                const uint8_t *spread = (const uint8_t *)copies;
                ROLLED for (int k = 0; k < 4 * PANEL; k++)
                    quarters[k] += (int16_t)((spread[k] - INPUT_ZERO) * weights[i * PANEL + k]);
            }
            for (int lane = 0; lane < PANEL; lane++)
                for (int k = 0; k < 4; k++) sums[row][lane] += quarters[4 * lane + k];
        }
#endif
    const float *__restrict steps = matrix->scales + first, *__restrict bias = matrix->bias + first;
    for (int row = 0; row < rows; row++) {
        float *__restrict target = out + (size_t)row * matrix->outputs + first;
        const float scale = scales[row];
        ROLLED for (int lane = 0; lane < panels * PANEL; lane++) {
            const float value = (float)sums[row][lane] * scale * steps[lane] + bias[lane];
            target[lane] = value > floor ? value : floor;
        }
    }
}

TARGET INLINE void NAME(all_rows)(const Matrix *matrix, int first, const uint8_t *x, const float *scales, int rows,
                                  const int panels, float floor, float *out) {
    for (int row = 0; row < rows; row += 4) {
        const uint8_t *from = x + (size_t)row * matrix->inputs;
        float *to = out + (size_t)row * matrix->outputs;
        switch (rows - row) { /* constant counts keep the sums in registers */
            case 1: NAME(tile)(matrix, first, from, scales + row, 1, panels, floor, to); break;
            case 2: NAME(tile)(matrix, first, from, scales + row, 2, panels, floor, to); break;
            case 3: NAME(tile)(matrix, first, from, scales + row, 3, panels, floor, to); break;
            default: NAME(tile)(matrix, first, from, scales + row, 4, panels, floor, to);
        }
    }
}

/* out = max(floor, x W + bias) for quantised rows. */
TARGET static void NAME(multiply)(const Matrix *matrix, const uint8_t *x, const float *scales, int rows, float floor,
                                  float *out) {
    int first = 0;
#ifdef VNNI
    for (; first + 2 * PANEL <= matrix->outputs; first += 2 * PANEL)
        NAME(all_rows)(matrix, first, x, scales, rows, 2, floor, out);
#endif
    for (; first < matrix->outputs; first += PANEL) NAME(all_rows)(matrix, first, x, scales, rows, 1, floor, out);
}

/* height * tanh(x / stretch), by the ratio of polynomials of this form that errs least: by 0.003 of the height. */
TARGET INLINE FLOATS NAME(squash)(FLOATS x, const float height, const float stretch) {
    const FLOATS square = MUL(x, x);
    const FLOATS above = ADD(SPLAT(2.772194f * height * stretch), MUL(square, SPLAT(0.126439f * height / stretch)));
    const FLOATS ratio = DIV(MUL(x, above), ADD(SPLAT(2.800902f * stretch * stretch), square));
    const FLOATS capped = LEAST(ratio, SPLAT(height));
    return MOST(capped, SPLAT(-height));
}

TARGET INLINE FLOATS NAME(sigmoid)(const float *x) { return ADD(SPLAT(0.5f), NAME(squash)(LOAD(x), 0.5f, 2)); }

/* gates holds the input, forget, candidate and output gates, in that order. */
TARGET static void NAME(lstm_cell)(const float *__restrict gates, int width, float *__restrict cell,
                                   float *__restrict hidden) {
    const float *forget = gates + width, *candidate = forget + width, *output = candidate + width;
    for (ptrdiff_t i = 0; i < width; i += LANES)
        STORE(cell + i, ADD(MUL(NAME(sigmoid)(forget + i), LOAD(cell + i)),
                            MUL(NAME(sigmoid)(gates + i), NAME(squash)(LOAD(candidate + i), 1, 1))));
    for (ptrdiff_t i = 0; i < width; i += LANES)
        STORE(hidden + i, MUL(NAME(sigmoid)(output + i), NAME(squash)(LOAD(cell + i), 1, 1)));
}

TARGET static float NAME(dot)(const float *a, const float *b, int width) {
    float sums[8] = {0};
    for (const float *end = a + width; a < end; a += 8, b += 8)
        ROLLED for (int lane = 0; lane < 8; lane++) sums[lane] += a[lane] * b[lane];
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

TARGET static int32_t NAME(dot_bytes)(const int8_t *a, const int8_t *b, int width) {
    int32_t sum = 0;
    for (ptrdiff_t i = 0; i < width; i++) sum += (int16_t)a[i] * (int16_t)b[i];
    return sum;
}

/* out = max(0, a * b + the sum of the terms), for a width that is a multiple of four panels. */
TARGET static void NAME(gated_sum)(const float *a, const float *b, const float *const *terms, int count, int width,
                                   float *__restrict out) {
    enum { PARTS = 4 * PANEL / LANES };
    for (ptrdiff_t first = 0; first < width; first += 4 * PANEL) {
        FLOATS sums[PARTS];
        for (ptrdiff_t part = 0; part < PARTS; part++)
            sums[part] = MUL(LOAD(a + first + part * LANES), LOAD(b + first + part * LANES));
        for (int term = 0; term < count; term++)
            for (ptrdiff_t part = 0; part < PARTS; part++)
                sums[part] = ADD(sums[part], LOAD(terms[term] + first + part * LANES));
        for (ptrdiff_t part = 0; part < PARTS; part++) STORE(out + first + part * LANES, MOST(sums[part], SPLAT(0.0f)));
    }
}

static const Kernels NAME(kernels) = {
    LABEL, NAME(quantise), NAME(multiply), NAME(lstm_cell), NAME(dot), NAME(dot_bytes), NAME(gated_sum),
};

#undef NAME
#undef LABEL
#undef TARGET
#undef VECTOR
#undef VNNI
#undef FLOATS
#undef OP
#undef LOAD
#undef STORE
#undef SPLAT
#undef ADD
#undef MUL
#undef DIV
#undef LEAST
#undef MOST
#undef LANES

/* The loops that all families share. Each family's header ends by including this one, having defined:
 *
 *   NAME(function), LABEL   a name that no other family's function has, and the family's name for users
 *   TARGET                  the attribute that lets the compiler use the family's instructions
 *   FLOATS                  a vector of 1 to PANEL floats, with LOAD, STORE, SPLAT, ADD, MUL and DIV, and with
 *                           LEAST and MOST, which give their second argument if either is NaN
 *   NAME(runs_here)         whether this processor has the instructions; compiled without TARGET
 *   NAME(products)          the exact sums of (x - INPUT_ZERO) * weight for up to four rows and `panels` panels,
 *                           from output `first` on. Both counts are constants once it is inlined
 *   PANELS_AT_ONCE          the most panels that it takes: 1 or 2
 *
 * It may define OWN_BYTE_LOOPS, and then the two functions that stand under that name below.
 * The loops here that use none of these are ones that compilers vectorise well. */

#define LANES ((ptrdiff_t)(sizeof(FLOATS) / sizeof(float)))

#ifndef OWN_BYTE_LOOPS
/* The lowest byte of the bits of x * steps + shift, for one panel. */
TARGET INLINE void NAME(low_bytes)(const float *__restrict x, float steps, float shift, uint8_t *__restrict out) {
    ROLLED for (int i = 0; i < PANEL; i++) {
        const float shifted = x[i] * steps + shift;
        int32_t bits;
        memcpy(&bits, &shifted, 4);
        out[i] = (uint8_t)bits;
    }
}

TARGET static int32_t NAME(dot_bytes)(const int8_t *a, const int8_t *b, int width) {
    int32_t sum = 0;
    for (ptrdiff_t i = 0; i < width; i++) sum += (int16_t)a[i] * (int16_t)b[i];
    return sum;
}
#endif

/* Rounds a row to integers within INPUT_RANGE, adds INPUT_ZERO, and returns the size of one step. */
TARGET static float NAME(quantise)(const Piece *pieces, int count, uint8_t *__restrict out) {
    int32_t largest = 0x33000000; /* 3e-8. Magnitudes order as their bits do, and integer maxima vectorise. */
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        for (ptrdiff_t i = 0, width = piece->width & -PANEL; i < width; i++) {
            int32_t bits;
            memcpy(&bits, piece->x + i, 4);
            bits &= 0x7fffffff;
            largest = bits > largest ? bits : largest;
        }
    float range;
    memcpy(&range, &largest, 4);
    const float steps = INPUT_RANGE / range;
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        for (const float *x = piece->x, *end = x + piece->width; x < end; x += PANEL, out += PANEL)
            NAME(low_bytes)(x, steps, 12582912.0f + INPUT_ZERO, out); /* 1.5 * 2^23 leaves the rounded value there */
    return range * (1.0f / INPUT_RANGE);
}

/* Up to four rows, which share each load of the weights, times one panel or two. */
TARGET INLINE void NAME(tile)(const Matrix *matrix, int first, const uint8_t *x, const float *scales, const int rows,
                              const int panels, float floor, float *__restrict out) {
    Sums sums;
    NAME(products)(matrix, first, x, rows, panels, sums);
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
#if PANELS_AT_ONCE == 2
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

TARGET INLINE float NAME(dot)(const float *a, const float *b, int width) {
    float sums[8] = {0};
    for (const float *end = a + width; a < end; a += 8, b += 8)
        ROLLED for (int lane = 0; lane < 8; lane++) sums[lane] += a[lane] * b[lane];
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/* The products of a with some consecutive rows. */
TARGET static void NAME(dots)(const float *a, const float *rows, int count, int width, float *__restrict out) {
    for (ptrdiff_t row = 0; row < count; row++) out[row] = NAME(dot)(a, rows + row * width, width);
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
    LABEL, NAME(runs_here),
    NAME(quantise), NAME(multiply), NAME(lstm_cell), NAME(dots), NAME(dot_bytes), NAME(gated_sum),
};

#undef NAME
#undef LABEL
#undef TARGET
#undef PANELS_AT_ONCE
#undef FLOATS
#undef LOAD
#undef STORE
#undef SPLAT
#undef ADD
#undef MUL
#undef DIV
#undef LEAST
#undef MOST
#undef LANES
#undef OWN_BYTE_LOOPS

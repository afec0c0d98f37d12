/* What callers of the vector kernels (families.h) need to know. */
#ifndef FASTCOREF_SIMD_KERNELS_H
#define FASTCOREF_SIMD_KERNELS_H

#include <stdint.h>

/* Inputs and weights are bytes. Without VNNI, each output gathers two sums of 16 bits within a chunk of inputs: one over
 * the first two inputs of every four, one over the other two. layers.pyx scales the weights so that neither can
 * overflow. */
#define PANEL 16       /* outputs that are computed together; every width is a multiple of it */
#define CHUNK 64
#define INPUT_RANGE 63
#define INPUT_ZERO 64  /* the processor multiplies unsigned by signed bytes, so inputs are shifted up by this */

typedef struct {
    const int8_t *weights;  /* [outputs / PANEL][inputs / 4][PANEL][4], aligned to 64 bytes */
    const int16_t *zeros;   /* [outputs / PANEL][chunks][PANEL][2], aligned: what cancels INPUT_ZERO, modulo 2^16 */
    const int32_t *offsets; /* [outputs]: the same for whole sums of 32 bits */
    const float *scales;    /* [outputs] */
    const float *bias;      /* [outputs] */
    int inputs, outputs;
} Matrix;

typedef struct { /* a row of input is read from some of these, so that nothing is copied to join them */
    const float *x;
    int width; /* a multiple of PANEL */
} Piece;

typedef struct {
    const char *name;
    int (*runs_here)(void);
    float (*quantise)(const Piece *pieces, int count, uint8_t *out);
    void (*multiply)(const Matrix *matrix, const uint8_t *x, const float *scales, int rows, float floor, float *out);
    void (*lstm_cell)(const float *gates, int width, float *cell, float *hidden);
    void (*dots)(const float *a, const float *rows, int count, int width, float *out);
    int32_t (*dot_bytes)(const int8_t *a, const int8_t *b, int width);
    void (*gated_sum)(const float *a, const float *b, const float *const *terms, int count, int width, float *out);
} Kernels;

#endif

/* Sums of runs of weights, and constant fills. Each sum takes a multiple of GF_SUM_BYTES and ORs
   the weights into `bits`, where anything from bit 31 up means a weight out of range. */
#include "_core/platform.h"

#define GF_SUM_BYTES 32
#define GF_PAINT_MIN 8

#if defined(GF_AVX2)

GF_VECTOR static inline uint64_t gf_add_lanes(__m256i lanes) {
    __m128i half = _mm_add_epi64(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    return (uint64_t)_mm_cvtsi128_si64(_mm_add_epi64(half, _mm_unpackhi_epi64(half, half)));
}

GF_VECTOR static uint64_t gf_sum_bool(const uint8_t *cells, ptrdiff_t count) {
    const __m256i zero = _mm256_setzero_si256(), one = _mm256_set1_epi8(1);
    __m256i sum = zero;
    for (ptrdiff_t i = 0; i < count; i += 32)
        sum = _mm256_add_epi64(sum, _mm256_sad_epu8(_mm256_min_epu8(GF_LOAD(cells + i), one), zero));
    return gf_add_lanes(sum);
}

/* Adds pairs of cells as 64-bit numbers and takes the high cells' excess off afterwards, which
   needs no widening shuffle. */
GF_VECTOR static uint64_t gf_sum_int32(const int32_t *cells, ptrdiff_t count, uint64_t *bits) {
    __m256i pairs = _mm256_setzero_si256(), highs = pairs, any = pairs;
    ptrdiff_t i = 0;
    for (; i + 16 <= count; i += 16) {
        __m256i a = GF_LOAD(cells + i), b = GF_LOAD(cells + i + 8);
        __m256i both = _mm256_add_epi32(a, b); /* two valid weights fit in 32 bits */
        gf_prefetch_at(cells + i, 2048);
        any = _mm256_or_si256(any, _mm256_or_si256(a, b));
        pairs = _mm256_add_epi64(pairs, both);
        highs = _mm256_add_epi64(highs, _mm256_srli_epi64(both, 32));
    }
    if (i < count) {
        __m256i a = GF_LOAD(cells + i);
        any = _mm256_or_si256(any, a);
        pairs = _mm256_add_epi64(pairs, a);
        highs = _mm256_add_epi64(highs, _mm256_srli_epi64(a, 32));
    }
    *bits |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(any)) << 31;
    return gf_add_lanes(_mm256_add_epi64(_mm256_sub_epi64(pairs, _mm256_slli_epi64(highs, 32)), highs));
}

GF_VECTOR static uint64_t gf_sum_int64(const int64_t *cells, ptrdiff_t count, uint64_t *bits) {
    __m256i sum = _mm256_setzero_si256(), any = sum;
    for (ptrdiff_t i = 0; i < count; i += 4) {
        __m256i a = GF_LOAD(cells + i);
        gf_prefetch_at(cells + i, 2048);
        any = _mm256_or_si256(any, a);
        sum = _mm256_add_epi64(sum, a);
    }
    *bits |= (uint64_t)!_mm256_testz_si256(any, _mm256_set1_epi64x(~(int64_t)INT32_MAX)) << 31;
    return gf_add_lanes(sum);
}

GF_VECTOR static void gf_paint(int32_t *cells, ptrdiff_t count, int32_t label) {
    const __m256i labels = _mm256_set1_epi32(label);
    ptrdiff_t i = gf_to_aligned(cells);
    GF_STORE(cells, labels);
    for (; i + 16 <= count; i += 16) {
        GF_STORE(cells + i, labels);
        GF_STORE(cells + i + 8, labels);
    }
    if (i + 8 <= count) GF_STORE(cells + i, labels);
    GF_STORE(cells + count - 8, labels);
}

/* As gf_paint, but past the cache, which saves reading the old contents in. */
GF_VECTOR static void gf_stream(int32_t *cells, ptrdiff_t count, int32_t label) {
    const __m256i labels = _mm256_set1_epi32(label);
    for (ptrdiff_t i = gf_to_aligned(cells); i + 8 <= count; i += 8)
        _mm256_stream_si256((__m256i *)(cells + i), labels);
    _mm_sfence();
    GF_STORE(cells, labels);
    GF_STORE(cells + count - 8, labels);
}

#elif defined(GF_NEON)

static uint64_t gf_sum_bool(const uint8_t *cells, ptrdiff_t count) {
    const uint8x16_t one = vdupq_n_u8(1);
    uint32x4_t sum = vdupq_n_u32(0); /* a grid has fewer than 2^31 cells */
    for (ptrdiff_t i = 0; i < count; i += 32) {
        uint8x16_t a = vminq_u8(vld1q_u8(cells + i), one), b = vminq_u8(vld1q_u8(cells + i + 16), one);
        sum = vpadalq_u16(sum, vpaddlq_u8(vaddq_u8(a, b)));
    }
    return vaddvq_u32(sum);
}

static uint64_t gf_sum_int32(const int32_t *cells, ptrdiff_t count, uint64_t *bits) {
    uint64x2_t sum = vdupq_n_u64(0);
    uint32x4_t any = vdupq_n_u32(0);
    for (ptrdiff_t i = 0; i < count; i += 8) {
        uint32x4_t a = vld1q_u32((const uint32_t *)cells + i);
        uint32x4_t b = vld1q_u32((const uint32_t *)cells + i + 4);
        any = vorrq_u32(any, vorrq_u32(a, b));
        sum = vpadalq_u32(sum, vaddq_u32(a, b)); /* two valid weights fit in 32 bits */
    }
    *bits |= vmaxvq_u32(any);
    return vaddvq_u64(sum);
}

static uint64_t gf_sum_int64(const int64_t *cells, ptrdiff_t count, uint64_t *bits) {
    uint64x2_t sum = vdupq_n_u64(0), any = sum;
    for (ptrdiff_t i = 0; i < count; i += 4) {
        uint64x2_t a = vld1q_u64((const uint64_t *)cells + i);
        uint64x2_t b = vld1q_u64((const uint64_t *)cells + i + 2);
        any = vorrq_u64(any, vorrq_u64(a, b));
        sum = vaddq_u64(sum, vaddq_u64(a, b));
    }
    *bits |= vgetq_lane_u64(any, 0) | vgetq_lane_u64(any, 1);
    return vaddvq_u64(sum);
}

static void gf_paint(int32_t *cells, ptrdiff_t count, int32_t label) {
    const int32x4_t labels = vdupq_n_s32(label);
    for (ptrdiff_t i = 0; i + 8 < count; i += 8) {
        vst1q_s32(cells + i, labels);
        vst1q_s32(cells + i + 4, labels);
    }
    vst1q_s32(cells + count - 8, labels);
    vst1q_s32(cells + count - 4, labels);
}

#else
#define gf_sum_bool(cells, count) 0
#define gf_sum_int32(cells, count, bits) 0
#define gf_sum_int64(cells, count, bits) 0
#define gf_paint(cells, count, label) ((void)0)
#endif

#if !defined(GF_AVX2)
#define gf_stream gf_paint
#endif

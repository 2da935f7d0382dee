/* Vectors whose lanes each belong to one item of a batch, so that small items take no branch.
   These few operations are all that differs between instruction sets. */
#ifndef GRIDFAST_LANES_H
#define GRIDFAST_LANES_H
#include "_core/platform.h"

#if defined(GF_AVX2)

#define GF_BYTE_LANES 32
#define GF_LANES 8
typedef __m256i gf_bytes, gf_ints;
#define gf_all_bytes(value) _mm256_set1_epi8((char)(value))
#define gf_bytes_above _mm256_cmpgt_epi8
#define gf_bytes_equal _mm256_cmpeq_epi8
#define gf_bytes_minus _mm256_sub_epi8
#define gf_bytes_or _mm256_or_si256
#define gf_bytes_unless(a, mask) _mm256_andnot_si256(mask, a)
#define gf_bytes_choose(mask, a, b) _mm256_blendv_epi8(b, a, mask)
#define gf_bytes_all_set(mask) (_mm256_movemask_epi8(mask) == -1)
/* Within each 16 bytes. */
#define gf_zip_low _mm256_unpacklo_epi8
#define gf_zip_high _mm256_unpackhi_epi8
/* The second 16 bytes come from `far` bytes further on. */
#define gf_load_sixteens(bytes, far) \
    _mm256_loadu2_m128i((const __m128i *)((bytes) + (far)), (const __m128i *)(bytes))
#define gf_store_sixteen(bytes, from, half) \
    _mm_storeu_si128((__m128i *)(bytes), (half) ? _mm256_extracti128_si256(from, 1) : _mm256_castsi256_si128(from))

GF_VECTOR static inline void gf_widen_sixteen(const uint8_t *bytes, int32_t *cells) {
    GF_STORE(cells, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
    GF_STORE(cells + 8, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(bytes + 8))));
}

#define gf_load GF_LOAD
#define gf_store GF_STORE
#define gf_all _mm256_set1_epi32
#define gf_above _mm256_cmpgt_epi32
#define gf_plus _mm256_add_epi32
#define gf_minus _mm256_sub_epi32
#define gf_and _mm256_and_si256
#define gf_or _mm256_or_si256
#define gf_least _mm256_min_epi32
#define gf_most _mm256_max_epi32
#define gf_share_bits(a, b) (!_mm256_testz_si256(a, b))

/* Lane i is the sum of vector i. */
GF_VECTOR static inline gf_ints gf_totals(const gf_ints *v) {
    __m256i low = _mm256_hadd_epi32(_mm256_hadd_epi32(v[0], v[1]), _mm256_hadd_epi32(v[2], v[3]));
    __m256i high = _mm256_hadd_epi32(_mm256_hadd_epi32(v[4], v[5]), _mm256_hadd_epi32(v[6], v[7]));
    return gf_plus(_mm256_blend_epi32(low, high, 0xF0), _mm256_permute2x128_si256(low, high, 0x21));
}

/* Lane i of four[c] is from[i][at + c]. */
GF_VECTOR static inline void gf_gather_four(const int32_t *const *from, ptrdiff_t at, gf_ints *four) {
    __m256i v[4];
    for (int i = 0; i < 4; i++)
        v[i] = _mm256_loadu2_m128i((const __m128i *)(from[i + 4] + at), (const __m128i *)(from[i] + at));
    __m256i a = _mm256_unpacklo_epi32(v[0], v[1]), b = _mm256_unpacklo_epi32(v[2], v[3]);
    __m256i c = _mm256_unpackhi_epi32(v[0], v[1]), d = _mm256_unpackhi_epi32(v[2], v[3]);
    four[0] = _mm256_unpacklo_epi64(a, b), four[1] = _mm256_unpackhi_epi64(a, b);
    four[2] = _mm256_unpacklo_epi64(c, d), four[3] = _mm256_unpackhi_epi64(c, d);
}

#elif defined(GF_NEON)

#define GF_BYTE_LANES 16
#define GF_LANES 4
typedef uint8x16_t gf_bytes;
typedef int32x4_t gf_ints;
#define gf_all_bytes(value) vdupq_n_u8((uint8_t)(value))
#define gf_bytes_above vcgtq_u8
#define gf_bytes_equal vceqq_u8
#define gf_bytes_minus vsubq_u8
#define gf_bytes_or vorrq_u8
#define gf_bytes_unless vbicq_u8
#define gf_bytes_choose vbslq_u8
#define gf_bytes_all_set(mask) (vminvq_u8(mask) != 0)
#define gf_zip_low vzip1q_u8
#define gf_zip_high vzip2q_u8
#define gf_load_sixteens(bytes, far) vld1q_u8(bytes)
#define gf_store_sixteen(bytes, from, half) vst1q_u8(bytes, from)

static inline void gf_widen_sixteen(const uint8_t *bytes, int32_t *cells) {
    for (int at = 0; at < 16; at += 8) {
        int16x8_t wide = vreinterpretq_s16_u16(vmovl_u8(vld1_u8(bytes + at)));
        vst1q_s32(cells + at, vmovl_s16(vget_low_s16(wide)));
        vst1q_s32(cells + at + 4, vmovl_high_s16(wide));
    }
}

#define gf_load vld1q_s32
#define gf_store vst1q_s32
#define gf_all vdupq_n_s32
#define gf_above(a, b) vreinterpretq_s32_u32(vcgtq_s32(a, b))
#define gf_plus vaddq_s32
#define gf_minus vsubq_s32
#define gf_and vandq_s32
#define gf_or vorrq_s32
#define gf_least vminq_s32
#define gf_most vmaxq_s32
#define gf_share_bits(a, b) (vmaxvq_u32(vtstq_s32(a, b)) != 0)
#define gf_totals(v) vpaddq_s32(vpaddq_s32((v)[0], (v)[1]), vpaddq_s32((v)[2], (v)[3]))

static inline void gf_gather_four(const int32_t *const *from, ptrdiff_t at, gf_ints *four) {
    int32x4x2_t even = vzipq_s32(vld1q_s32(from[0] + at), vld1q_s32(from[2] + at));
    int32x4x2_t odd = vzipq_s32(vld1q_s32(from[1] + at), vld1q_s32(from[3] + at));
    for (int half = 0; half < 2; half++) {
        four[2 * half] = vzip1q_s32(even.val[half], odd.val[half]);
        four[2 * half + 1] = vzip2q_s32(even.val[half], odd.val[half]);
    }
}

#endif
#endif

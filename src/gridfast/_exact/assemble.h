/* The inside of one row of the picture. For each of `count` pieces from `row` on: check its north,
   west and east links against the picture, and write its south link below it. The links of
   several pieces are transposed, so each direction costs one comparison for all of them. */
#include "_core/platform.h"

#define GF_PLACE_MIN 8 /* the fewest pieces that gf_place_run takes */

#if defined(GF_AVX2) || defined(GF_NEON)
/* Points `links_of` at a piece's links, or fails; and asks for a piece further on in the queue. */
#define GF_FETCH(links_of, column)                                              \
    size_t links_of##_index = (uint32_t)gf_read_once(row + (column)) - base;    \
    if (links_of##_index >= pieces) return 0;                                   \
    const int32_t *links_of = links + 4 * links_of##_index;                     \
    gf_prefetch_at(links, 16 * (size_t)((uint32_t)row[(column) + ahead] - base))
#endif

#if defined(GF_AVX2)

GF_VECTOR static inline __m256 gf_two_pieces(const int32_t *low, const int32_t *high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps((const float *)low)),
                                _mm_loadu_ps((const float *)high), 1);
}

GF_VECTOR static int gf_place_run(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                                  ptrdiff_t count, ptrdiff_t cols, ptrdiff_t ahead) {
    __m256i wrong = _mm256_setzero_si256();
    for (ptrdiff_t next = 0; next < count; next += 8) {
        ptrdiff_t c = next + 8 <= count ? next : count - 8;
        GF_FETCH(p0, c); GF_FETCH(p4, c + 4);
        __m256 a = gf_two_pieces(p0, p4);
        GF_FETCH(p1, c + 1); GF_FETCH(p5, c + 5);
        __m256 b = gf_two_pieces(p1, p5);
        GF_FETCH(p2, c + 2); GF_FETCH(p6, c + 6);
        __m256 d = gf_two_pieces(p2, p6);
        GF_FETCH(p3, c + 3); GF_FETCH(p7, c + 7);
        __m256 e = gf_two_pieces(p3, p7);
        __m256 ns_ab = _mm256_unpacklo_ps(a, b), ns_de = _mm256_unpacklo_ps(d, e);
        __m256 we_ab = _mm256_unpackhi_ps(a, b), we_de = _mm256_unpackhi_ps(d, e);
        __m256i north = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_de, 0x44));
        __m256i south = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_de, 0xEE));
        __m256i west = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_de, 0x44));
        __m256i east = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_de, 0xEE));
        wrong = _mm256_or_si256(wrong, _mm256_xor_si256(north, GF_LOAD(row + c - cols)));
        wrong = _mm256_or_si256(wrong, _mm256_xor_si256(west, GF_LOAD(row + c - 1)));
        wrong = _mm256_or_si256(wrong, _mm256_xor_si256(east, GF_LOAD(row + c + 1)));
        GF_STORE(row + c + cols, south);
    }
    return _mm256_testz_si256(wrong, wrong);
}

#elif defined(GF_NEON)

static int gf_place_run(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                        ptrdiff_t count, ptrdiff_t cols, ptrdiff_t ahead) {
    int32x4_t wrong = vdupq_n_s32(0);
    for (ptrdiff_t next = 0; next < count; next += 4) {
        ptrdiff_t c = next + 4 <= count ? next : count - 4;
        GF_FETCH(p0, c); GF_FETCH(p1, c + 1); GF_FETCH(p2, c + 2); GF_FETCH(p3, c + 3);
        int32x4_t a = vld1q_s32(p0), b = vld1q_s32(p1), d = vld1q_s32(p2), e = vld1q_s32(p3);
        int32x4_t nw_ab = vuzp1q_s32(a, b), nw_de = vuzp1q_s32(d, e);
        int32x4_t se_ab = vuzp2q_s32(a, b), se_de = vuzp2q_s32(d, e);
        wrong = vorrq_s32(wrong, veorq_s32(vuzp1q_s32(nw_ab, nw_de), vld1q_s32(row + c - cols)));
        wrong = vorrq_s32(wrong, veorq_s32(vuzp2q_s32(nw_ab, nw_de), vld1q_s32(row + c - 1)));
        wrong = vorrq_s32(wrong, veorq_s32(vuzp2q_s32(se_ab, se_de), vld1q_s32(row + c + 1)));
        vst1q_s32(row + c + cols, vuzp1q_s32(se_ab, se_de));
    }
    return vmaxvq_u32(vreinterpretq_u32_s32(wrong)) == 0;
}

#else
#define gf_place_run(links, pieces, base, row, count, cols, ahead) 0
#endif

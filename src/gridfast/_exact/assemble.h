/* Rows of the picture that have a row above and a row below. For each piece: check its north, west
   and east links against the picture, and write its south link below it. The links of several
   pieces are transposed, so each direction costs one comparison for all of them. A row's last block
   overlaps the one before it. With `ahead` above 0, links are prefetched that many pieces on. */
#include "_core/platform.h"

#define GF_PLACE_MIN 8 /* the fewest columns that gf_place_rows takes */

#if defined(GF_AVX2) || defined(GF_NEON)
/* All ones in the lanes whose neighbour lies beyond the row's west or east end, and so must be -1. */
static const int32_t gf_row_ends[9 + 8] = {0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0};
#define GF_WEST_END (gf_row_ends + 8)
#define GF_EAST_END(lanes) (gf_row_ends + 9 - (lanes))

#define GF_PREFETCH_PIECES(links, base, ids, count)  \
    for (int lane = 0; lane < (count); lane++)       \
    gf_prefetch_at((uintptr_t)(links) - 16 * (base), 16 * (size_t)(uint32_t)(ids)[lane])
#endif

#if defined(GF_AVX2)

/* `low` and `high` count halves of a table's row, since an address can be scaled by 8 but not 16. */
GF_VECTOR static inline __m256 gf_two_pieces(const int32_t *links, size_t low, size_t high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps((const float *)links + 2 * low)),
                                _mm_loadu_ps((const float *)links + 2 * high), 1);
}

/* Nonzero where a link disagrees. An id out of range is clamped, so no lane needs a branch. */
GF_VECTOR static inline __m256i gf_place_block(const int32_t *links, __m256i base, __m256i last,
                                               int32_t *cells, ptrdiff_t cols, __m256i to_west,
                                               __m256i to_east) {
    __m256i rows = _mm256_sub_epi32(GF_LOAD(cells), base), safe = _mm256_min_epu32(rows, last);
    uint32_t halves[8];
    GF_STORE(halves, _mm256_add_epi32(safe, safe));
    GF_IN_MEMORY(halves);
    __m256 a = gf_two_pieces(links, halves[0], halves[4]), b = gf_two_pieces(links, halves[1], halves[5]);
    __m256 c = gf_two_pieces(links, halves[2], halves[6]), d = gf_two_pieces(links, halves[3], halves[7]);
    __m256 ns_ab = _mm256_unpacklo_ps(a, b), ns_cd = _mm256_unpacklo_ps(c, d);
    __m256 we_ab = _mm256_unpackhi_ps(a, b), we_cd = _mm256_unpackhi_ps(c, d);
    __m256i north = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_cd, 0x44));
    __m256i south = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_cd, 0xEE));
    __m256i west = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_cd, 0x44));
    __m256i east = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_cd, 0xEE));
    GF_STORE(cells + cols, south);
    return _mm256_or_si256(
        _mm256_or_si256(_mm256_xor_si256(rows, safe), _mm256_xor_si256(north, GF_LOAD(cells - cols))),
        _mm256_or_si256(_mm256_xor_si256(west, to_west), _mm256_xor_si256(east, to_east)));
}

GF_VECTOR static int gf_place_rows(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                                   ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t ahead) {
    const __m256i bases = _mm256_set1_epi32((int32_t)base), last = _mm256_set1_epi32((int32_t)pieces - 1);
    const __m256i zero = _mm256_setzero_si256();
    __m256i wrong = zero;
    for (; rows > 0; rows--, row += cols) {
        int32_t *cells = row, *last_block = row + cols - 8;
        __m256i west_end = GF_LOAD(GF_WEST_END);
        for (; cells < last_block; cells += 8, west_end = zero) {
            if (ahead) GF_PREFETCH_PIECES(links, base, cells + ahead, 8);
            wrong = _mm256_or_si256(wrong, gf_place_block(links, bases, last, cells, cols,
                _mm256_or_si256(GF_LOAD(cells - 1), west_end), GF_LOAD(cells + 1)));
        }
        if (ahead) GF_PREFETCH_PIECES(links, base, last_block + ahead, 8);
        wrong = _mm256_or_si256(wrong, gf_place_block(links, bases, last, last_block, cols,
            _mm256_or_si256(GF_LOAD(last_block - 1), west_end),
            _mm256_or_si256(GF_LOAD(last_block + 1), GF_LOAD(GF_EAST_END(8)))));
    }
    return _mm256_testz_si256(wrong, wrong);
}

#elif defined(GF_NEON)

/* Nonzero where a link disagrees. An id out of range is clamped, so no lane needs a branch. */
static inline int32x4_t gf_place_block(const int32_t *links, uint32x4_t base, uint32x4_t last,
                                       int32_t *cells, ptrdiff_t cols, int32x4_t to_west,
                                       int32x4_t to_east) {
    uint32x4_t rows = vsubq_u32(vld1q_u32((const uint32_t *)cells), base), safe = vminq_u32(rows, last);
    int32x4_t a = vld1q_s32(links + 4 * (size_t)vgetq_lane_u32(safe, 0));
    int32x4_t b = vld1q_s32(links + 4 * (size_t)vgetq_lane_u32(safe, 1));
    int32x4_t c = vld1q_s32(links + 4 * (size_t)vgetq_lane_u32(safe, 2));
    int32x4_t d = vld1q_s32(links + 4 * (size_t)vgetq_lane_u32(safe, 3));
    int32x4_t nw_ab = vuzp1q_s32(a, b), nw_cd = vuzp1q_s32(c, d);
    int32x4_t se_ab = vuzp2q_s32(a, b), se_cd = vuzp2q_s32(c, d);
    int32x4_t north = vuzp1q_s32(nw_ab, nw_cd), west = vuzp2q_s32(nw_ab, nw_cd);
    int32x4_t south = vuzp1q_s32(se_ab, se_cd), east = vuzp2q_s32(se_ab, se_cd);
    vst1q_s32(cells + cols, south);
    return vorrq_s32(
        vorrq_s32(vreinterpretq_s32_u32(veorq_u32(rows, safe)), veorq_s32(north, vld1q_s32(cells - cols))),
        vorrq_s32(veorq_s32(west, to_west), veorq_s32(east, to_east)));
}

static int gf_place_rows(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                         ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t ahead) {
    const uint32x4_t bases = vdupq_n_u32(base), last = vdupq_n_u32((uint32_t)pieces - 1);
    const int32x4_t zero = vdupq_n_s32(0);
    int32x4_t wrong = zero;
    for (; rows > 0; rows--, row += cols) {
        int32_t *cells = row, *last_block = row + cols - 4;
        int32x4_t west_end = vld1q_s32(GF_WEST_END);
        for (; cells < last_block; cells += 4, west_end = zero) {
            if (ahead) GF_PREFETCH_PIECES(links, base, cells + ahead, 4);
            wrong = vorrq_s32(wrong, gf_place_block(links, bases, last, cells, cols,
                vorrq_s32(vld1q_s32(cells - 1), west_end), vld1q_s32(cells + 1)));
        }
        if (ahead) GF_PREFETCH_PIECES(links, base, last_block + ahead, 4);
        wrong = vorrq_s32(wrong, gf_place_block(links, bases, last, last_block, cols,
            vld1q_s32(last_block - 1), vorrq_s32(vld1q_s32(last_block + 1), vld1q_s32(GF_EAST_END(4)))));
    }
    return vmaxvq_u32(vreinterpretq_u32_s32(wrong)) == 0;
}

#else
#define gf_place_rows(links, pieces, base, row, rows, cols, ahead) 0
#endif

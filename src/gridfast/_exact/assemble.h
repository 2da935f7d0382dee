/* Rows of the picture, a block of pieces at a time. For each piece: check its north, west and east
   links against the picture, and write its south link below it. A block's links are transposed, so
   each direction costs one comparison for all of them. A row's last block overlaps the one before.
   With `ahead` above 0, links are prefetched that many pieces on.

   gf_place_rows takes rows that have a row above and a row below. gf_place_outer_row, where there
   is one, takes the top row or the bottom row of a grid with both. */
#include "_core/platform.h"

#define GF_PLACE_MIN 8 /* the fewest columns that they take */

#if defined(GF_AVX2) || defined(GF_NEON)
/* All ones in the lane whose neighbour lies beyond the row's west or east end, and so must be -1. */
static const int32_t gf_row_ends[16] = {0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0};
#define GF_WEST_END (gf_row_ends + 8)
#define GF_EAST_END(lanes) (gf_row_ends + 9 - (lanes))

#define GF_PREFETCH_PIECES(links, base, ids, count) \
    for (int lane = 0; lane < (count); lane++)      \
    gf_prefetch_at((uintptr_t)(links) - 16 * (base), 16 * (size_t)(uint32_t)(ids)[lane])
#endif

#if defined(GF_AVX2)

#define GF_OUTER_ROWS 1
#define GF_QUEUE_COLS 1024

typedef struct {
    const int32_t *links;
    __m256i base, last_row; /* of the table */
    __m256i highest_row;    /* that any id has named */
    __m256i wrong;          /* nonzero once a link has disagreed */
} gf_checks;

typedef struct {
    __m256i north, south, west, east;
} gf_block;

GF_VECTOR static inline void gf_begin(gf_checks *checks, const int32_t *links, size_t pieces,
                                      uint32_t base) {
    checks->links = links;
    checks->base = _mm256_set1_epi32((int32_t)base);
    checks->last_row = checks->highest_row = _mm256_set1_epi32((int32_t)pieces - 1);
    checks->wrong = _mm256_setzero_si256();
}

GF_VECTOR static inline void gf_expect(gf_checks *checks, __m256i found, __m256i expected) {
    checks->wrong = _mm256_or_si256(checks->wrong, _mm256_xor_si256(found, expected));
}

GF_VECTOR static inline int gf_all_agree(gf_checks *checks) {
    gf_expect(checks, checks->highest_row, checks->last_row);
    return _mm256_testz_si256(checks->wrong, checks->wrong);
}

/* Where eight pieces' links lie, in units of 8 bytes, by which an address can be scaled. An id out
   of range is clamped, so that no lane needs a branch. */
GF_VECTOR static inline void gf_find_links(gf_checks *checks, __m256i ids, uint32_t *offsets) {
    __m256i rows = _mm256_sub_epi32(ids, checks->base);
    checks->highest_row = _mm256_max_epu32(checks->highest_row, rows);
    rows = _mm256_min_epu32(rows, checks->last_row);
    GF_STORE(offsets, _mm256_add_epi32(rows, rows));
}

GF_VECTOR static inline __m256 gf_two_pieces(const int32_t *links, uint32_t low, uint32_t high) {
    const float *table = (const float *)links;
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(table + 2 * (size_t)low)),
                                _mm_loadu_ps(table + 2 * (size_t)high), 1);
}

GF_VECTOR static inline void gf_gather(const int32_t *links, const uint32_t *offsets, gf_block *block) {
    __m256 a = gf_two_pieces(links, offsets[0], offsets[4]), b = gf_two_pieces(links, offsets[1], offsets[5]);
    __m256 c = gf_two_pieces(links, offsets[2], offsets[6]), d = gf_two_pieces(links, offsets[3], offsets[7]);
    __m256 ns_ab = _mm256_unpacklo_ps(a, b), ns_cd = _mm256_unpacklo_ps(c, d);
    __m256 we_ab = _mm256_unpackhi_ps(a, b), we_cd = _mm256_unpackhi_ps(c, d);
    block->north = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_cd, 0x44));
    block->south = _mm256_castps_si256(_mm256_shuffle_ps(ns_ab, ns_cd, 0xEE));
    block->west = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_cd, 0x44));
    block->east = _mm256_castps_si256(_mm256_shuffle_ps(we_ab, we_cd, 0xEE));
}

/* Returns the south links. */
GF_VECTOR static inline __m256i gf_place_block(gf_checks *checks, const uint32_t *offsets, int32_t *cells,
                                               ptrdiff_t cols, __m256i west_end, __m256i east_end) {
    gf_block block;
    gf_gather(checks->links, offsets, &block);
    gf_expect(checks, block.north, GF_LOAD(cells - cols));
    gf_expect(checks, block.west, _mm256_or_si256(GF_LOAD(cells - 1), west_end));
    gf_expect(checks, block.east, _mm256_or_si256(GF_LOAD(cells + 1), east_end));
    GF_STORE(cells + cols, block.south);
    return block.south;
}

/* For a table in cache, where the wait is for each block's chain of instructions. Finding the links
   a row early, as the ids are written, shortens that chain and saves a fifth of the time. */
GF_VECTOR static int gf_place_cached(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                                     ptrdiff_t rows, ptrdiff_t cols) {
    const __m256i zero = _mm256_setzero_si256(), east_end = GF_LOAD(GF_EAST_END(8));
    const ptrdiff_t last = cols - 8;
    uint32_t room[GF_QUEUE_COLS + 8], *queue = room + gf_to_aligned(room);
    ptrdiff_t c;
    gf_checks checks;
    gf_begin(&checks, links, pieces, base);
    for (c = 0; c < last; c += 8) gf_find_links(&checks, GF_LOAD(row + c), queue + c);
    gf_find_links(&checks, GF_LOAD(row + last), queue + c);
    for (; rows > 0; rows--, row += cols) {
        __m256i west_end = GF_LOAD(GF_WEST_END), south;
        uint32_t *offsets = queue;
        for (int32_t *cells = row; cells < row + last; cells += 8, offsets += 8, west_end = zero) {
            south = gf_place_block(&checks, offsets, cells, cols, west_end, zero);
            gf_find_links(&checks, south, offsets);
        }
        south = gf_place_block(&checks, offsets, row + last, cols, west_end, east_end);
        gf_find_links(&checks, south, offsets);
    }
    return gf_all_agree(&checks);
}

GF_VECTOR static int gf_place_rows(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                                   ptrdiff_t rows, ptrdiff_t cols, ptrdiff_t ahead) {
    const __m256i zero = _mm256_setzero_si256();
    gf_checks checks;
    if (!ahead && cols <= GF_QUEUE_COLS) return gf_place_cached(links, pieces, base, row, rows, cols);
    gf_begin(&checks, links, pieces, base);
    for (; rows > 0; rows--, row += cols) {
        int32_t *last = row + cols - 8;
        __m256i west_end = GF_LOAD(GF_WEST_END);
        uint32_t offsets[8];
        for (int32_t *cells = row; cells < last; cells += 8, west_end = zero) {
            GF_PREFETCH_PIECES(links, base, cells + ahead, 8);
            gf_find_links(&checks, GF_LOAD(cells), offsets);
            GF_IN_MEMORY(offsets);
            gf_place_block(&checks, offsets, cells, cols, west_end, zero);
        }
        GF_PREFETCH_PIECES(links, base, last + ahead, 8);
        gf_find_links(&checks, GF_LOAD(last), offsets);
        GF_IN_MEMORY(offsets);
        gf_place_block(&checks, offsets, last, cols, west_end, GF_LOAD(GF_EAST_END(8)));
    }
    return gf_all_agree(&checks);
}

/* The cells beyond this row's ends may lie outside the grid, so its end blocks shift their ids. */
GF_VECTOR static int gf_place_outer_row(const int32_t *links, size_t pieces, uint32_t base, int32_t *row,
                                        int top, ptrdiff_t cols, ptrdiff_t ahead) {
    const __m256i none = _mm256_set1_epi32(-1);
    const __m256i from_west = _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6);
    const __m256i from_east = _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 7);
    gf_checks checks;
    gf_begin(&checks, links, pieces, base);
    for (ptrdiff_t next = 0; next < cols; next += 8) {
        int32_t *cells = row + (next + 8 < cols ? next : cols - 8);
        __m256i ids = GF_LOAD(cells);
        uint32_t offsets[8];
        gf_block block;
        if (ahead && next + ahead + 8 <= cols) GF_PREFETCH_PIECES(links, base, cells + ahead, 8);
        gf_find_links(&checks, ids, offsets);
        GF_IN_MEMORY(offsets);
        gf_gather(links, offsets, &block);
        gf_expect(&checks, block.north, top ? none : GF_LOAD(cells - cols));
        gf_expect(&checks, block.west, next ? GF_LOAD(cells - 1) :
                  _mm256_or_si256(_mm256_permutevar8x32_epi32(ids, from_west), GF_LOAD(GF_WEST_END)));
        gf_expect(&checks, block.east, next + 8 < cols ? GF_LOAD(cells + 1) :
                  _mm256_or_si256(_mm256_permutevar8x32_epi32(ids, from_east), GF_LOAD(GF_EAST_END(8))));
        if (top) GF_STORE(cells + cols, block.south);
        else gf_expect(&checks, block.south, none);
    }
    return gf_all_agree(&checks);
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

#if !defined(GF_AVX2)
#define GF_OUTER_ROWS 0
#define gf_place_outer_row(links, pieces, base, row, top, cols, ahead) 0
#endif

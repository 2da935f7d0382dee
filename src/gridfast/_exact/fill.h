/* One row of the triangle: row[j] = r < turn[j] ? above[j] : row[j + 1], for j below r.
   A mask of the cells that copy from above picks a shuffle that spreads each of them leftwards.
   The same loop clears r cells at `zeros`: that waits on memory, and the shuffles hide behind it. */
#include "_core/platform.h"

#define GF_FILL_MIN 8 /* the shortest run that gf_fill_row takes */

#if defined(GF_AVX2)

/* For each mask and lane: the nearest set lane at or after it, or -1 for the cell past the block. */
static int32_t gf_spread[256][8];

static void gf_fill_prepare(void) {
    for (int mask = 0; mask < 256; mask++)
        for (int lane = 7, source = -1; lane >= 0; lane--) {
            if (mask >> lane & 1) source = lane;
            gf_spread[mask][lane] = source;
        }
}

/* `right` points at the value of the cell past the block; the same for the next block is returned.
   Passing a pointer keeps the chain between blocks to one conditional move. */
GF_VECTOR static inline const int32_t *gf_fill_block(int32_t *row, const int32_t *above,
                                                     const int32_t *turn, __m256i r,
                                                     const int32_t *right) {
    size_t mask = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(GF_LOAD(turn), r)));
    __m256i source = GF_LOAD(gf_spread[mask]);
    __m256 spread = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(GF_LOAD(above), source));
    __m256 beyond = _mm256_castsi256_ps(_mm256_set1_epi32(*right));
    _mm256_storeu_ps((float *)row, _mm256_blendv_ps(spread, beyond, _mm256_castsi256_ps(source)));
    const int32_t *first = (const int32_t *)((uintptr_t)above + 4 * (uintptr_t)_tzcnt_u64(mask));
    GF_OPAQUE(first);
    return mask ? first : right;
}

GF_VECTOR static void gf_fill_row(int32_t *row, int32_t *zeros, const int32_t *turn, ptrdiff_t r,
                                  ptrdiff_t side) {
    const __m256i rs = _mm256_set1_epi32((int32_t)r), zero = _mm256_setzero_si256();
    const int32_t *above = row - side;
    ptrdiff_t j = r - 8;
    gf_fill_block(row + j, above + j, turn + j, rs, row + r);
    /* Blocks overlap at both ends of each run, so that the stores between are aligned. */
    j += gf_to_aligned(row + j);
    int32_t *aligned_zeros = zeros + gf_to_aligned(zeros), *last_zeros = zeros + r - 8;
    const int32_t *right = row + j;
    GF_STORE(zeros, zero);
    for (; j >= 24; j -= 16, aligned_zeros += 16) {
        gf_prefetch_at(row + j, 4 * side);
        gf_prefetch_at(aligned_zeros, -4 * side);
        right = gf_fill_block(row + j - 8, above + j - 8, turn + j - 8, rs, right);
        right = gf_fill_block(row + j - 16, above + j - 16, turn + j - 16, rs, right);
        GF_STORE(aligned_zeros, zero);
        GF_STORE(aligned_zeros + 8, zero);
    }
    for (j -= 8; j > 0; j -= 8) right = gf_fill_block(row + j, above + j, turn + j, rs, right);
    gf_fill_block(row, above, turn, rs, row + 8);
    for (; aligned_zeros < last_zeros; aligned_zeros += 8) GF_STORE(aligned_zeros, zero);
    GF_STORE(last_zeros, zero);
}

#define GF_TINY_SIDES(side) (3 <= (side) && (side) <= 16)

/* A whole board whose rows fit a register as bytes, by the same rule, in a third of the
   instructions. Returns 0 if the diagonal is no permutation. */
GF_VECTOR static int gf_fill_tiny(const int32_t *diagonal, int32_t *board, ptrdiff_t side) {
    const __m128i lanes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i one = _mm_set1_epi8(1), last_lane = _mm_set1_epi8(15), zero = _mm_setzero_si128();
    const __m128i values = _mm_add_epi8(lanes, one), from_end = _mm_sub_epi8(last_lane, lanes);
    /* Lane v - 1 counts the values above v: those met so far, and those that came before v. */
    __m128i larger = zero, turns = zero, row = zero, entries[16];
    uint8_t cells[16 * 16];
    uint32_t seen = 0;
    for (ptrdiff_t r = 0; r < side; r++) {
        uint32_t value = (uint32_t)gf_read_once(diagonal + r);
        if (value > 16) return 0;
        seen |= 1u << value;
        entries[r] = _mm_set1_epi8((char)value);
        turns = _mm_or_si128(turns, _mm_and_si128(larger, _mm_cmpeq_epi8(entries[r], values)));
        larger = _mm_sub_epi8(larger, _mm_cmpgt_epi8(entries[r], values));
    }
    if (seen != (2u << side) - 2) return 0;
    __m128i turn_lane = _mm_sub_epi8(zero, values); /* r - j - 1: negative from the diagonal on */
    for (ptrdiff_t r = 0; r < side; r++) {
        __m128i on_diagonal = _mm_cmpeq_epi8(turn_lane, _mm_sub_epi8(zero, one));
        __m128i from_above = _mm_cmpgt_epi8(_mm_shuffle_epi8(turns, turn_lane), lanes);
        /* A running maximum from the right finds each lane's nearest source. */
        __m128i source = _mm_blendv_epi8(zero, from_end, _mm_or_si128(from_above, turn_lane));
        source = _mm_max_epu8(source, _mm_srli_si128(source, 1));
        source = _mm_max_epu8(source, _mm_srli_si128(source, 2));
        source = _mm_max_epu8(source, _mm_srli_si128(source, 4));
        source = _mm_max_epu8(source, _mm_srli_si128(source, 8));
        row = _mm_or_si128(row, _mm_and_si128(entries[r], on_diagonal));
        row = _mm_shuffle_epi8(row, _mm_sub_epi8(last_lane, source));
        _mm_storeu_si128((__m128i *)(cells + r * side), row);
        turn_lane = _mm_add_epi8(turn_lane, one);
    }
    const ptrdiff_t last = side * side - 8;
    for (ptrdiff_t at = 0; at < last; at += 8)
        GF_STORE(board + at, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(cells + at))));
    GF_STORE(board + last, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(cells + last))));
    return 1;
}

#elif defined(GF_NEON)

/* For each mask: the bytes of the nearest set lane at or after each lane; 255 keeps the old lane. */
static uint8_t gf_spread[16][16];

static void gf_fill_prepare(void) {
    for (int mask = 0; mask < 16; mask++)
        for (int lane = 3, source = -1; lane >= 0; lane--) {
            if (mask >> lane & 1) source = lane;
            for (int byte = 0; byte < 4; byte++)
                gf_spread[mask][4 * lane + byte] = (uint8_t)(source < 0 ? 255 : 4 * source + byte);
        }
}

static inline int32x4_t gf_fill_block(int32_t *row, const int32_t *above, const int32_t *turn,
                                      int32x4_t r, int32x4_t right) {
    static const uint32_t lane_bits[4] = {1, 2, 4, 8};
    uint32_t mask = vaddvq_u32(vandq_u32(vcgtq_s32(vld1q_s32(turn), r), vld1q_u32(lane_bits)));
    int32x4_t cells = vreinterpretq_s32_u8(vqtbx1q_u8(
        vreinterpretq_u8_s32(right), vld1q_u8((const uint8_t *)above), vld1q_u8(gf_spread[mask])));
    vst1q_s32(row, cells);
    return vdupq_laneq_s32(cells, 0);
}

static void gf_fill_row(int32_t *row, int32_t *zeros, const int32_t *turn, ptrdiff_t r,
                        ptrdiff_t side) {
    const int32x4_t rs = vdupq_n_s32((int32_t)r), zero = vdupq_n_s32(0);
    const int32_t *above = row - side;
    int32x4_t right = vdupq_n_s32(row[r]);
    for (ptrdiff_t j = r - 4; j > 0; j -= 4) {
        right = gf_fill_block(row + j, above + j, turn + j, rs, right);
        vst1q_s32(zeros + j, zero);
    }
    gf_fill_block(row, above, turn, rs, vdupq_n_s32(row[4]));
    vst1q_s32(zeros, zero);
}

#else
#define gf_fill_prepare() ((void)0)
#define gf_fill_row(row, zeros, turn, r, side) ((void)0)
#endif

#if !defined(GF_AVX2)
#define GF_TINY_SIDES(side) 0
#define gf_fill_tiny(diagonal, board, side) 0
#endif

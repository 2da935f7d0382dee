/* The two vector steps of reading clean text: sort 64 bytes into bit masks, and convert numbers
   four at a time from the 8 bytes that end each one. */
#include "_core/platform.h"

typedef struct {
    uint64_t digit, minus, separator, line_feed, carriage_return;
} gf_masks;

#if defined(GF_AVX2)

GF_VECTOR static inline uint64_t gf_mask(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

GF_VECTOR static inline uint64_t gf_equal(__m256i low, __m256i high, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return gf_mask(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted));
}

GF_VECTOR static inline __m256i gf_digits(__m256i bytes) {
    return _mm256_cmpgt_epi8(_mm256_set1_epi8(-118), _mm256_add_epi8(bytes, _mm256_set1_epi8(128 - '0')));
}

GF_VECTOR static inline gf_masks gf_classify(const uint8_t *block, char separator) {
    __m256i low = GF_LOAD(block), high = GF_LOAD(block + 32);
    gf_masks masks = {gf_mask(gf_digits(low), gf_digits(high)), gf_equal(low, high, '-'),
                      gf_equal(low, high, separator), gf_equal(low, high, '\n'),
                      gf_equal(low, high, '\r')};
    return masks;
}

#define gf_first_bit(bits) _tzcnt_u64(bits)
#define gf_bit_count(bits) _mm_popcnt_u64(bits)

GF_VECTOR static inline __m128i gf_two_words(const uint8_t *text, const uint16_t *ends) {
    int64_t low, high;
    memcpy(&low, text + ends[0] - 8, 8);
    memcpy(&high, text + ends[1] - 8, 8);
    return _mm_set_epi64x(high, low);
}

/* Returns nonzero if one of the four has 8 digits or more, and so may not have been seen whole. */
GF_VECTOR static inline int gf_convert(const uint8_t *text, const uint16_t *ends, int32_t *out) {
    __m256i words = _mm256_inserti128_si256(_mm256_castsi128_si256(gf_two_words(text, ends)),
                                            gf_two_words(text, ends + 2), 1);
    /* `before` grows to cover the last byte that is no digit, and all bytes before it. */
    __m256i before = _mm256_xor_si256(gf_digits(words), _mm256_set1_epi8(-1));
    before = _mm256_or_si256(before, _mm256_srli_epi64(before, 8));
    before = _mm256_or_si256(before, _mm256_srli_epi64(before, 16));
    before = _mm256_or_si256(before, _mm256_srli_epi64(before, 32));
    __m256i minus = _mm256_andnot_si256(_mm256_srli_epi64(before, 8),
                                        _mm256_cmpeq_epi8(words, _mm256_set1_epi8('-')));
    __m256i positive = _mm256_cmpeq_epi64(minus, _mm256_setzero_si256());
    __m256i digits = _mm256_andnot_si256(before, _mm256_sub_epi8(words, _mm256_set1_epi8('0')));
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    fours = _mm256_or_si256(fours, _mm256_srli_epi64(fours, 16));
    __m256i sizes = _mm256_madd_epi16(fours, _mm256_set1_epi64x(1 << 16 | 10000));
    __m256i values = _mm256_sub_epi32(positive, _mm256_xor_si256(sizes, positive));
    values = _mm256_permutevar8x32_epi32(values, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(values));
    return !_mm256_testc_si256(before, _mm256_set1_epi64x(1));
}

#elif defined(GF_NEON)

static inline uint64_t gf_mask(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u));
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(vandq_u8(a, bits), vandq_u8(b, bits)),
                                vpaddq_u8(vandq_u8(c, bits), vandq_u8(d, bits)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint64_t gf_within(const uint8_t *block, uint8_t least, uint8_t count) {
    const uint8x16_t low = vdupq_n_u8(least), span = vdupq_n_u8(count);
#define GF_WITHIN(offset) vcltq_u8(vsubq_u8(vld1q_u8(block + offset), low), span)
    return gf_mask(GF_WITHIN(0), GF_WITHIN(16), GF_WITHIN(32), GF_WITHIN(48));
}

static inline gf_masks gf_classify(const uint8_t *block, char separator) {
    gf_masks masks = {gf_within(block, '0', 10), gf_within(block, '-', 1),
                      gf_within(block, (uint8_t)separator, 1), gf_within(block, '\n', 1),
                      gf_within(block, '\r', 1)};
    return masks;
}

#define gf_first_bit(bits) gf_lowest_bit((bits) | (uint64_t)1 << 63)
#define gf_bit_count(bits) vaddv_u8(vcnt_u8(vcreate_u8(bits)))

static inline int32x2_t gf_convert_two(const uint8_t *text, const uint16_t *ends, int *too_long) {
    uint8x16_t words = vcombine_u8(vld1_u8(text + ends[0] - 8), vld1_u8(text + ends[1] - 8));
    uint64x2_t before = vreinterpretq_u64_u8(vcgtq_u8(vsubq_u8(words, vdupq_n_u8('0')), vdupq_n_u8(9)));
    before = vorrq_u64(before, vshrq_n_u64(before, 8));
    before = vorrq_u64(before, vshrq_n_u64(before, 16));
    before = vorrq_u64(before, vshrq_n_u64(before, 32));
    uint64x2_t minus = vbicq_u64(vreinterpretq_u64_u8(vceqq_u8(words, vdupq_n_u8('-'))),
                                 vshrq_n_u64(before, 8));
    uint32x2_t negative = vmovn_u64(vtstq_u64(minus, minus));
    uint8x16_t digits = vbicq_u8(vsubq_u8(words, vdupq_n_u8('0')), vreinterpretq_u8_u64(before));
    uint16x8_t pairs = vpaddlq_u8(vmulq_u8(digits, vreinterpretq_u8_u16(vdupq_n_u16(1 << 8 | 10))));
    uint32x4_t fours = vpaddlq_u16(vmulq_u16(pairs, vreinterpretq_u16_u32(vdupq_n_u32(1 << 16 | 100))));
    fours = vmulq_u32(fours, vreinterpretq_u32_u64(vdupq_n_u64((uint64_t)1 << 32 | 10000)));
    uint32x2_t sizes = vmovn_u64(vpaddlq_u32(fours));
    *too_long |= !(vgetq_lane_u64(before, 0) & vgetq_lane_u64(before, 1) & 1);
    return vreinterpret_s32_u32(vsub_u32(veor_u32(sizes, negative), negative));
}

static inline int gf_convert(const uint8_t *text, const uint16_t *ends, int32_t *out) {
    int too_long = 0;
    vst1_s32(out, gf_convert_two(text, ends, &too_long));
    vst1_s32(out + 2, gf_convert_two(text, ends + 2, &too_long));
    return too_long;
}

#endif

#if defined(GF_AVX2) || defined(GF_NEON)

/* Lists where numbers end in up to `*blocks` blocks, stopping at the first block that is not clean:
   there, every number is an optional minus and digits, followed by one separator or a line end.
   Sets `*blocks` to the clean ones and `*lines` to their line ends. Writes up to 8 spare entries. */
GF_VECTOR static ptrdiff_t gf_find_ends(const uint8_t *text, ptrdiff_t *blocks, char separator,
                                        int signs, uint16_t *ends, ptrdiff_t *lines) {
    uint64_t was_digit = (uint8_t)(text[-1] - '0') < 10, was_minus = text[-1] == '-';
    uint64_t was_return = text[-1] == '\r', allowed_signs = signs ? ~(uint64_t)0 : 0;
    ptrdiff_t count = 0, line_ends = 0, block;
    for (block = 0; block < *blocks; block++) {
        gf_masks is = gf_classify(text + 64 * block, separator);
        uint64_t after_digit = is.digit << 1 | was_digit, after_minus = is.minus << 1 | was_minus;
        uint64_t after_return = is.carriage_return << 1 | was_return;
        uint64_t line_end = is.carriage_return | (is.line_feed & ~after_return);
        uint64_t end = (is.separator | line_end) & after_digit;
        uint64_t sign = is.minus & ~(after_digit | after_minus) & allowed_signs;
        if (~(is.digit | sign | end | (is.line_feed & after_return))) break;
        was_digit = is.digit >> 63, was_minus = is.minus >> 63, was_return = is.carriage_return >> 63;
        line_ends += (ptrdiff_t)gf_bit_count(line_end);
        uint16_t *slot = ends + count;
        count += (ptrdiff_t)gf_bit_count(end);
        /* Writing spare entries is cheaper than a loop whose length is mispredicted. */
        do {
            for (int i = 0; i < 6; i++, end &= end - 1) {
                size_t offset = 64 * (size_t)block + (size_t)gf_first_bit(end);
                GF_OPAQUE(offset); /* or GCC packs the six into a vector, slowly */
                *slot++ = (uint16_t)offset;
            }
        } while (end);
    }
    *blocks = block;
    *lines = line_ends;
    return count;
}

/* Converts `count` numbers, rounded up to a multiple of 4. Returns nonzero if some may be cut short. */
GF_VECTOR static int gf_convert_all(const uint8_t *text, const uint16_t *ends, ptrdiff_t count,
                                    int32_t *out) {
    int too_long = 0;
    for (ptrdiff_t i = 0; i < count; i += 4) too_long |= gf_convert(text, ends + i, out + i);
    return too_long;
}

#else
#define gf_find_ends(text, blocks, separator, signs, ends, lines) (*(blocks) = 0, *(lines) = 0)
#define gf_convert_all(text, ends, count, out) 0
#endif

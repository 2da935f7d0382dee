/* Small boards by the rule of fill_kernel.pxd, GF_BYTE_LANES at a time, with a byte for each cell. */
#include "_exact/lanes.h"

#define GF_FILL_LANES_SIDE 64 /* the largest, whose scratch is 256 KB */

#if defined(GF_AVX2) || defined(GF_NEON)

/* Of each square of 16 x 16 bytes, as four perfect shuffles of its rows. */
GF_VECTOR static inline void gf_transpose(gf_bytes *rows) {
    for (int round = 0; round < 4; round++) {
        gf_bytes zipped[16];
        for (int i = 0; i < 8; i++) {
            zipped[2 * i] = gf_zip_low(rows[i], rows[i + 8]);
            zipped[2 * i + 1] = gf_zip_high(rows[i], rows[i + 8]);
        }
        for (int i = 0; i < 16; i++) rows[i] = zipped[i];
    }
}

/* Returns 0 if a diagonal is no permutation. */
GF_VECTOR static inline int gf_plan_boards(const int32_t *diagonals, ptrdiff_t side, gf_bytes *entries,
                                           gf_bytes *turns) {
    uint8_t narrow[GF_BYTE_LANES * GF_FILL_LANES_SIDE + 16];
    uint32_t bits = 0;
    gf_bytes missing = gf_all_bytes(0);
    for (ptrdiff_t at = 0; at < GF_BYTE_LANES * side; at++) {
        bits |= (uint32_t)diagonals[at];
        narrow[at] = (uint8_t)diagonals[at];
    }
    memset(narrow + GF_BYTE_LANES * side, 0, 16);
    for (ptrdiff_t at = 0; at < side; at += 16) {
        for (int i = 0; i < 16; i++) entries[at + i] = gf_load_sixteens(narrow + i * side + at, 16 * side);
        gf_transpose(entries + at);
    }
    for (ptrdiff_t value = 1; value <= side; value++) {
        gf_bytes values = gf_all_bytes(value), turn = values, seen = gf_all_bytes(0);
        for (ptrdiff_t at = 0; at < side; at++) {
            turn = gf_bytes_minus(turn, gf_bytes_unless(gf_bytes_above(entries[at], values), seen));
            seen = gf_bytes_or(seen, gf_bytes_equal(entries[at], values));
        }
        turns[side - value] = turn;
        missing = gf_bytes_or(missing, gf_bytes_equal(seen, gf_all_bytes(0)));
    }
    return bits < 128 && gf_bytes_all_set(gf_bytes_equal(missing, gf_all_bytes(0)));
}

GF_VECTOR static inline void gf_fill_rows(const gf_bytes *entries, const gf_bytes *turns, ptrdiff_t side,
                                          gf_bytes *row) {
    for (ptrdiff_t r = 0; r < side; r++, row += side) {
        gf_bytes value = row[r] = entries[r], rs = gf_all_bytes(r);
        for (ptrdiff_t j = r - 1; j >= 0; j--)
            row[j] = value = gf_bytes_choose(gf_bytes_above(turns[side - r + j], rs), row[j - side], value);
    }
}

/* By way of `bytes`, since stores to many boards at once can contend for one set of the cache. */
GF_VECTOR static inline void gf_part_lanes(const gf_bytes *cells, ptrdiff_t size, uint8_t *bytes,
                                           int32_t *boards) {
    for (ptrdiff_t next = 0; next < size; next += 16) {
        const ptrdiff_t at = next && next + 16 > size ? size - 16 : next;
        gf_bytes square[16];
        for (int i = 0; i < 16; i++) square[i] = cells[at + i];
        gf_transpose(square);
        uint8_t *board = bytes + at;
        for (int half = 0; half < GF_BYTE_LANES / 16; half++)
            for (int i = 0; i < 16; i++, board += size) gf_store_sixteen(board, square[i], half);
    }
    for (ptrdiff_t at = 0; at < size * GF_BYTE_LANES; at += 16) gf_widen_sixteen(bytes + at, boards + at);
}

/* Of at least GF_BYTE_LANES boards, returns how many it has written. `zeros` is its scratch. */
GF_VECTOR static ptrdiff_t gf_fill_boards(const int32_t *diagonals, int32_t *boards, ptrdiff_t count,
                                          ptrdiff_t side, uint8_t *zeros) {
    const ptrdiff_t size = side * side;
    gf_bytes entries[GF_FILL_LANES_SIDE], turns[GF_FILL_LANES_SIDE];
    gf_bytes *cells = (gf_bytes *)(zeros + (0 - (uintptr_t)zeros) % GF_BYTE_LANES);
    for (ptrdiff_t done = 0; done < count; done += GF_BYTE_LANES) {
        const ptrdiff_t first = done + GF_BYTE_LANES < count ? done : count - GF_BYTE_LANES;
        if (!gf_plan_boards(diagonals + first * side, side, entries, turns)) return done;
        gf_fill_rows(entries, turns, side, cells);
        gf_part_lanes(cells, size, (uint8_t *)(cells + size), boards + first * size);
    }
    return count;
}

#else
#define GF_BYTE_LANES 1
#define gf_fill_boards(diagonals, boards, count, side, zeros) 0
#endif

#define GF_FILL_SCRATCH(side) ((2 * (side) * (side) + 17) * GF_BYTE_LANES)

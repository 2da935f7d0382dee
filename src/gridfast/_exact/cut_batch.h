/* Small snake cuts, GF_LANES at a time. A band is two rows, so every band starts eastwards.
   Each lane finds the band in which a part ends, and then the cell. A cell's label is then
   1 and the number of ends that its position along the snake has reached. */
#include "_exact/lanes.h"

#define GF_CUT_LANES_SIDE 64
#define GF_CUT_LANES_PARTS 8 /* each costs a comparison for every cell */

typedef struct {
    ptrdiff_t rows, cols, parts;
    double share_sums[GF_CUT_LANES_PARTS]; /* below 2^20, so that the targets are exact */
    /* Of each cell along the snake, which is also the cell at each position. They run on by a row. */
    int32_t positions[(GF_CUT_LANES_SIDE + 2) * GF_CUT_LANES_SIDE];
} gf_cuts;

#if defined(GF_AVX2) || defined(GF_NEON)

static const int32_t gf_lane_numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};

/* The running sums of the bands. Returns 0 if a weight is negative, or too large for those. */
GF_VECTOR static inline int gf_weigh_bands(const gf_cuts *cuts, const int32_t *weights, gf_ints *sums) {
    const ptrdiff_t size = cuts->rows * cuts->cols, band = 2 * cuts->cols;
    gf_ints running = gf_all(0), bits = running;
    for (ptrdiff_t start = 0; start < size; start += band) {
        const ptrdiff_t end = start + band < size ? start + band : size;
        const ptrdiff_t last = end - 1 - (end - 1 - start) % GF_LANES;
        gf_ints own[GF_LANES], kept = gf_above(gf_all((int32_t)(end - last)), gf_load(gf_lane_numbers));
        for (int lane = 0; lane < GF_LANES; lane++) {
            own[lane] = gf_and(gf_load(weights + lane * size + last), kept);
            bits = gf_or(bits, own[lane]);
        }
        for (ptrdiff_t at = start; at < last; at += GF_LANES)
            for (int lane = 0; lane < GF_LANES; lane++) {
                gf_ints more = gf_load(weights + lane * size + at);
                own[lane] = gf_plus(own[lane], more), bits = gf_or(bits, more);
            }
        *sums++ = running = gf_plus(running, gf_totals(own));
    }
    return !gf_share_bits(bits, gf_all(-(1 << 18)));
}

/* The position just after the first cell at which the running weight reaches each target.
   The last band may be one row, but then the target is reached within it. */
GF_VECTOR static inline gf_ints gf_find_ends(const gf_cuts *cuts, const int32_t *weights,
                                             const gf_ints *sums, gf_ints targets) {
    const ptrdiff_t cols = cuts->cols, band = 2 * cols;
    gf_ints running = gf_all(0), ends = running, cells[2 * GF_CUT_LANES_SIDE + 4];
    const int32_t *starts[GF_LANES];
    int32_t offsets[GF_LANES];
    for (ptrdiff_t at = 0; 2 * at + 2 < cuts->rows; at++) {
        gf_ints is_short = gf_above(targets, sums[at]);
        running = gf_most(running, gf_and(sums[at], is_short));
        ends = gf_plus(ends, gf_and(gf_all((int32_t)band), is_short));
    }
    gf_store(offsets, ends);
    for (int lane = 0; lane < GF_LANES; lane++) starts[lane] = weights + lane * cuts->rows * cols + offsets[lane];
    for (ptrdiff_t at = 0; at < band; at += 4) gf_gather_four(starts, at, cells + at);
    for (ptrdiff_t at = 0; at < band; at++) {
        gf_ints is_short = gf_above(targets, running);
        ends = gf_minus(ends, is_short);
        running = gf_plus(running, gf_and(cells[cuts->positions[at]], is_short));
    }
    return ends;
}

/* Stores overlap the wait for the `upcoming` weights. With two parts, the inner loop vanishes. */
GF_VECTOR static inline void gf_label_grid(const gf_cuts *cuts, ptrdiff_t parts, const int32_t *ends,
                                           int32_t *labels, const int32_t *upcoming) {
    const ptrdiff_t size = cuts->rows * cuts->cols;
    const gf_ints first_end = gf_all(ends[GF_LANES]), last = gf_all((int32_t)parts);
    for (ptrdiff_t at = 0; at < size; at += GF_LANES) {
        gf_ints positions = gf_load(cuts->positions + at), label = gf_plus(last, gf_above(first_end, positions));
        for (ptrdiff_t part = 2; part < parts; part++)
            label = gf_plus(label, gf_above(gf_all(ends[part * GF_LANES]), positions));
        gf_prefetch_at(upcoming, 4 * at);
        gf_store(labels + at, label);
    }
}

/* Returns how many of the grids it has cut. It leaves the last few, as it runs on into those. */
GF_VECTOR static ptrdiff_t gf_cut_grids(const gf_cuts *cuts, const int32_t *weights, int32_t *labels,
                                        ptrdiff_t count) {
    const ptrdiff_t size = cuts->rows * cuts->cols, parts = cuts->parts;
    gf_ints sums[GF_CUT_LANES_SIDE / 2];
    int32_t ends[GF_CUT_LANES_PARTS * GF_LANES], totals[GF_LANES];
    const double whole = cuts->share_sums[parts - 1];
    ptrdiff_t done = 0;
    for (; (count - done - GF_LANES) * size >= cuts->cols + GF_LANES; done += GF_LANES) {
        if (!gf_weigh_bands(cuts, weights, sums)) break;
        gf_ints end = gf_all(0);
        gf_store(totals, sums[(cuts->rows - 1) / 2]);
        for (ptrdiff_t part = 1; part < parts; part++) {
            int32_t targets[GF_LANES];
            for (int lane = 0; lane < GF_LANES; lane++)
                targets[lane] = (int32_t)((totals[lane] * cuts->share_sums[part - 1] + (whole - 1)) / whole);
            end = gf_most(gf_find_ends(cuts, weights, sums, gf_load(targets)), gf_plus(end, gf_all(1)));
            gf_store(ends + part * GF_LANES, end = gf_least(end, gf_all((int32_t)(size - parts + part))));
        }
        weights += GF_LANES * size;
        for (int lane = 0; lane < GF_LANES; lane++, labels += size) {
            const int32_t *upcoming = weights + (done + 2 * GF_LANES < count ? lane * size : 0);
            if (parts == 2) gf_label_grid(cuts, 2, ends + lane, labels, upcoming);
            else gf_label_grid(cuts, parts, ends + lane, labels, upcoming);
        }
    }
    return done;
}

#else
#define GF_LANES 1
#define gf_cut_grids(cuts, weights, labels, count) 0
#endif

/* How the lanes of a team hold a matrix for Householder reflections (qr_grid.inc). The choice of a
 * placement shares this arithmetic.
 *
 * Rows and columns are both assigned in turn. The `down` lanes of a column are neighbours in one
 * warp, so that its inner products need shuffles only. With 2 lanes down and 3 across, element
 * (i, j) of a 4 x 6 matrix lies in the lane of rank
 *
 *              slot 0     slot 1
 *     row 0    0  2  4    0  2  4
 *              1  3  5    1  3  5
 *     row 1    0  2  4    0  2  4
 *              1  3  5    1  3  5
 *
 * A matrix with more columns than the registers hold is taken a panel at a time. */
#ifndef FRIT_FACTOR_QR_SHAPE_H
#define FRIT_FACTOR_QR_SHAPE_H

#include "../core/fast_path.h"
#include "../core/variants.h"

enum {
    FRITI_QR_MOST_ROWS = 32, /* to a lane, and slots to a lane */
    FRITI_QR_MOST_SLOTS = 12,
    FRITI_QR_MOST_SEGMENTS = 32, /* each is compiled by itself */
    FRITI_QR_PART_ROWS = 4,      /* of a lane, that back substitution takes in one loop */
    FRITI_QR_MOST_STAGED = 16    /* columns in scratch at a time */
};

typedef struct {
    int down, across;  /* lanes */
    int rows, slots;   /* of a lane */
    int width, panels; /* columns to a panel, and panels to the matrix */
    int segment;       /* steps in a run that share their code */
    int run;           /* numbers in the widest load */
    int pitch;         /* numbers of scratch to a column */
    bool fits;
} friti_qr_shape;

/* The shape for m x n numbers of so many words, on a constant number of lanes. */
FRIT_FN friti_qr_shape friti_qr_shape_of(int m, int n, int words, int lanes, int variant)
{
    enum {
        USUAL_ROWS = 20,  /* to a lane: fewer need more shuffles, and more make longer code */
        FEW_SEGMENTS = 8, /* with more, a segment takes two rows, which halves the code */
        REGISTER_FILE = 65536,
        SPARE_REGISTERS = 32 /* for addresses, counters and the making of a reflection */
    };
    bool is_given = variant / 100 == FRITI_QR_GRID(0, 0) / 100;
    int given_shift = is_given * (variant % 10), given_slots = is_given * (variant / 10 % 10);
    m = friti_max(m, 1);
    n = friti_max(n, 1);
    lanes = friti_max(lanes, 1);

    friti_qr_shape s;
    int wanted = friti_max(friti_ceil_div(m, USUAL_ROWS), friti_min(lanes / n, m));
    int down = given_shift ? 1 << given_shift : friti_tile_for(friti_max(wanted, 4));
    s.down = friti_min(down, friti_min(lanes, FRIT_WARP_SIZE));
    s.across = lanes / s.down;
    s.rows = friti_ceil_div(m, s.down);

    /* A lane holds its slots, a reflection, and an inner product for each slot. */
    int registers = friti_min(REGISTER_FILE / lanes - SPARE_REGISTERS, FRITI_USABLE_REGISTERS);
    int room = friti_min((registers / words - s.rows) / (s.rows + 1),
                         FRITI_REGISTER_BUDGET / (s.rows * words));
    int most = friti_max(1, friti_min(room, given_slots ? given_slots : FRITI_QR_MOST_SLOTS));
    s.panels = friti_ceil_div(n, most * s.across);
    s.slots = friti_ceil_div(n, s.panels * s.across);
    s.width = s.slots * s.across;

    int segment_rows = friti_min(m, n) > FEW_SEGMENTS * s.down ? 2 : 1;
    s.segment = friti_min(segment_rows * s.down, s.across & -s.across);
    s.run = 4 / words;
    s.pitch = (friti_ceil_div(s.rows, s.run) * s.down + 1) * s.run;
    s.fits = (room > 0) & (lanes > 1) & (s.rows <= FRITI_QR_MOST_ROWS) &
             (friti_min(m, n) <= FRITI_QR_MOST_SEGMENTS * s.segment) &
             ((s.panels == 1) | (lanes >= FRIT_WARP_SIZE)); /* tiles in lockstep stop together */
    return s;
}

/* Least squares takes a matrix that no grid can hold in blocks of rows, beneath the n rows of R.
 * The blocks' errors add up without compensation, so their number is limited. */
enum { FRITI_QR_BLOCK_ROWS = 512, FRITI_QR_MOST_BLOCKS = 64 };

FRIT_FN int friti_qr_row_blocks(int m, int n)
{
    int kept = friti_ceil_div(n, FRIT_WARP_SIZE) * FRIT_WARP_SIZE;
    return friti_ceil_div(m, friti_max(1, FRITI_QR_BLOCK_ROWS - kept));
}

/* The rows that the grid holds at a time. */
FRIT_FN int friti_qr_rows_held(int m, int n)
{
    bool in_blocks = (m > (int)FRITI_QR_MOST_ROWS * FRIT_WARP_SIZE) &
                     (friti_qr_row_blocks(m, n) <= FRITI_QR_MOST_BLOCKS);
    return in_blocks ? (int)FRITI_QR_BLOCK_ROWS : m;
}

/* A bound on the roundings that follow one another in a number. */
FRIT_FN int friti_qr_most_roundings(int m, int n)
{
    enum { PER_BLOCK = 8 }; /* in making a reflection and applying it to a row of R */
    int blocks = friti_qr_rows_held(m, n) < m ? friti_qr_row_blocks(m, n) : 0;
    return friti_min(m, FRITI_QR_MOST_ROWS) + PER_BLOCK * blocks;
}

/* The numbers of scratch that the shape needs, and those that it can use. */
FRIT_FN int friti_qr_least_scratch(friti_qr_shape s, int n)
{
    return 2 * s.pitch + 2 * friti_min(s.width, n);
}

FRIT_FN int friti_qr_ample_scratch(friti_qr_shape s, int n)
{
    enum { MOST_NUMBERS = 4352 }; /* 16 columns of 256; more would crowd out other blocks */
    int staged = s.panels > 1 ? FRITI_QR_MOST_STAGED : FRITI_QR_MOST_STAGED / 2;
    return friti_max(friti_qr_least_scratch(s, n), friti_min(staged * s.pitch, MOST_NUMBERS));
}

#endif

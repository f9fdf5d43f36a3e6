/* Packed square matrices that lie one after another, as the blocks of a block-diagonal matrix, and
 * their LU factors. Small ones go through frit's own routines together, and large ones through
 * LAPACK or cuSOLVER one by one. */
#ifndef FRIT_STRUCTURED_BACKEND_SQUARES_H
#define FRIT_STRUCTURED_BACKEND_SQUARES_H

#include "primitives.h"

/* The same layout twice: with its table, if it has one, on the host and in the context's memory. */
typedef struct {
    friti_square_layout host, device;
} friti_square_list;

/* Squares of any orders. The owner keeps the tables, if they are needed. */
friti_square_list friti_list_squares(friti_job *job, friti_owned **owner, int64_t count,
                                     const int64_t *orders);

/* The place of square k, and that square among such numbers. */
friti_square friti_square_at(const friti_square_list *list, int64_t k);
friti_panel friti_square_of(const friti_square_list *list, friti_panel numbers, int64_t k);

/* The integers that the row exchanges of all the squares take. */
static inline int64_t friti_exchange_count(const friti_square_list *list)
{
    return list->host.rows + list->host.count;
}

/* Replaces each square by its LU factors, with partial pivoting. `pivots`, a column, gets U's
 * diagonal, negated where rows were exchanged: its product is the determinant. */
void friti_factor_squares(friti_job *job, const friti_square_list *list, friti_panel numbers,
                          int *exchanges, friti_panel pivots);

/* B = op(A)^-1 B, for the block-diagonal A with these factors. */
void friti_solve_squares(friti_job *job, const friti_square_list *list, friti_panel factors,
                         int *exchanges, bool transpose, friti_panel B);

/* Writes the inverse of each square, laid out as the factors are. */
void friti_invert_squares(friti_job *job, const friti_square_list *list, friti_panel factors,
                          int *exchanges, friti_panel inverses);

/* Adds the numbers of `diagonal` along the squares' diagonals, or the shift if that is NULL. */
void friti_add_to_diagonals(friti_job *job, const friti_square_list *list, friti_panel numbers,
                            const void *diagonal, double shift);

void friti_transpose_squares(friti_job *job, const friti_square_list *list, friti_panel from,
                             friti_panel to);

#endif

#include "reflections.h"

bool friti_is_on_qr_grid(const friti_problem *problem, const friti_placement *placement)
{
    return friti_hints_of(problem->operation)->kind == FRITI_WORK_REFLECTIONS &&
           placement->variant / 100 == FRITI_QR_GRID(0, 0) / 100;
}

bool friti_is_wide_system(const friti_problem *problem)
{
    return problem->inputs > 1 && problem->operand[0].shape.rows < problem->operand[0].shape.cols;
}

/* A tall system is held with its right-hand sides and a probe, and a wide one transposed. */
frit_item_shape friti_held_on_qr_grid(const friti_problem *problem)
{
    frit_item_shape A = problem->operand[0].shape, held = A;
    if (friti_is_wide_system(problem)) {
        held.rows = A.cols;
        held.cols = A.rows;
    } else if (problem->inputs > 1) {
        held.rows = friti_qr_rows_held(A.rows, A.cols);
        held.cols += 1 + problem->operand[1].shape.cols;
    }
    return held;
}

friti_qr_shape friti_qr_shape_for(const friti_problem *problem, int lanes, int variant)
{
    frit_item_shape held = friti_held_on_qr_grid(problem);
    int words = problem->dtype == FRIT_F32 ? 1 : 2;
    friti_qr_shape shape = friti_qr_shape_of(held.rows, held.cols, words, lanes, variant);
    bool in_blocks = held.rows < problem->operand[0].shape.rows;
    shape.fits &= shape.panels == 1 || !in_blocks;
    return shape;
}

/* Mimic joints. A result is first formed as if every joint were free, with a row or a column for
 * each slot (tree.h). Those of the mimic joints are then added to their leaders'. */

#if FRITI_ONCE
/* Which axes of a result run over the joints. */
enum { FRITI_JOINT_ROWS = 1, FRITI_JOINT_COLUMNS = 2, FRITI_JOINT_SQUARE = 3 };
#endif

/* The numbers that such a result needs beside its output. */
#define FRITI_IF_MIMICS(mimics, numbers) ((mimics) > 0 ? (numbers) : 0)

/* Where to form `result`: in itself, or in `spare` if the robot has mimic joints. */
FRIT_FN View PRIV(with_mimics)(const FN(multibody) * model, unsigned axes, View result, Real *spare)
{
    if (!friti_has_mimics(model)) return result;
    int mimics = model->tree[FRITI_TREE_MIMICS];
    return FN(mat)(spare, result.rows + (axes & FRITI_JOINT_ROWS ? mimics : 0),
                   result.cols + (axes & FRITI_JOINT_COLUMNS ? mimics : 0));
}

/* Each column has one lane, so no barrier is needed within. */
FRIT_FN void PRIV(fold_mimic_rows)(frit_team t, const FN(multibody) * model, View E)
{
    FRITI_ROLLED
    for (int i = friti_floats(model); i < model->joints.cols; i++) {
        int slot = PRIV(slot_of)(model, i),
            leader = PRIV(tree_list)(model, FRITI_TREE_COORDINATE, i);
        if (slot == leader) continue;
        FRIT_FOR (t, j, E.cols)
            FRIT_AT(E, leader, j) +=
                FRIT_AT(model->joints, FRIT_JOINT_MULTIPLIER, i) * FRIT_AT(E, slot, j);
    }
    frit_sync(t);
}

/* Leaves the result in the corner of E. Opens and ends on a barrier. */
FRIT_FN void PRIV(fold_mimics)(frit_team t, const FN(multibody) * model, unsigned axes, View E)
{
    frit_sync(t);
    if (!friti_has_mimics(model)) return;
    if (axes & FRITI_JOINT_ROWS) PRIV(fold_mimic_rows)(t, model, E);
    if (axes & FRITI_JOINT_COLUMNS) PRIV(fold_mimic_rows)(t, model, FN(trans)(E));
}

/* The same, and moves it to the `result` that PRIV(with_mimics) was given. */
FRIT_FN void PRIV(finish_mimics)(frit_team t, const FN(multibody) * model, unsigned axes, View E,
                                 View result)
{
    PRIV(fold_mimics)(t, model, axes, E);
    if (friti_has_mimics(model))
        FN(copy)(frit_synced(t), FN(sub)(E, 0, 0, result.rows, result.cols), result);
}

/* Featherstone's spatial algebra, angular first: a motion is (w, v) and a force (n, f). Matrices
 * are column-major 6x6. An _apply function never forms its matrix, and does not read y if beta is
 * 0.
 *
 * A transform is (E, r): the 3x3 E turns coordinates of frame A into those of B, and r is B's
 * origin in A. An inertia is ten numbers about the frame's origin: the mass, h = mass times the
 * centre of mass, and Ixx, Ixy, Ixz, Iyy, Iyz, Izz. */

FRIT_FN void PRIV(spatial_store)(Real alpha, const Real product[6], Real beta, Real y[6])
{
    FRITI_STRAIGHT (i, 0, 6)
        y[i] = beta == 0 ? alpha * product[i] : alpha * product[i] + beta * y[i];
}

/* d = a x b + c. */
FRIT_FN void PRIV(cross_add)(const Real a[3], const Real b[3], const Real c[3], Real d[3])
{
    Real product[3];
    FN(cross3)(a, b, product);
    FN(add3)(product, c, d);
}

/* Forces and motions obey the same formulas with their halves exchanged. `free_half` is the offset
 * of the half that does not depend on the origin: w of a motion, f of a force. */
FRIT_FN frit_part PRIV(coupled_corner)(int free_half)
{
    return free_half == 0 ? FRIT_LOWER : FRIT_UPPER;
}

FRIT_FN void PRIV(cross_matrix)(int free_half, const Real motion[6], Real X[36])
{
    Real diagonal[9], corner[9];
    FN(skew)(motion, diagonal);
    FN(skew)(motion + 3, corner);
    PRIV(block_triangle)(diagonal, corner, PRIV(coupled_corner)(free_half), X);
}

FRIT_FN void PRIV(cross_apply)(int free_half, Real alpha, const Real motion[6], const Real x[6],
                               Real beta, Real y[6])
{
    Real product[6], *coupled = product + 3 - free_half;
    FN(cross3)(motion, x, product);
    FN(cross3)(motion, x + 3, product + 3);
    PRIV(cross_add)(motion + 3, x + free_half, coupled, coupled);
    PRIV(spatial_store)(alpha, product, beta, y);
}

FRIT_FN void PRIV(transform_matrix)(int free_half, const Real E[9], const Real r[3], Real X[36])
{
    Real diagonal[9], corner[9];
    PRIV(copy_array)(9, E, diagonal);
    FN(skew)(r, corner);
    FN(mat3_transpose)(corner, corner);
    FN(mat3_mul)(E, corner, corner);
    PRIV(block_triangle)(diagonal, corner, PRIV(coupled_corner)(free_half), X);
}

FRIT_FN void PRIV(transform_apply)(int free_half, Real alpha, const Real E[9], const Real r[3],
                                   const Real x[6], Real beta, Real y[6])
{
    Real product[6], *coupled = product + 3 - free_half;
    PRIV(cross_add)(x + free_half, r, x + 3 - free_half, coupled);
    FN(mat3_apply)(E, coupled, coupled);
    FN(mat3_apply)(E, x + free_half, product + free_half);
    PRIV(spatial_store)(alpha, product, beta, y);
}

FRIT_FN void PRIV(transform_inv_apply)(int free_half, Real alpha, const Real E[9], const Real r[3],
                                       const Real x[6], Real beta, Real y[6])
{
    Real product[6], *coupled = product + 3 - free_half;
    FN(mat3_apply_trans)(E, x, product);
    FN(mat3_apply_trans)(E, x + 3, product + 3);
    PRIV(cross_add)(r, product + free_half, coupled, coupled);
    PRIV(spatial_store)(alpha, product, beta, y);
}

/* X = [[w], 0; [v], [w]], the cross product of a motion with motions. */
FRIT_FN void FN(motion_cross)(const Real motion[6], Real X[36])
{
    PRIV(cross_matrix)(0, motion, X);
}

/* y = alpha X x + beta y, for the X of frit_motion_cross. */
FRIT_FN void FN(motion_cross_apply)(Real alpha, const Real motion[6], const Real x[6], Real beta,
                                    Real y[6])
{
    PRIV(cross_apply)(0, alpha, motion, x, beta, y);
}

/* frit_motion_cross_apply where x is the unit vector of an axis from 0 to 5, as a joint's motion
 * often is. The product is then a column of X, and takes no arithmetic. */
FRIT_FN void FN(motion_cross_axis)(Real alpha, const Real motion[6], int axis, Real beta, Real y[6])
{
    Real X[36], column[6];
    FN(motion_cross)(motion, X);
    FRITI_UNROLLED (e, 0, 36)
        if (e < 6 || e / 6 == axis) column[e % 6] = X[e];
    PRIV(spatial_store)(alpha, column, beta, y);
}

/* X = [[w], [v]; 0, [w]], the cross product of a motion with forces. */
FRIT_FN void FN(force_cross)(const Real motion[6], Real X[36])
{
    PRIV(cross_matrix)(3, motion, X);
}

/* y = alpha X x + beta y, for the X of frit_force_cross. */
FRIT_FN void FN(force_cross_apply)(Real alpha, const Real motion[6], const Real x[6], Real beta,
                                   Real y[6])
{
    PRIV(cross_apply)(3, alpha, motion, x, beta, y);
}

/* X = -[[n], [f]; [f], 0], with X motion = force_cross(motion) force. */
FRIT_FN void FN(force_cross_dual)(const Real force[6], Real X[36])
{
    Real moment[9], linear[9];
    FN(skew)(force, moment);
    FN(skew)(force + 3, linear);
    FRITI_STRAIGHT (block, 0, 4)
        PRIV(put_block)(block == 3 ? 0 : -1, block == 0 ? moment : linear, block % 2, block / 2, X);
}

/* X = [E, 0; -E[r], E], which takes motions from A to B. */
FRIT_FN void FN(motion_transform)(const Real E[9], const Real r[3], Real X[36])
{
    PRIV(transform_matrix)(0, E, r, X);
}

/* y = alpha X x + beta y, for the X of frit_motion_transform. */
FRIT_FN void FN(motion_transform_apply)(Real alpha, const Real E[9], const Real r[3],
                                        const Real x[6], Real beta, Real y[6])
{
    PRIV(transform_apply)(0, alpha, E, r, x, beta, y);
}

/* y = alpha X^-1 x + beta y, for the X of frit_motion_transform: from B to A. */
FRIT_FN void FN(motion_transform_inv_apply)(Real alpha, const Real E[9], const Real r[3],
                                            const Real x[6], Real beta, Real y[6])
{
    PRIV(transform_inv_apply)(0, alpha, E, r, x, beta, y);
}

/* X = [E, -E[r]; 0, E], which takes forces from A to B. */
FRIT_FN void FN(force_transform)(const Real E[9], const Real r[3], Real X[36])
{
    PRIV(transform_matrix)(3, E, r, X);
}

/* y = alpha X x + beta y, for the X of frit_force_transform. */
FRIT_FN void FN(force_transform_apply)(Real alpha, const Real E[9], const Real r[3],
                                       const Real x[6], Real beta, Real y[6])
{
    PRIV(transform_apply)(3, alpha, E, r, x, beta, y);
}

/* y = alpha X^-1 x + beta y, for the X of frit_force_transform: from B to A. */
FRIT_FN void FN(force_transform_inv_apply)(Real alpha, const Real E[9], const Real r[3],
                                           const Real x[6], Real beta, Real y[6])
{
    PRIV(transform_inv_apply)(3, alpha, E, r, x, beta, y);
}

FRIT_FN void PRIV(rotational_inertia)(const Real inertia[10], Real J[9])
{
    const Real *half = inertia + 4;
    Real whole[9] = {half[0], half[1], half[2], half[1], half[3],
                     half[4], half[2], half[4], half[5]};
    PRIV(copy_array)(9, whole, J);
}

/* X = [I, [h]; -[h], mass 1], which takes a motion to its momentum. */
FRIT_FN void FN(spatial_inertia)(const Real inertia[10], Real X[36])
{
    Real J[9], moment[9], mass[9] = {inertia[0], 0, 0, 0, inertia[0], 0, 0, 0, inertia[0]};
    PRIV(rotational_inertia)(inertia, J);
    FN(skew)(inertia + 1, moment);
    PRIV(put_block)(1, J, 0, 0, X);
    PRIV(put_block)(-1, moment, 1, 0, X);
    PRIV(put_block)(1, moment, 0, 1, X);
    PRIV(put_block)(1, mass, 1, 1, X);
}

/* y = alpha X x + beta y, for the X of frit_spatial_inertia. */
FRIT_FN void FN(spatial_inertia_apply)(Real alpha, const Real inertia[10], const Real x[6],
                                       Real beta, Real y[6])
{
    Real J[9], product[6];
    PRIV(rotational_inertia)(inertia, J);
    FN(mat3_apply)(J, x, product);
    PRIV(cross_add)(inertia + 1, x + 3, product, product);
    FN(scale3)(inertia[0], x + 3, product + 3);
    PRIV(cross_add)(x, inertia + 1, product + 3, product + 3);
    PRIV(spatial_store)(alpha, product, beta, y);
}

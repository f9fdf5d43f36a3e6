/* Motions, forces and inertias that share one set of axes, and differ only in the point that their
 * moments are taken about. Spatial vectors are angular first. A symmetric 3x3 is xx, xy, xz, yy,
 * yz, zz, and an inertia is the mass, the first moment h and such a matrix J. */

/* c += a x b. */
FRIT_FN void PRIV(add_cross)(const Real a[3], const Real b[3], Real c[3])
{
    Real product[3];
    FN(cross3)(a, b, product);
    FN(add3)(c, product, c);
}

/* y += x. */
FRIT_FN void PRIV(add_array)(int count, const Real *x, Real *y)
{
    FRITI_STRAIGHT (i, 0, count)
        y[i] += x[i];
}

FRIT_FN void PRIV(zero_array)(int count, Real *x)
{
    FRITI_STRAIGHT (i, 0, count)
        x[i] = PRIV(real)(0);
}

FRIT_FN Real PRIV(dot6)(const Real a[6], const Real b[6])
{
    return FN(dot3)(a, b) + FN(dot3)(a + 3, b + 3);
}

/* Between the orders angular first and linear first. */
FRIT_FN void PRIV(swap_halves)(const Real x[6], Real y[6])
{
    Real swapped[6] = {x[3], x[4], x[5], x[0], x[1], x[2]};
    PRIV(copy_array)(6, swapped, y);
}

FRIT_FN void PRIV(rotate_halves)(const Real turn[4], Real x[6])
{
    FN(quat_rotate)(turn, x, x);
    FN(quat_rotate)(turn, x + 3, x + 3);
}

/* pose = above pose, where both quaternions are of unit length. */
FRIT_FN void PRIV(unit_pose_mul)(const Real above[7], Real pose[7])
{
    Real twice[3];
    FN(cross3)(above + 3, pose, twice);
    FN(add3)(twice, twice, twice);
    FN(axpy3)(above[6], twice, pose, pose);
    PRIV(add_cross)(above + 3, twice, pose);
    FN(add3)(pose, above, pose);
    FN(quat_mul)(above + 3, pose + 3, pose + 3);
}

/* y += v x m, for a motion m. */
FRIT_FN void PRIV(add_motion_cross)(const Real v[6], const Real m[6], Real y[6])
{
    PRIV(add_cross)(v, m, y);
    PRIV(add_cross)(v, m + 3, y + 3);
    PRIV(add_cross)(v + 3, m, y + 3);
}

/* y += v x* f, for a force f. */
FRIT_FN void PRIV(add_force_cross)(const Real v[6], const Real f[6], Real y[6])
{
    PRIV(add_cross)(v, f, y);
    PRIV(add_cross)(v + 3, f + 3, y);
    PRIV(add_cross)(v, f + 3, y + 3);
}

/* A motion, seen from the point that is d further on. */
FRIT_FN void PRIV(carry_motion)(const Real d[3], Real motion[6])
{
    PRIV(add_cross)(motion, d, motion + 3);
}

/* A force, about the point that is d further back. */
FRIT_FN void PRIV(carry_force_back)(const Real d[3], Real force[6])
{
    PRIV(add_cross)(d, force + 3, force);
}

FRIT_FN void PRIV(symmetric_apply)(const Real J[6], const Real x[3], Real y[3])
{
    Real full[9] = {J[0], J[1], J[2], J[1], J[3], J[4], J[2], J[4], J[5]};
    FN(mat3_apply)(full, x, y);
}

/* J += 2 (a'b) I - a b' - b a': the term by which a second moment moves. */
FRIT_FN void PRIV(add_moment_term)(const Real a[3], const Real b[3], Real J[6])
{
    J[0] += 2 * (a[1] * b[1] + a[2] * b[2]);
    J[1] -= a[0] * b[1] + a[1] * b[0];
    J[2] -= a[0] * b[2] + a[2] * b[0];
    J[3] += 2 * (a[0] * b[0] + a[2] * b[2]);
    J[4] -= a[1] * b[2] + a[2] * b[1];
    J[5] += 2 * (a[0] * b[0] + a[1] * b[1]);
}

/* An inertia, about the point that is d further back: the parallel axis theorem. */
FRIT_FN void PRIV(carry_inertia_back)(const Real d[3], Real inertia[10])
{
    Real halfway[3];
    FN(axpy3)(inertia[0] / 2, d, inertia + 1, halfway);
    PRIV(add_moment_term)(d, halfway, inertia + 4);
    FN(axpy3)(inertia[0], d, inertia + 1, inertia + 1);
}

/* An inertia, in the axes that R turns its own into. */
FRIT_FN void PRIV(rotate_inertia)(const Real R[9], Real inertia[10])
{
    Real rows[9], product[9], *J = inertia + 4;
    FN(mat3_apply)(R, inertia + 1, inertia + 1);
    FN(mat3_transpose)(R, rows);
    FRITI_STRAIGHT (j, 0, 3)
        PRIV(symmetric_apply)(J, rows + 3 * j, product + 3 * j);
    J[0] = FN(dot3)(rows, product);
    J[1] = FN(dot3)(rows, product + 3);
    J[2] = FN(dot3)(rows, product + 6);
    J[3] = FN(dot3)(rows + 3, product + 3);
    J[4] = FN(dot3)(rows + 3, product + 6);
    J[5] = FN(dot3)(rows + 6, product + 6);
}

/* force = I motion. */
FRIT_FN void PRIV(inertia_apply)(const Real inertia[10], const Real motion[6], Real force[6])
{
    PRIV(symmetric_apply)(inertia + 4, motion, force);
    PRIV(add_cross)(inertia + 1, motion + 3, force);
    FN(scale3)(inertia[0], motion + 3, force + 3);
    PRIV(add_cross)(motion, inertia + 1, force + 3);
}

/* Newton and Euler: force = I a + v x* momentum, where momentum = I v. */
FRIT_FN void PRIV(inertial_force)(const Real inertia[10], const Real v[6], const Real a[6],
                                  Real momentum[6], Real force[6])
{
    PRIV(inertia_apply)(inertia, v, momentum);
    PRIV(inertia_apply)(inertia, a, force);
    PRIV(add_force_cross)(v, momentum, force);
}

/* The rate at which J changes about a fixed point, as its body moves with v. */
FRIT_FN void PRIV(inertia_rate)(const Real inertia[10], const Real v[6], Real rate[6])
{
    const Real *J = inertia + 4;
    Real x[3] = {J[0], J[1], J[2]}, y[3] = {J[1], J[3], J[4]}, z[3] = {J[2], J[4], J[5]};
    FN(cross3)(v, x, x);
    FN(cross3)(v, y, y);
    FN(cross3)(v, z, z);
    Real turning[6] = {2 * x[0], x[1] + y[0], x[2] + z[0], 2 * y[1], y[2] + z[1], 2 * z[2]};
    PRIV(copy_array)(6, turning, rate);
    PRIV(add_moment_term)(v + 3, inertia + 1, rate);
}

/* Hamilton's quaternions, stored x, y, z, w. As a rotation, q stands for q / |q|. One that is zero,
 * or whose squared length is not well within range, stands for none, and gives NaN. */

/* q from the order w, x, y, z, which MuJoCo uses. */
FRIT_FN void FN(quat_from_wxyz)(const Real wxyz[4], Real q[4])
{
    Real turned[4] = {wxyz[1], wxyz[2], wxyz[3], wxyz[0]};
    PRIV(copy_array)(4, turned, q);
}

/* q in the order w, x, y, z. */
FRIT_FN void FN(quat_to_wxyz)(const Real q[4], Real wxyz[4])
{
    Real turned[4] = {q[3], q[0], q[1], q[2]};
    PRIV(copy_array)(4, turned, wxyz);
}

/* c = a b: the rotation b, and then a. */
FRIT_FN void FN(quat_mul)(const Real a[4], const Real b[4], Real c[4])
{
    Real product[4];
    FN(cross3)(a, b, product);
    FRITI_STRAIGHT (i, 0, 3)
        product[i] += a[3] * b[i] + b[3] * a[i];
    product[3] = a[3] * b[3] - FN(dot3)(a, b);
    PRIV(copy_array)(4, product, c);
}

/* The conjugate of q, which is the inverse rotation. */
FRIT_FN void FN(quat_conj)(const Real q[4], Real conjugate[4])
{
    PRIV(negate3)(q, conjugate);
    conjugate[3] = q[3];
}

FRIT_FN void PRIV(quat_scale)(Real factor, const Real q[4], Real scaled[4])
{
    FRITI_STRAIGHT (i, 0, 4)
        scaled[i] = factor * q[i];
}

/* |q|^2, or NaN unless both that and its reciprocal are normal numbers. */
FRIT_FN Real PRIV(quat_square)(const Real q[4])
{
    Real square = FN(dot3)(q, q) + q[3] * q[3];
    return PRIV(select)((square >= TINY) & (square < 1 / TINY), square, PRIV(nan)());
}

/* unit = q / |q|. */
FRIT_FN void FN(quat_normalize)(const Real q[4], Real unit[4])
{
    PRIV(quat_scale)(PRIV(quick_rsqrt)(PRIV(quat_square)(q)), q, unit);
}

/* Whichever of q and -q has w >= 0. They are the same rotation. */
FRIT_FN void FN(quat_canonical)(const Real q[4], Real canonical[4])
{
    PRIV(quat_scale)(PRIV(select)(q[3] < 0, PRIV(real)(-1), PRIV(real)(1)), q, canonical);
}

/* y = R(q) x. */
FRIT_FN void FN(quat_rotate)(const Real q[4], const Real x[3], Real y[3])
{
    /* A power of two near 1 / |q| keeps the products near |x|, and rounds nothing. */
    Real square = PRIV(quat_square)(q), scale = PRIV(binade)(PRIV(quick_rsqrt)(square));
    Real near_unit[4], axis[3], once[3], twice[3];
    PRIV(quat_scale)(scale, q, near_unit);
    FN(scale3)(2 * PRIV(quick_reciprocal)(square * scale * scale), near_unit, axis);
    FN(cross3)(axis, x, once);
    FN(cross3)(near_unit, once, twice);
    FN(axpy3)(near_unit[3], once, twice, twice);
    FN(add3)(twice, x, y);
}

/* The rotation by |phi| about phi. */
FRIT_FN void FN(quat_exp)(const Real phi[3], Real q[4])
{
    PRIV(stumpff) half = PRIV(half_angle)(phi);
    FN(scale3)(half.c[1] / 2, phi, q);
    q[3] = half.c[0];
}

/* The rotation vector of q, with |phi| <= pi. */
FRIT_FN void FN(quat_log)(const Real q[4], Real phi[3])
{
    /* A quarter of the angle has the tangent |v| / (|q| + |w|), which is at most 1. */
    Real vv = FN(dot3)(q, q), qq = PRIV(quat_square)(q);
    Real inverse = PRIV(quick_reciprocal)(qq * PRIV(quick_rsqrt)(qq) + PRIV(abs)(q[3]));
    Real factor = 4 * inverse * PRIV(atan_ratio)(vv * inverse * inverse);
    FN(scale3)(PRIV(select)(q[3] < 0, -factor, factor), q, phi);
}

/* R = R(q). */
FRIT_FN void FN(quat_to_rot)(const Real q[4], Real R[9])
{
    Real x = q[0], y = q[1], z = q[2], w = q[3];
    Real s = 2 * PRIV(quick_reciprocal)(PRIV(quat_square)(q));
    Real matrix[9] = {1 - s * (y * y + z * z), s * (x * y + w * z),     s * (x * z - w * y),
                      s * (x * y - w * z),     1 - s * (x * x + z * z), s * (y * z + w * x),
                      s * (x * z + w * y),     s * (y * z - w * x),     1 - s * (x * x + y * y)};
    PRIV(copy_array)(9, matrix, R);
}

/* The columns of R(q): the axes of the frame that q turns to. */
FRIT_FN void FN(quat_to_basis)(const Real q[4], Real x[3], Real y[3], Real z[3])
{
    Real R[9];
    FN(quat_to_rot)(q, R);
    PRIV(copy_array)(3, R, x);
    PRIV(copy_array)(3, R + 3, y);
    PRIV(copy_array)(3, R + 6, z);
}

/* How far from a rotation a matrix may have drifted. This admits three printed digits, f16 and long
 * products, and keeps the angle of what it admits in doubt by under a degree. */
#define FRITI_ROTATION_DRIFT (1.0f / 64)

/* Whether the first two columns of R are orthonormal and the third is their cross product, to
 * within the drift. */
FRIT_FN Mask PRIV(is_rotation)(const Real R[9])
{
    const Real *x = R, *y = R + 3, *z = R + 6;
    Real plane[3] = {FN(dot3)(x, x) - 1, FN(dot3)(y, y) - 1, FN(dot3)(x, y)}, normal[3];
    FN(cross3)(x, y, normal);
    FN(sub3)(normal, z, normal);
    Real defect = FN(dot3)(plane, plane) + FN(dot3)(normal, normal);
    return defect <= FRITI_ROTATION_DRIFT * FRITI_ROTATION_DRIFT;
}

/* A multiple of R's quaternion, or one whose w is NaN if R is no rotation. The elements of 4 q q'
 * are sums of those of R, and the column with the greatest diagonal has a length of at least 2
 * (Shepperd's method). */
FRIT_FN void PRIV(rot_to_scaled_quat)(const Real R[9], Real q[4])
{
    Mask rotation = PRIV(is_rotation)(R);
    Real xy = R[1] + R[3], xz = R[2] + R[6], yz = R[5] + R[7];
    Real xw = R[5] - R[7], yw = R[6] - R[2], zw = R[1] - R[3];
    Real outer[4][4] = {{(1 + R[0]) - (R[4] + R[8]), xy, xz, xw},
                        {xy, (1 - R[0]) + (R[4] - R[8]), yz, yw},
                        {xz, yz, (1 - R[0]) - (R[4] - R[8]), zw},
                        {xw, yw, zw, (1 + R[0]) + (R[4] + R[8])}};
    Real greatest = outer[3][3];
    PRIV(copy_array)(4, outer[3], q);
    FRITI_STRAIGHT (j, 0, 3) {
        FRITI_STRAIGHT (i, 0, 4)
            q[i] = PRIV(select)(outer[j][j] > greatest, outer[j][i], q[i]);
        greatest = PRIV(max)(greatest, outer[j][j]);
    }
    q[3] = PRIV(select)(rotation, q[3], PRIV(nan)());
}

/* The unit quaternion of the rotation R, with w >= 0. NaN if R is no rotation: if it is a
 * reflection, or its columns are more than about 1/64 from orthonormal. frit_closest_rotation takes
 * any matrix. */
FRIT_FN void FN(rot_to_quat)(const Real R[9], Real q[4])
{
    PRIV(rot_to_scaled_quat)(R, q);
    FN(quat_normalize)(q, q);
    FN(quat_canonical)(q, q);
}

/* moved = q exp(phi), normalised: q turned by phi in its own frame. */
FRIT_FN void FN(quat_retract)(const Real q[4], const Real phi[3], Real moved[4])
{
    Real step[4];
    FN(quat_exp)(phi, step);
    FN(quat_mul)(q, step, moved);
    FN(quat_normalize)(moved, moved);
}

/* phi = log(conj(desired) q): the error in the body's frame, with q = desired exp(phi). */
FRIT_FN void FN(quat_error)(const Real q[4], const Real desired[4], Real phi[3])
{
    Real relative[4];
    FN(quat_conj)(desired, relative);
    FN(quat_mul)(relative, q, relative);
    FN(quat_log)(relative, phi);
}

/* phi = log(q conj(desired)): the error in the world's frame, with q = exp(phi) desired. */
FRIT_FN void FN(quat_error_world)(const Real q[4], const Real desired[4], Real phi[3])
{
    Real relative[4];
    FN(quat_conj)(desired, relative);
    FN(quat_mul)(q, relative, relative);
    FN(quat_log)(relative, phi);
}

/* The angle between two rotations, in [0, pi]. */
FRIT_FN Real FN(quat_angle)(const Real a[4], const Real b[4])
{
    Real phi[3];
    FN(quat_error)(a, b, phi);
    return FN(norm3)(phi);
}

/* The rotation a fraction of the way from a to b, by the shorter arc at a constant rate. */
FRIT_FN void FN(quat_slerp)(const Real a[4], const Real b[4], Real fraction, Real q[4])
{
    Real phi[3];
    FN(quat_error)(b, a, phi);
    FN(scale3)(fraction, phi, phi);
    FN(quat_retract)(a, phi, q);
}

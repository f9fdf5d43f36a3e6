/* Rotations as 3x3 matrices. With S = [phi], the exponential, its Jacobians and their inverses are
 * all I + p S + q S^2, where p and q depend on z = |phi|^2. Each is within 16 units of rounding,
 * relative to its norm, at every angle up to pi; beyond, the error grows with the angle. */

/* p and q, then their first and second derivatives in z. */
typedef struct {
    Real p[3], q[3];
} PRIV(lie_map);

/* p = sign c_k and q = c_(k+1): exp(sign S) for k = 1, and for k = 2 the left Jacobian or, with
 * a sign of -1, the right one. */
FRIT_FN PRIV(lie_map) PRIV(stumpff_map)(const Real phi[3], int k, Scalar sign)
{
    PRIV(stumpff) s = PRIV(whole_angle)(phi);
    PRIV(lie_map) f;
    f.p[0] = sign * s.c[k];
    f.p[1] = sign * PRIV(stumpff_slope)(s, k);
    f.p[2] = sign * PRIV(stumpff_curvature)(s, k);
    f.q[0] = s.c[k + 1];
    f.q[1] = PRIV(stumpff_slope)(s, k + 1);
    f.q[2] = PRIV(stumpff_curvature)(s, k + 1);
    return f;
}

FRIT_FN PRIV(lie_map) PRIV(exp_map)(const Real phi[3], Scalar sign)
{
    return PRIV(stumpff_map)(phi, 1, sign);
}

FRIT_FN PRIV(lie_map) PRIV(jacobian_map)(const Real phi[3], Scalar sign)
{
    return PRIV(stumpff_map)(phi, 2, sign);
}

/* The inverse of jacobian_map, without second derivatives: q = (1 - (t/2) cot(t/2)) / t^2. */
FRIT_FN PRIV(lie_map) PRIV(inverse_jacobian_map)(const Real phi[3], Scalar sign)
{
    PRIV(stumpff) h = PRIV(half_angle)(phi);
    Real inverse = PRIV(quick_reciprocal)(4 * h.c[1]), zero = PRIV(real)(0);
    Real q = (h.c[2] - h.c[3]) * inverse;
    Real slope = (PRIV(stumpff_slope)(h, 2) - PRIV(stumpff_slope)(h, 3)) * inverse / 4 + q * q / 2;
    PRIV(lie_map) f = {{PRIV(real)(-sign / 2), zero, zero}, {q, slope, zero}};
    return f;
}

/* F = [axial] + ([a][b] + [b][a]) / 2, whose second term is (a b' + b a') / 2 - a'b I. */
FRIT_FN void PRIV(skew_plus_symmetric)(const Real axial[3], const Real a[3], const Real b[3],
                                       Real F[9])
{
    Real xx = a[0] * b[0], yy = a[1] * b[1], zz = a[2] * b[2];
    Real xy = (a[0] * b[1] + a[1] * b[0]) / 2, xz = (a[0] * b[2] + a[2] * b[0]) / 2;
    Real yz = (a[1] * b[2] + a[2] * b[1]) / 2;
    Real matrix[9] = {-(yy + zz),    xy + axial[2], xz - axial[1], xy - axial[2], -(xx + zz),
                      yz + axial[0], xz + axial[1], yz - axial[0], -(xx + yy)};
    PRIV(copy_array)(9, matrix, F);
}

/* F = f(phi). */
FRIT_FN void PRIV(lie_matrix)(PRIV(lie_map) f, const Real phi[3], Real F[9])
{
    Real axial[3], scaled[3];
    FN(scale3)(f.p[0], phi, axial);
    FN(scale3)(f.q[0], phi, scaled);
    PRIV(skew_plus_symmetric)(axial, phi, scaled, F);
    FRITI_STRAIGHT (i, 0, 3)
        F[4 * i] += 1;
}

/* y = f(phi) x. */
FRIT_FN void PRIV(lie_apply)(PRIV(lie_map) f, const Real phi[3], const Real x[3], Real y[3])
{
    Real once[3], twice[3];
    FN(cross3)(phi, x, once);
    FN(cross3)(phi, once, twice);
    FRITI_STRAIGHT (i, 0, 3)
        y[i] = x[i] + (f.p[0] * once[i] + f.q[0] * twice[i]);
}

/* The derivative of f at phi along u. */
FRIT_FN void PRIV(lie_derivative)(PRIV(lie_map) f, const Real phi[3], const Real u[3], Real D[9])
{
    Real z_u = 2 * FN(dot3)(phi, u), axial[3], partner[3];
    FRITI_STRAIGHT (i, 0, 3) {
        axial[i] = f.p[0] * u[i] + f.p[1] * z_u * phi[i];
        partner[i] = 2 * f.q[0] * u[i] + f.q[1] * z_u * phi[i];
    }
    PRIV(skew_plus_symmetric)(axial, phi, partner, D);
}

/* The second derivative of f at phi along u and v. */
FRIT_FN void PRIV(lie_second_derivative)(PRIV(lie_map) f, const Real phi[3], const Real u[3],
                                         const Real v[3], Real D[9])
{
    Real z_u = 2 * FN(dot3)(phi, u), z_v = 2 * FN(dot3)(phi, v), z_uv = 2 * FN(dot3)(u, v);
    Real p_uv = f.p[2] * z_u * z_v + f.p[1] * z_uv, q_uv = f.q[2] * z_u * z_v + f.q[1] * z_uv;
    Real axial[3], partner[3], none[3] = {PRIV(real)(0), PRIV(real)(0), PRIV(real)(0)}, rest[9];
    FRITI_STRAIGHT (i, 0, 3) {
        Real mixed = z_v * u[i] + z_u * v[i];
        axial[i] = f.p[1] * mixed + p_uv * phi[i];
        partner[i] = 2 * f.q[1] * mixed + q_uv * phi[i];
    }
    PRIV(skew_plus_symmetric)(none, u, v, rest);
    PRIV(skew_plus_symmetric)(axial, phi, partner, D);
    FRITI_STRAIGHT (e, 0, 9)
        D[e] += 2 * f.q[0] * rest[e];
}

/* R = exp([phi]), the rotation by |phi| about phi. */
FRIT_FN void FN(so3_exp)(const Real phi[3], Real R[9])
{
    PRIV(lie_matrix)(PRIV(exp_map)(phi, 1), phi, R);
}

/* The rotation vector of R, with |phi| <= pi. At pi it has either sign. NaN if R is no rotation,
 * as frit_rot_to_quat judges it. */
FRIT_FN void FN(so3_log)(const Real R[9], Real phi[3])
{
    Real q[4];
    PRIV(rot_to_scaled_quat)(R, q);
    FN(quat_log)(q, phi);
}

/* J with exp(phi + d) = exp(phi) exp(J d), to first order. */
FRIT_FN void FN(so3_right_jacobian)(const Real phi[3], Real J[9])
{
    PRIV(lie_matrix)(PRIV(jacobian_map)(phi, -1), phi, J);
}

/* J with exp(phi + d) = exp(J d) exp(phi), to first order. */
FRIT_FN void FN(so3_left_jacobian)(const Real phi[3], Real J[9])
{
    PRIV(lie_matrix)(PRIV(jacobian_map)(phi, 1), phi, J);
}

/* The inverse of the right Jacobian, which has none at an angle of 2 pi. */
FRIT_FN void FN(so3_right_jacobian_inv)(const Real phi[3], Real J[9])
{
    PRIV(lie_matrix)(PRIV(inverse_jacobian_map)(phi, -1), phi, J);
}

/* The inverse of the left Jacobian, which has none at an angle of 2 pi. */
FRIT_FN void FN(so3_left_jacobian_inv)(const Real phi[3], Real J[9])
{
    PRIV(lie_matrix)(PRIV(inverse_jacobian_map)(phi, 1), phi, J);
}

/* Rigid motions as column-major 4x4 matrices [R, p; 0, 1], whose last row is written but never
 * read. A twist xi is (rho, phi), linear first. Accuracy is as for rotations (so3.inc). */

/* X = [R, p; 0, 1]. R and p may not lie in X. */
FRIT_FN void PRIV(se3_join)(const Real R[9], const Real p[3], Real X[16])
{
    FRITI_STRAIGHT (j, 0, 4) {
        PRIV(copy_array)(3, j < 3 ? R + 3 * j : p, X + 4 * j);
        X[4 * j + 3] = PRIV(real)(j == 3);
    }
}

FRIT_FN void PRIV(se3_split)(const Real X[16], Real R[9], Real p[3])
{
    FRITI_STRAIGHT (j, 0, 3)
        PRIV(copy_array)(3, X + 4 * j, R + 3 * j);
    PRIV(copy_array)(3, X + 12, p);
}

/* y = R x + p. */
FRIT_FN void FN(se3_apply)(const Real X[16], const Real x[3], Real y[3])
{
    Real R[9], p[3];
    PRIV(se3_split)(X, R, p);
    FN(mat3_apply)(R, x, y);
    FN(add3)(y, p, y);
}

/* C = A B. */
FRIT_FN void FN(se3_mul)(const Real A[16], const Real B[16], Real C[16])
{
    Real Ra[9], pa[3], R[9], p[3];
    PRIV(se3_split)(A, Ra, pa);
    PRIV(se3_split)(B, R, p);
    FN(mat3_mul)(Ra, R, R);
    FN(se3_apply)(A, p, p);
    PRIV(se3_join)(R, p, C);
}

/* inverse = [R', -R'p; 0, 1]. */
FRIT_FN void FN(se3_inv)(const Real X[16], Real inverse[16])
{
    Real R[9], p[3];
    PRIV(se3_split)(X, R, p);
    FN(mat3_transpose)(R, R);
    FN(mat3_apply)(R, p, p);
    PRIV(negate3)(p, p);
    PRIV(se3_join)(R, p, inverse);
}

/* Ad = [R, [p]R; 0, R], 6x6, with X exp(xi) = exp(Ad xi) X. */
FRIT_FN void FN(se3_adjoint)(const Real X[16], Real Ad[36])
{
    Real R[9], p[3], corner[9];
    PRIV(se3_split)(X, R, p);
    FRITI_STRAIGHT (j, 0, 3)
        FN(cross3)(p, R + 3 * j, corner + 3 * j);
    PRIV(block_triangle)(R, corner, FRIT_UPPER, Ad);
}

/* X = exp(xi). */
FRIT_FN void FN(se3_exp)(const Real xi[6], Real X[16])
{
    Real R[9], p[3];
    FN(so3_exp)(xi + 3, R);
    PRIV(lie_apply)(PRIV(jacobian_map)(xi + 3, 1), xi + 3, xi, p);
    PRIV(se3_join)(R, p, X);
}

/* The twist that turns by phi and arrives at p. */
FRIT_FN void PRIV(twist_to)(const Real p[3], const Real phi[3], Real xi[6])
{
    PRIV(lie_apply)(PRIV(inverse_jacobian_map)(phi, 1), phi, p, xi);
    PRIV(copy_array)(3, phi, xi + 3);
}

/* The twist with exp(xi) = X and |phi| <= pi. NaN if R is no rotation, as frit_rot_to_quat judges
 * it. */
FRIT_FN void FN(se3_log)(const Real X[16], Real xi[6])
{
    Real R[9], p[3], phi[3];
    PRIV(se3_split)(X, R, p);
    FN(so3_log)(R, phi);
    PRIV(twist_to)(p, phi, xi);
}

/* A power series of ad(xi) = [S, [rho]; 0, S] has that series of S on its diagonal, and in its
 * corner the derivative along rho. */
FRIT_FN void PRIV(twist_matrix)(PRIV(lie_map) f, const Real xi[6], Real J[36])
{
    Real diagonal[9], corner[9];
    PRIV(lie_matrix)(f, xi + 3, diagonal);
    PRIV(lie_derivative)(f, xi + 3, xi, corner);
    PRIV(block_triangle)(diagonal, corner, FRIT_UPPER, J);
}

/* The six derivatives of twist_matrix, one after another. */
FRIT_FN void PRIV(twist_hessian)(PRIV(lie_map) f, const Real xi[6], Real H[216])
{
    Real rho[3] = {xi[0], xi[1], xi[2]}, phi[3] = {xi[3], xi[4], xi[5]};
    FRITI_STRAIGHT (k, 0, 3) {
        Real axis[3] = {PRIV(real)(k == 0), PRIV(real)(k == 1), PRIV(real)(k == 2)};
        Real first[9], second[9];
        PRIV(lie_derivative)(f, phi, axis, first);
        PRIV(lie_second_derivative)(f, phi, rho, axis, second);
        FRITI_STRAIGHT (block, 0, 4)
            PRIV(put_block)(block == 2, first, block % 2, block / 2, H + 36 * k);
        PRIV(block_triangle)(first, second, FRIT_UPPER, H + 36 * (3 + k));
    }
}

/* J = [Jr, Q; 0, Jr], 6x6, with exp(xi + d) = exp(xi) exp(J d) to first order. */
FRIT_FN void FN(se3_right_jacobian)(const Real xi[6], Real J[36])
{
    PRIV(twist_matrix)(PRIV(jacobian_map)(xi + 3, -1), xi, J);
}

/* J, 6x6, with exp(xi + d) = exp(J d) exp(xi) to first order. */
FRIT_FN void FN(se3_left_jacobian)(const Real xi[6], Real J[36])
{
    PRIV(twist_matrix)(PRIV(jacobian_map)(xi + 3, 1), xi, J);
}

/* The inverse of the right Jacobian, which has none at an angle of 2 pi. */
FRIT_FN void FN(se3_right_jacobian_inv)(const Real xi[6], Real J[36])
{
    PRIV(twist_matrix)(PRIV(inverse_jacobian_map)(xi + 3, -1), xi, J);
}

/* The inverse of the left Jacobian, which has none at an angle of 2 pi. */
FRIT_FN void FN(se3_left_jacobian_inv)(const Real xi[6], Real J[36])
{
    PRIV(twist_matrix)(PRIV(inverse_jacobian_map)(xi + 3, 1), xi, J);
}

/* The finite-horizon linear-quadratic problem, over K >= 1 knots of n states and m controls:
 *
 *     minimise    the sum of x_k'Q_k x_k / 2 + q_k'x_k + u_k'R_k u_k / 2 + r_k'u_k
 *     subject to  x_0 = d_0  and  x_k+1 = A_k x_k + B_k u_k + d_k+1.
 *
 * Q, q, d and x have K knots, and A, B, R, r and u have K - 1. Q's and R's triangles are read. */

/* The data of a problem. A vector of each knot is a column of q, r or d. */
typedef struct {
    Stack A, B, Q, R;
    View q, r, d;
} FN(lq_problem);

/* A problem whose cost also has u_k'S_k x_k + rho u_k'u_k / 2. S is m x n, at K - 1 knots. Any of
 * S, q, r and d may be zeroed, and then stands for zeros. */
typedef struct {
    Stack A, B, Q, R;
    View q, r, d;
    Stack S;
    Real rho;
} FN(lq_full_problem);

/* What the Riccati recursion makes of a problem's matrices, in the caller's memory. */
typedef struct {
    Stack gains;    /* m x n, at K - 1 knots */
    Stack cholesky; /* m x m, at K - 1 knots: the lower factor of R + rho I + B'P B */
    Stack P;        /* n x n, at K knots: the Hessian of the cost to go */
    Int *stiff;     /* one integer: whether they needed the careful route; may be NULL */
} FN(lqr_factors);

/* The vectors of a solution, with a column for each knot. The optimal control is u_k = -gains_k x_k
 * - feedforward_k. The cost to go is x'P_k x / 2 + slopes_k'x and a constant, and its gradient at
 * x_k is the costate. */
typedef struct {
    View x, u, feedforward, slopes, costates;
} FN(lqr_solution);

/* One call of the Riccati recursion (lqr.inc). */
typedef struct {
    FN(lq_full_problem) problem;
    FN(lqr_factors) factors;
    FN(lqr_solution) out;
    bool writes_factors; /* otherwise they are there already */
    Real *work;
    const void *addresses; /* for its subroutines (core/stage.h) */
} PRIV(lqr_task);

FRIT_FN FN(lq_full_problem) PRIV(as_full_problem)(FN(lq_problem) p, Real rho)
{
    Stack none = FN(stack_of)(FN(mat)(NULL, 0, 0), 0, 0);
    FN(lq_full_problem) full = {p.A, p.B, p.Q, p.R, p.q, p.r, p.d, none, rho};
    return full;
}

/* Element i of knot k of q, r or d. */
FRIT_FN Real PRIV(element_or_zero)(View vectors, int i, int k)
{
    return vectors.cols ? FRIT_AT(vectors, i, k) : PRIV(real)(0);
}

#if FRITI_ONCE
/* For FRITI_ASSERT: whether a view is m x n, or a stack has count such matrices, unless it is
 * zeroed. */
#define friti_is_absent_or(A, m, n) (((A).rows == 0 && (A).cols == 0) || friti_has_shape(A, m, n))
#define friti_is_stack_of(S, length, m, n) ((S).count == (length) && friti_all_have_shape(S, m, n))
#endif

FRIT_FN void PRIV(share_full_problem)(frit_team t, FN(lq_full_problem) p)
{
    int n = p.B.first.rows, m = p.B.first.cols, steps = p.B.count;
    FRITI_ASSERT(p.A.count == steps && friti_has_shape(p.A.first, n, n));
    FRITI_ASSERT(p.Q.count == steps + 1 && friti_has_shape(p.Q.first, n, n));
    FRITI_ASSERT(p.R.count == steps && friti_has_shape(p.R.first, m, m));
    FRITI_ASSERT(p.S.count == 0 || friti_is_stack_of(p.S, steps, m, n));
    FRITI_ASSERT(friti_is_absent_or(p.q, n, steps + 1) && friti_is_absent_or(p.r, m, steps));
    (void)n, (void)m, (void)steps;
    PRIV(share)(t, p.A.first);
    PRIV(share)(t, p.B.first);
    PRIV(share)(t, p.Q.first);
    PRIV(share)(t, p.R.first);
    if (p.S.count) PRIV(share)(t, p.S.first);
    if (p.q.cols) PRIV(share)(t, p.q);
    if (p.r.cols) PRIV(share)(t, p.r);
    if (p.d.cols) PRIV(share)(t, p.d);
}

FRIT_FN void PRIV(share_problem)(frit_team t, FN(lq_problem) p)
{
    FRITI_ASSERT(p.q.cols == p.Q.count && p.r.cols == p.R.count);
    PRIV(share_full_problem)(t, PRIV(as_full_problem)(p, PRIV(real)(0)));
}

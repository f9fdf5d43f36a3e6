/* Model-predictive control of an arm near a goal, with gravity compensated: M dv/dt = u - v, where
 * the last term is friction. A state is the joints' offsets from the goal and their speeds.
 *
 * The three functions at the end each plan the torques over 32 knots from the mass matrix M and the
 * state. One uses the Riccati recursion, and two the block-tridiagonal system for the multipliers.
 * Their steps are stages, which frit compiles side by side. Stages pass their results to each other
 * in the item's workspace. */
#include <frit/device.h>

enum { JOINTS = 7, STATES = 14, KNOTS = 32, BLOCK = STATES * STATES };
enum { INPUT_M, INPUT_STATE };
enum { OUTPUT_X, OUTPUT_U };

#define TIME_STEP (1.0f / KNOTS)

/* ---- The workspaces, which all begin with the problem ---- */

/* The linear-quadratic problem, whose knots all share one A, B, Q and R. */
typedef struct {
    float A[BLOCK], B[STATES * JOINTS], Q[BLOCK], R[JOINTS * JOINTS], factor[JOINTS * JOINTS];
    float d[STATES * KNOTS], zeros[STATES * KNOTS];
} problem_space;

typedef struct {
    problem_space problem;
    float gains[(KNOTS - 1) * JOINTS * STATES], P[BLOCK];
    float work[FRIT_LQR_FULL_WORK(STATES, JOINTS)];
} riccati_space;

typedef struct {
    problem_space problem;
    float diagonal[KNOTS * BLOCK], below[(KNOTS - 1) * BLOCK], multipliers[STATES * KNOTS];
    float work[FRIT_KKT_SCHUR_WORK(KNOTS, STATES, JOINTS)]; /* no other routine needs more */
} direct_space;

typedef struct {
    direct_space system;
    float diagonal[KNOTS * BLOCK], below[(KNOTS - 1) * BLOCK]; /* of the preconditioner */
    float rhs[STATES * KNOTS];
} pcg_space;

FRIT_FN frit_lq_problem_f32 problem_of(const frit_item_f32 *item)
{
    problem_space *s = (problem_space *)frit_work(item);
    frit_lq_problem_f32 p;
    p.A = frit_stack_of(FRIT_MAT(s->A, STATES, STATES), KNOTS - 1, 0);
    p.B = frit_stack_of(FRIT_MAT(s->B, STATES, JOINTS), KNOTS - 1, 0);
    p.Q = frit_stack_of(FRIT_MAT(s->Q, STATES, STATES), KNOTS, 0);
    p.R = frit_stack_of(FRIT_MAT(s->R, JOINTS, JOINTS), KNOTS - 1, 0);
    p.q = FRIT_MAT(s->zeros, STATES, KNOTS);
    p.r = FRIT_MAT(s->zeros, JOINTS, KNOTS - 1);
    p.d = FRIT_MAT(s->d, STATES, KNOTS);
    return p;
}

FRIT_FN frit_stack_f32 blocks(float *numbers, int count)
{
    return frit_stack_of(FRIT_MAT(numbers, STATES, STATES), count, BLOCK);
}

/* ---- The stages ---- */

FRIT_STAGE int build_problem(const frit_item_f32 *item)
{
    frit_team t = frit_item_team(item);
    frit_lq_problem_f32 p = problem_of(item);
    frit_view_f32 M = frit_input(item, INPUT_M), state = frit_input(item, INPUT_STATE);
    frit_view_f32 A = p.A.first, B = p.B.first, Q = p.Q.first, R = p.R.first;
    frit_view_f32 L = FRIT_MAT(((problem_space *)frit_work(item))->factor, JOINTS, JOINTS);
    frit_view_f32 push = FRIT_SUB(B, JOINTS, 0, JOINTS, JOINTS);

    FRIT_FOR_2D (t, i, k, STATES, KNOTS) {
        FRIT_AT(p.d, i, k) = k == 0 ? FRIT_AT(state, i, 0) : 0;
        FRIT_AT(p.q, i, k) = 0;
    }
    FRIT_FOR_2D (t, i, j, STATES, STATES)
        FRIT_AT(Q, i, j) = i != j ? 0 : i < JOINTS ? 40.0f : 1.0f;
    FRIT_FOR_2D (t, i, j, JOINTS, JOINTS) {
        FRIT_AT(R, i, j) = i == j ? 0.02f : 0;
        FRIT_AT(push, i, j) = i == j ? TIME_STEP : 0;
        FRIT_AT(L, i, j) = FRIT_AT(M, i, j) + FRIT_AT(push, i, j);
    }
    frit_sync(t);

    /* With friction taken implicitly, v += push (u - v) for push = dt (M + dt I)^-1. */
    int info = frit_posv(t, L, push);
    FRIT_FOR_2D (t, i, j, JOINTS, JOINTS) {
        float kept = (float)(i == j) - FRIT_AT(push, i, j);
        FRIT_AT(A, i, j) = (float)(i == j);
        FRIT_AT(A, i, JOINTS + j) = TIME_STEP * kept;
        FRIT_AT(A, JOINTS + i, j) = 0;
        FRIT_AT(A, JOINTS + i, JOINTS + j) = kept;
        FRIT_AT(B, i, j) = TIME_STEP * FRIT_AT(push, i, j);
    }
    frit_sync(t);
    return info;
}

FRIT_STAGE int solve_by_riccati(const frit_item_f32 *item)
{
    riccati_space *s = (riccati_space *)frit_work(item);
    frit_view_f32 x = frit_output(item, OUTPUT_X), u = frit_output(item, OUTPUT_U);
    frit_stack_f32 gains =
        frit_stack_of(FRIT_MAT(s->gains, JOINTS, STATES), KNOTS - 1, JOINTS * STATES);
    frit_lq_problem_f32 p = problem_of(item);
    frit_view_f32 none = frit_mat((float *)NULL, 0, 0);
    frit_stack_f32 nothing = frit_stack_of(none, 0, 0);
    frit_lq_full_problem_f32 problem = {p.A, p.B, p.Q, p.R, p.q, p.r, p.d, nothing, 0.0f};
    frit_stack_f32 P = frit_stack_of(FRIT_MAT(s->P, STATES, STATES), 1, 0);
    frit_lqr_factors_f32 factors = {gains, nothing, P, NULL};
    frit_lqr_solution_f32 solution = {x, u, u, none, none};
    return frit_lqr_full(frit_item_team(item), problem, factors, solution, s->work);
}

/* Leaves the right-hand side where the multipliers will be. */
FRIT_STAGE int form_system(const frit_item_f32 *item)
{
    direct_space *s = (direct_space *)frit_work(item);
    return frit_kkt_schur(frit_item_team(item), problem_of(item), blocks(s->diagonal, KNOTS),
                          blocks(s->below, KNOTS - 1), FRIT_MAT(s->multipliers, STATES, KNOTS),
                          s->work);
}

FRIT_STAGE int solve_directly(const frit_item_f32 *item)
{
    direct_space *s = (direct_space *)frit_work(item);
    return frit_btsv(frit_item_team(item), blocks(s->diagonal, KNOTS), blocks(s->below, KNOTS - 1),
                     FRIT_MAT(s->multipliers, STATES, KNOTS));
}

FRIT_STAGE int form_preconditioner(const frit_item_f32 *item)
{
    pcg_space *s = (pcg_space *)frit_work(item);
    return frit_stair(frit_item_team(item), blocks(s->system.diagonal, KNOTS),
                      blocks(s->system.below, KNOTS - 1), blocks(s->diagonal, KNOTS),
                      blocks(s->below, KNOTS - 1), s->system.work);
}

FRIT_STAGE int solve_by_iteration(const frit_item_f32 *item)
{
    frit_team t = frit_item_team(item);
    pcg_space *s = (pcg_space *)frit_work(item);
    frit_view_f32 rhs = FRIT_MAT(s->rhs, STATES, KNOTS);
    frit_view_f32 multipliers = FRIT_MAT(s->system.multipliers, STATES, KNOTS);
    frit_copy(t, multipliers, rhs);
    frit_fill(t, 0.0f, multipliers);
    return frit_pcg(t, blocks(s->system.diagonal, KNOTS), blocks(s->system.below, KNOTS - 1),
                    blocks(s->diagonal, KNOTS), blocks(s->below, KNOTS - 1), rhs, multipliers,
                    1e-6f, 0.0f, 500, NULL, s->system.work);
}

FRIT_STAGE int recover_motion(const frit_item_f32 *item)
{
    direct_space *s = (direct_space *)frit_work(item);
    return frit_kkt_recover(frit_item_team(item), problem_of(item),
                            FRIT_MAT(s->multipliers, STATES, KNOTS), frit_output(item, OUTPUT_X),
                            frit_output(item, OUTPUT_U), s->work);
}

/* ---- The operations ---- */

FRIT_FN int mpc_riccati_f32(frit_team t, const frit_item_f32 *item)
{
    (void)t;
    int info = build_problem(item);
    return info ? info : solve_by_riccati(item);
}

FRIT_FN int mpc_direct_f32(frit_team t, const frit_item_f32 *item)
{
    (void)t;
    int info = build_problem(item);
    if (!info) info = form_system(item);
    if (!info) info = solve_directly(item);
    return info ? info : recover_motion(item);
}

FRIT_FN int mpc_pcg_f32(frit_team t, const frit_item_f32 *item)
{
    (void)t;
    int info = build_problem(item);
    if (!info) info = form_system(item);
    if (!info) info = form_preconditioner(item);
    if (!info) info = solve_by_iteration(item);
    if (info > 0) return info;
    int recovered = recover_motion(item);
    return recovered ? recovered : info; /* which may be a warning */
}

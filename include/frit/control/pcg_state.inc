/* The decisions of preconditioned conjugate gradients, which every lane makes alike. With r the
 * residual, z = P r and p the direction, they come from q = r'z and the curvature p'S p.
 *
 * The residual that the recurrence updates drifts away from b - S x, so a solve is made of passes.
 * Each starts from the true residual, scaled so that q is near 1. The start of every pass but the
 * first is a check, which ordinarily ends the solve. */

#if FRITI_ONCE
enum {
    /* A start whose residual is so many times larger than b is replaced by zero. It would leave
     * rounding errors of its own size in x. */
    FRITI_PCG_FAR_START = 1024,

    /* The rounding error of a row of b - S x, in epsilons of that row of |b| + |S| |x|. Each pass
     * allows one more, up to the greater number, so that long rows are accepted in the end. */
    FRITI_PCG_LEAST_ROUNDING = 1,
    FRITI_PCG_MOST_ROUNDING = 32,

    /* Each iteration rounds x too. So many of them add up, at random, to one such error. */
    FRITI_PCG_STEPS_PER_ROUNDING = 4,

    /* The rows are held to so many times rtol. They are a second opinion in other norms than P's,
     * and should seldom be the stricter test when P is good. */
    FRITI_PCG_ROW_SLACK = 16,

    /* A later pass aims so many times below what the check demands. */
    FRITI_PCG_MARGIN = 4,

    /* A solve that takes more iterations is ill-conditioned, so its error is far above its
     * residual. */
    FRITI_PCG_LONG_SOLVE = 32,

    /* The default rtol, in epsilons. The first pass of a long solve aims at one epsilon, which
     * makes it about as accurate as a direct one. */
    FRITI_PCG_DEFAULT_RTOL = 16
};
#endif

/* The matrix S and the preconditioner P. With no blocks in PD, P is `unit` times the identity. */
typedef struct {
    Stack D, C, PD, PC;
    Real unit;
} PRIV(pcg_system);

/* When to stop: once |q| <= atol^2 + rtol^2 |b'P b|, or after so many iterations. */
typedef struct {
    Real rtol, atol;
    int max_iterations;
    bool unchecked;     /* GLASS's rule: one pass, whose first q takes the place of b'P b */
    bool must_converge; /* to reach max_iterations is a failure, and not a warning */
    bool are_defaults;  /* the caller has set none of the limits */
} PRIV(pcg_limits);

typedef struct {
    Real scale, first_scale; /* powers of two, by which this pass and the first multiply r */
    Real goal;               /* the greatest root of |r'P r| that is accepted, unscaled */
    Real q, curvature;
    Real threshold; /* the |q| at which this pass ends */
    Mask unsettled; /* the solve has neither been accepted nor given up */
    Mask active;    /* and this pass goes on */
    Int info, iterations;
    Int earlier; /* the iterations before this pass */
} PRIV(pcg_state);

/* What a check finds in the rows of the true residual. */
typedef struct {
    Real over_rounding;  /* the greatest ratio of a row to its rounding error */
    Real over_tolerance; /* and to its tolerance */
    Real energy;         /* the sum of pcg_energy */
} PRIV(pcg_findings);

/* ---- One row ---- */

/* About the square root of the term of an inner product, for choosing the scale. */
FRIT_FN Real PRIV(term_size)(Real x, Real y)
{
    return PRIV(sqrt)(PRIV(abs)(x)) * PRIV(sqrt)(PRIV(abs)(y));
}

/* |x| as a measure of its rounding error, which stops shrinking at the subnormal numbers. */
FRIT_FN Real PRIV(rounded_size)(Real x)
{
    return PRIV(abs)(x) + TINY;
}

/* The rounding error of a row of the residual, given that row of |b| + |S| |x|. */
FRIT_FN Real PRIV(pcg_rounding)(Real magnitude, int pass)
{
    int epsilons = friti_min(FRITI_PCG_LEAST_ROUNDING + pass, FRITI_PCG_MOST_ROUNDING);
    return PRIV(min)(PRIV(real)(VAST), magnitude) * ((Scalar)epsilons * EPSILON);
}

/* Sets the row *r of the residual to zero if it is only rounding error, which no iteration could
 * lower. Returns the ratio of *r to that error. */
FRIT_FN Real PRIV(pcg_drop_rounding)(Real *r, Real rounding)
{
    Mask is_rounding = (PRIV(abs)(*r) <= rounding);
    *r = PRIV(select)(is_rounding, PRIV(real)(0), *r);
    return PRIV(select)(is_rounding, PRIV(real)(0),
                        PRIV(min)(PRIV(real)(VAST), PRIV(abs)(*r) / rounding));
}

/* The ratio of a row of the residual to its tolerance. A row must be small beside the greatest
 * element of b and, once divided by its diagonal element of S, beside the greatest of x. Neither
 * test depends on P, which may be blind to some rows. */
FRIT_FN Real PRIV(pcg_over_tolerance)(frit_team t, Real rtol, Real r, Real b, Real diagonal,
                                      Real greatest_b, Real greatest_x)
{
    Real size = PRIV(min)(greatest_b, FN(fma)(t, PRIV(abs)(diagonal), greatest_x, PRIV(abs)(b)));
    Real tolerance = size * (PRIV(max)(rtol, PRIV(real)(EPSILON)) * (Scalar)FRITI_PCG_ROW_SLACK);
    return PRIV(select)(r == 0, PRIV(real)(0), PRIV(abs)(r) / tolerance);
}

/* A row's term of |x|'|b| - epsilon x'|diag S| x. At a solution x'b is x'S x, so the sum is
 * negative only if S is singular to working precision. */
FRIT_FN Real PRIV(pcg_energy)(frit_team t, Real scale, Real x, Real b, Real diagonal)
{
    Real scaled_x = PRIV(abs)(scale * x), least_b = scaled_x * PRIV(abs)(diagonal);
    return FN(mul)(t, scaled_x, FN(fma)(t, PRIV(real)(-EPSILON), least_b, PRIV(abs)(scale * b)));
}

/* ---- Between passes ---- */

FRIT_FN void PRIV(pcg_give_up)(PRIV(pcg_state) * s, Mask which, int info)
{
    s->info = PRIV(first_failure)(s->info, s->unsettled & which, info);
    s->unsettled &= which == 0;
    s->active &= which == 0;
}

FRIT_FN PRIV(pcg_state) PRIV(pcg_new_state)(PRIV(pcg_limits) limits)
{
    PRIV(pcg_state) s;
    s.scale = s.first_scale = PRIV(real)(1);
    s.goal = s.q = s.curvature = s.threshold = PRIV(real)(0);
    s.info = s.iterations = s.earlier = PRIV(integer)(0);
    s.unsettled = s.active = s.info == 0;
    Mask finite = PRIV(is_finite)(limits.rtol) & PRIV(is_finite)(limits.atol);
    PRIV(pcg_give_up)(&s, finite == 0, FRIT_NOT_FINITE);
    Mask negative = (limits.rtol < 0) | (limits.atol < 0) | (s.iterations > limits.max_iterations);
    PRIV(pcg_give_up)(&s, negative, FRIT_OUT_OF_DOMAIN);
    return s;
}

/* The scale of a pass, given the greatest term_size. */
FRIT_FN Real PRIV(pcg_scale)(Real size)
{
    return PRIV(select)(size == 0, PRIV(real)(1), PRIV(unit_scale)(size));
}

/* Starts a pass from q, which is to fall to the threshold. */
FRIT_FN void PRIV(pcg_start_pass)(PRIV(pcg_state) * s, PRIV(pcg_limits) limits, Real q,
                                  Real threshold)
{
    /* Below this the products underflow, and their signs mean nothing. */
    s->threshold = PRIV(max)(threshold, PRIV(real)(TINY / EPSILON));
    s->q = q;
    s->earlier = s->iterations;
    s->active =
        s->unsettled & (PRIV(abs)(q) > s->threshold) & (s->iterations < limits.max_iterations);
}

/* Starts the first pass from q and b'P b, both scaled. */
FRIT_FN void PRIV(pcg_begin)(frit_team t, PRIV(pcg_state) * s, PRIV(pcg_limits) limits, Real q,
                             Real of_b)
{
    PRIV(pcg_give_up)(s, (PRIV(is_finite)(q) & PRIV(is_finite)(of_b)) == 0, FRIT_NOT_FINITE);
    Real reference = PRIV(abs)(limits.unchecked ? q : of_b), absolute = limits.atol * s->scale;
    Real relative = FN(mul)(t, limits.rtol * limits.rtol, reference);
    Real threshold = FN(fma)(t, absolute, absolute, relative);
    s->goal = PRIV(max)(PRIV(sqrt)(threshold), EPSILON * PRIV(sqrt)(reference)) / s->scale;
    s->first_scale = s->scale;
    PRIV(pcg_start_pass)(s, limits, q, threshold);
}

/* How many rounding errors the last pass may have left in a row of the residual. */
FRIT_FN Real PRIV(pcg_roundings)(PRIV(pcg_state) s)
{
#ifdef FRITI_PACKED
    Real steps = __builtin_convertvector(s.iterations - s.earlier, Real);
#else
    Real steps = (Real)(s.iterations - s.earlier);
#endif
    return PRIV(sqrt)(1 + steps / (Scalar)FRITI_PCG_STEPS_PER_ROUNDING);
}

/* Accepts x, gives up or starts another pass, given the true q, scaled. */
FRIT_FN void PRIV(pcg_check)(PRIV(pcg_state) * s, PRIV(pcg_limits) limits, Real q,
                             PRIV(pcg_findings) found)
{
    PRIV(pcg_give_up)(s, PRIV(is_finite)(q) == 0, FRIT_NOT_FINITE);
    PRIV(pcg_give_up)(s, found.energy < 0, FRIT_BREAKDOWN);
    Real norm = PRIV(sqrt)(PRIV(abs)(q)), goal = s->goal * s->scale;
    Mask within_atol = (norm <= limits.atol * s->scale) & (norm > 0);
    Mask within_rounding = found.over_rounding <= PRIV(pcg_roundings)(*s);
    Mask accepted = within_atol | within_rounding | ((norm <= goal) & (found.over_tolerance <= 1));
    s->unsettled &= accepted == 0;
    int at_limit = limits.must_converge ? FRIT_NOT_CONVERGED : FRIT_ITERATION_LIMIT;
    PRIV(pcg_give_up)(s, s->iterations >= limits.max_iterations, at_limit);

    /* It is enough to meet both tolerances, or else to sink below the rounding errors. */
    Real to_tolerance = PRIV(min)(goal, norm / found.over_tolerance);
    Real to_rounding = norm / found.over_rounding;
    Real aim = PRIV(min)(norm, PRIV(max)(to_tolerance, to_rounding)) / (Scalar)FRITI_PCG_MARGIN;
    PRIV(pcg_start_pass)(s, limits, q, aim * aim);
    PRIV(pcg_give_up)(s, s->active == 0, FRIT_BREAKDOWN); /* r is not zero, but r'P r is */
}

/* Settles the solves that need no check, given whether x is not finite. Tolerances that rounding
 * puts out of reach, with a limit that is no failure, ask for just that many iterations. */
FRIT_FN void PRIV(pcg_end_pass)(PRIV(pcg_state) * s, PRIV(pcg_limits) limits, Mask overflowed)
{
    PRIV(pcg_give_up)(s, overflowed, FRIT_NOT_FINITE);
    Mask cut_short = PRIV(abs)(s->q) > s->threshold;
    if (!limits.unchecked) cut_short &= (limits.rtol < EPSILON) & (limits.atol == 0);
    if (!limits.must_converge) PRIV(pcg_give_up)(s, cut_short, FRIT_ITERATION_LIMIT);
    if (limits.unchecked) s->unsettled = PRIV(integer)(0);
}

/* ---- One iteration ---- */

FRIT_FN Mask PRIV(signs_differ)(Real a, Real b)
{
    return ((a > 0) & (b < 0)) | ((a < 0) & (b > 0));
}

/* Whether a step can be taken. A definite matrix has curvatures of one sign. */
FRIT_FN Mask PRIV(pcg_can_step)(PRIV(pcg_state) s, Real curvature)
{
    Mask flips = PRIV(signs_differ)(curvature, s.curvature);
    return PRIV(is_finite)(curvature) & (curvature != 0) & (flips == 0);
}

/* Ends the solves that cannot take a step. */
FRIT_FN void PRIV(pcg_stop_at_curvature)(PRIV(pcg_state) * s, Mask which, Real curvature)
{
    PRIV(pcg_give_up)(s, which & (PRIV(is_finite)(curvature) == 0), FRIT_NOT_FINITE);
    PRIV(pcg_give_up)(s, which, FRIT_BREAKDOWN);
}

/* Whether the pass goes on from the new q. A definite preconditioner keeps q's sign. */
FRIT_FN Mask PRIV(pcg_goes_on)(PRIV(pcg_state) s, PRIV(pcg_limits) limits, Real q)
{
    Mask is_sound = PRIV(is_finite)(q) & (PRIV(signs_differ)(q, s.q) == 0);
    Real threshold = s.threshold;
    if (limits.are_defaults) {
        Mask is_long = (s.iterations > (int)FRITI_PCG_LONG_SOLVE) & (s.earlier == 0);
        Real lower = threshold / (Scalar)(FRITI_PCG_DEFAULT_RTOL * FRITI_PCG_DEFAULT_RTOL);
        threshold = PRIV(select)(is_long, lower, threshold);
    }
    return is_sound & (PRIV(abs)(q) > threshold) & (s.iterations < limits.max_iterations);
}

/* Ends the passes that do not go on, and with them the solves that have failed. */
FRIT_FN void PRIV(pcg_stop_at_residual)(PRIV(pcg_state) * s, Mask which, Real q)
{
    Mask flips = PRIV(signs_differ)(q, s->q) & (PRIV(abs)(q) > s->threshold);
    PRIV(pcg_give_up)(s, which & (PRIV(is_finite)(q) == 0), FRIT_NOT_FINITE);
    PRIV(pcg_give_up)(s, which & flips, FRIT_BREAKDOWN);
    s->q = PRIV(select)(which, q, s->q);
    s->active &= which == 0;
}

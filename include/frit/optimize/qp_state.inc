/* A quadratic program's data, and the solver's copy of them. */

/* minimise x'P x / 2 + q'x subject to G x <= h, A x = b and lb <= x <= ub. P's triangle is read.
 * A view without rows, such as a zeroed one, stands for no such constraints. */
typedef struct {
    View P, q, G, h, A, b, lb, ub;
} FN(qp_problem);

/* x, and the multipliers with which P x + q + G'z + A'y + z_box = 0. z is not negative, and z_box
 * is positive at an upper bound and negative at a lower one. A view without rows is left out. */
typedef struct {
    View x, z, y, z_box;
} FN(qp_solution);

/* The solver numbers its constraints through the rows of A, the rows of G and then the bounds. Each
 * is lower <= a'x <= upper. Those of the working set also have a slot, from 0 to `slots`. A slot's
 * normal is a times a scale, so that it points outwards and has about unit length. */
typedef struct {
    int n, rows, constraints; /* rows are the constraints but the bounds */
    int slots, iterations;
    bool shifted;     /* the basis is for H = P + diag(shift), and not for P */
    bool is_balanced; /* stationarity held, with room to spare, when it was last measured */

    Real *P, *C; /* in full; and the rows of A and G */
    Real *basis; /* T, as qp_basis.inc describes it */

    /* For each constraint. */
    Real *lower, *upper;
    Real *side;      /* 1 or -1 if the working set holds it at upper or lower, and otherwise 0 */
    Real *weight;    /* 1 / (|a|'sqrt(diag H^-1)), or 0 for a row of zeros */
    Real *value;     /* a'x */
    Real *allowance; /* the violation that rounding explains */

    /* For each slot. Indices are kept as numbers, since the workspace has one type. */
    Real *member, *scale, *multiplier;

    /* For each unknown. */
    Real *x; /* the values of the bounds, so it lies at the end of `value` */
    Real *q, *shift;
    Real *unit;                     /* of x_i: in proportion to 1 / sqrt(curvature) */
    Real *magnitude;                /* |x_i|, with a floor */
    Real *residual, *residual_size; /* of stationarity */
    Real *normal, *coordinates, *direction, *spare, *other;
} PRIV(qp);

FRIT_FN Real *PRIV(qp_take)(Real **work, int count)
{
    *work += count;
    return *work - count;
}

FRIT_FN PRIV(qp) PRIV(qp_lay_out)(FN(qp_problem) problem, Real *work)
{
    PRIV(qp) s;
    int n = s.n = problem.P.rows, rows = s.rows = problem.A.rows + problem.G.rows;
    s.constraints = rows + (problem.lb.rows > 0 || problem.ub.rows > 0 ? n : 0);
    s.slots = s.iterations = 0;
    s.shifted = s.is_balanced = false;
    s.basis = PRIV(qp_take)(&work, PRIV(qp_pitch)(n) * n);
    s.P = PRIV(qp_take)(&work, PRIV(qp_pitch)(n) * n);
    s.C = PRIV(qp_take)(&work, PRIV(qp_pitch)(rows) * n);
    s.normal = PRIV(qp_take)(&work, n);
    s.coordinates = PRIV(qp_take)(&work, n);
    s.direction = PRIV(qp_take)(&work, n);
    s.spare = PRIV(qp_take)(&work, n);
    s.other = PRIV(qp_take)(&work, n);
    s.member = PRIV(qp_take)(&work, n);
    s.scale = PRIV(qp_take)(&work, n);
    s.multiplier = PRIV(qp_take)(&work, n);
    s.q = PRIV(qp_take)(&work, n);
    s.shift = PRIV(qp_take)(&work, n);
    s.unit = PRIV(qp_take)(&work, n);
    s.magnitude = PRIV(qp_take)(&work, n);
    s.residual = PRIV(qp_take)(&work, n);
    s.residual_size = PRIV(qp_take)(&work, n);
    s.value = PRIV(qp_take)(&work, rows + n);
    s.x = s.value + rows;
    s.lower = PRIV(qp_take)(&work, rows + n);
    s.upper = PRIV(qp_take)(&work, rows + n);
    s.side = PRIV(qp_take)(&work, rows + n);
    s.weight = PRIV(qp_take)(&work, rows + n);
    s.allowance = PRIV(qp_take)(&work, rows + n);
    return s;
}

FRIT_FN Real *PRIV(qp_column)(const PRIV(qp) * s, Real *square, int j)
{
    return square + j * PRIV(qp_pitch)(s->n);
}

/* Element i of constraint c's a. */
FRIT_FN Real PRIV(qp_element)(const PRIV(qp) * s, int c, int i)
{
    return c < s->rows ? s->C[c + i * PRIV(qp_pitch)(s->rows)] : (Real)(c - s->rows == i);
}

FRIT_FN bool PRIV(qp_is_equality)(const PRIV(qp) * s, int c)
{
    return s->lower[c] == s->upper[c];
}

/* The upper limit of constraint c if side is positive, and otherwise the lower. */
FRIT_FN Real PRIV(qp_limit)(const PRIV(qp) * s, int c, Real side)
{
    return side > 0 ? s->upper[c] : s->lower[c];
}

/* How far constraint c's value lies outside its limits. */
FRIT_FN Real PRIV(qp_violation)(const PRIV(qp) * s, int c)
{
    return PRIV(max)(s->value[c] - s->upper[c], s->lower[c] - s->value[c]);
}

/* Copies A to the rows at `to`. Neighbouring lanes read neighbours in memory. Returns whether this
 * lane saw only finite numbers. */
FRIT_FN bool PRIV(qp_load_rows)(frit_team t, View A, Real *to, int pitch)
{
    View copy = FN(strided)(to, A.rows, A.cols, 1, pitch);
    if (A.row_major) A = FN(trans)(A), copy = FN(trans)(copy);
    bool finite = true;
    FRIT_FOR_2D (t, i, j, A.rows, A.cols) {
        Real a = FRIT_AT(A, i, j);
        FRIT_AT(copy, i, j) = a;
        finite &= PRIV(is_finite)(a);
    }
    return finite;
}

/* Copies the problem. Fails if it is not finite, or if a constraint's own limits leave no room. */
FRIT_FN int PRIV(qp_load)(frit_team t, PRIV(qp) * s, FN(qp_problem) problem)
{
    int n = s->n, p = problem.A.rows;
    bool finite = PRIV(qp_load_rows)(t, problem.A, s->C, PRIV(qp_pitch)(s->rows));
    finite &= PRIV(qp_load_rows)(t, problem.G, s->C + p, PRIV(qp_pitch)(s->rows));

    View P = PRIV(triangle)(problem.P);
    if (P.row_major) P = FN(trans)(P);
    FRIT_FOR_2D (t, i, j, n, n) {
        bool counts = friti_in_part(P.part, i, j);
        Real a = FRIT_AT(P, counts ? i : j, j); /* without a branch, the loads overlap */
        if (counts) PRIV(qp_column)(s, s->P, j)[i] = PRIV(qp_column)(s, s->P, i)[j] = a;
        finite &= PRIV(is_finite)(a);
    }
    FRIT_FOR (t, i, n) {
        s->q[i] = FRIT_AT(problem.q, i, 0);
        s->x[i] = s->shift[i] = 0;
        finite &= PRIV(is_finite)(s->q[i]);
    }

    bool empty = false;
    FRIT_FOR (t, c, s->constraints) {
        Real lower = -PRIV(infinity)(), upper = PRIV(infinity)();
        if (c < p) {
            lower = upper = FRIT_AT(problem.b, c, 0);
            finite &= PRIV(is_finite)(upper);
        } else if (c < s->rows) {
            upper = FRIT_AT(problem.h, c - p, 0);
        } else {
            if (problem.lb.rows > 0) lower = FRIT_AT(problem.lb, c - s->rows, 0);
            if (problem.ub.rows > 0) upper = FRIT_AT(problem.ub, c - s->rows, 0);
        }
        s->lower[c] = lower;
        s->upper[c] = upper;
        s->side[c] = 0;
        finite &= !PRIV(is_nan)(lower) && !PRIV(is_nan)(upper);
        empty |= lower > upper || lower > VAST || upper < -VAST;
    }
    frit_sync(t);
    return frit_any(t, !finite) ? FRIT_NOT_FINITE : frit_any(t, empty) ? FRIT_INFEASIBLE : 0;
}

#if FRITI_ONCE
/* The residual of a solution, in epsilons of the size of its terms. */
#define FRITI_QP_ROUNDINGS 8

/* A proof that there is no solution must clear that by this factor. */
#define FRITI_QP_MARGIN 8
#endif

/* The largest element of a vector, as it is and in the unknowns' units. */
typedef struct {
    Real plain, in_units;
} PRIV(qp_extent);

/* Element i's unit is unit[i] in a point, and its inverse in a gradient. */
FRIT_FN PRIV(qp_extent)
    PRIV(qp_extent_of)(frit_team t, const PRIV(qp) * s, const Real *v, bool is_gradient)
{
    frit_team lanes = PRIV(qp_searchers)(t);
    PRIV(qp_extent) extent = {0, 0};
    FRITI_ROLLED
    FRIT_FOR (lanes, i, s->n) {
        Real size = PRIV(abs)(v[i]), unit = s->unit[i];
        extent.plain = PRIV(max)(extent.plain, size);
        extent.in_units = PRIV(max)(extent.in_units, is_gradient ? size * unit : size / unit);
    }
    extent.plain = PRIV(qp_max)(lanes, extent.plain);
    extent.in_units = PRIV(qp_max)(lanes, extent.in_units);
    return extent;
}

/* What counts as large for element i of such a vector. It is the lesser of the two measures, so
 * that neither mixed units nor a weak cost can make a tolerance loose. */
FRIT_FN Real PRIV(qp_reach)(const PRIV(qp) * s, PRIV(qp_extent) extent, int i, bool is_gradient)
{
    Real unit = s->unit[i];
    return PRIV(min)(extent.plain, is_gradient ? extent.in_units / unit : extent.in_units * unit);
}

/* The geometric mean, to a power of two, of the limits that are not zero, or of each divided by its
 * weight. Constraints without a weight do not count. 0 if nothing does. */
FRIT_FN Real PRIV(qp_typical_limit)(frit_team t, const PRIV(qp) * s, bool divided)
{
    enum { FRACTION_BITS = FRITI_BITS == 32 ? 23 : 20 }; /* in the top word */
    const Real no_limit = (Real)1e19; /* people write 1e20 or more where they mean infinity */
    frit_team lanes = PRIV(qp_summers)(t);
    Real exponents = 0, count = 0;
    FRITI_ROLLED
    FRIT_FOR (lanes, e, 2 * s->constraints) {
        Real limit = PRIV(abs)(e % 2 ? s->upper[e / 2] : s->lower[e / 2]),
             weight = s->weight[e / 2];
        Real size = divided ? limit / weight : limit;
        if (!(weight > 0 && size >= TINY && size <= VAST && limit < no_limit)) continue;
        exponents += (Real)(PRIV(top_word)(size) >> FRACTION_BITS);
        count += 1;
    }
    exponents = PRIV(qp_sum)(lanes, exponents);
    count = PRIV(qp_sum)(lanes, count);
    return count > 0 ? PRIV(from_top_word)((unsigned)(exponents / count) << FRACTION_BITS) : 0;
}

/* The eigenvalues of a diagonal matrix plus z z', which are the roots of the secular equation
 *
 *     f(x) = 1 + sum of weight_k / (pole_k - x) = 0,      weight_k = z_k^2.
 *
 * The poles ascend, and root i lies between pole i and the next. It is kept as an offset from the
 * nearer of the two, so that its distance from every pole is known to full precision. Each step
 * solves a model with those two poles that has f's value and slope (Li, "Solving secular equations
 * stably and efficiently", 1993), or else halves a bracket. */

/* Most roots take 3 to 5 steps. */
#define FRITI_SECULAR_STEPS 100

/* The terms that a lane takes at once, so that their divisions overlap. It may read past the last.
 */
#define FRITI_SECULAR_RUN 4

/* The part of one equation that falls to a lane. `sharers` neighbouring lanes take runs of its
 * terms in turn. That is a power of two, and the same throughout the warp. */
typedef struct {
    const Real *poles, *weights;
    int count, sharer, sharers;
} PRIV(secular_equation);

typedef struct {
    Real base, offset;
} PRIV(secular_root);

typedef struct {
    Real value, magnitude; /* of f, and the sum of those of its terms */
    Real left, right;      /* the slopes of the terms up to some pole, and of the rest */
} PRIV(secular_sums);

FRIT_FN Real PRIV(from_sharer)(frit_team t, Real value, int distance)
{
    return PRIV(shuffle)(FRITI_FULL_WARP, value, t.rank ^ distance, FRIT_WARP_SIZE);
}

/* pole - x. */
FRIT_FN Real PRIV(distance_to_pole)(Real pole, PRIV(secular_root) x)
{
    return (pole - x.base) - x.offset;
}

FRIT_FN PRIV(secular_sums)
    PRIV(evaluate_secular)(frit_team t, PRIV(secular_equation) f, PRIV(secular_root) x, int split)
{
    PRIV(secular_sums) sums = {0, 0, 0, 0};
    FRITI_ROLLED
    for (int first = f.sharer * FRITI_SECULAR_RUN; first < f.count;
         first += f.sharers * FRITI_SECULAR_RUN) {
        Real inverses[FRITI_SECULAR_RUN], terms[FRITI_SECULAR_RUN];
        FRITI_UNROLLED (u, 0, FRITI_SECULAR_RUN) {
            inverses[u] = PRIV(quick_reciprocal)(PRIV(distance_to_pole)(f.poles[first + u], x));
            terms[u] = f.weights[first + u] * inverses[u];
        }
        FRITI_UNROLLED (u, 0, FRITI_SECULAR_RUN) {
            bool exists = first + u < f.count, is_left = first + u <= split;
            Real term = exists ? terms[u] : 0, slope = exists ? terms[u] * inverses[u] : 0;
            sums.value += term;
            sums.magnitude += PRIV(abs)(term);
            sums.left = is_left ? sums.left + slope : sums.left;
            sums.right = is_left ? sums.right : sums.right + slope;
        }
    }
    FRITI_ROLLED
    for (int distance = 1; distance < f.sharers; distance *= 2) {
        sums.value += PRIV(from_sharer)(t, sums.value, distance);
        sums.magnitude += PRIV(from_sharer)(t, sums.magnitude, distance);
        sums.left += PRIV(from_sharer)(t, sums.left, distance);
        sums.right += PRIV(from_sharer)(t, sums.right, distance);
    }
    sums.value += 1;
    sums.magnitude += 1;
    return sums;
}

/* The root of c - near / x + far / (gap - x) that lies between 0 and gap, or else the one beyond 0.
 */
FRIT_FN Real PRIV(root_of_model)(frit_team t, Real c, Real near, Real far, Real gap, bool beyond)
{
    Real a = c * gap + far + near, b = c * gap + far - near;
    Real root = PRIV(jacobi_sqrt)(t, b * b + 4 * near * far);
    if (beyond) root = -root;
    bool adds = (a > 0) != beyond;
    return (adds ? 2 * near * gap : a - root) * PRIV(quick_reciprocal)(adds ? a + root : 2 * c);
}

/* Root i, for a whole warp, whose lanes may have different equations. A lane without a root has an
 * equation of no terms. `total` is about the sum of the weights, or more. Sets *ran_out if the
 * steps do. */
FRIT_FN PRIV(secular_root)
    PRIV(solve_secular)(frit_team t, PRIV(secular_equation) f, int i, Real total, bool *ran_out)
{
    /* Poles `split` and split + 1 are in the model. The last root lies beyond both. */
    bool active = f.count > 1, is_last = i == f.count - 1, from_right = is_last;
    int split = is_last ? i - 1 : i;
    Real width = active ? f.poles[split + 1] - f.poles[split] : 1;
    PRIV(secular_root) x = {0, 0};
    if (f.count > 0) x.base = f.poles[i];
    if (f.count > 0) x.offset = !active ? f.weights[i] : is_last ? total : width / 2;
    Real low = 0, high = 2 * x.offset;

    FRITI_ROLLED
    for (int step = 0; step < FRITI_SECULAR_STEPS; step++) {
        if (!friti_warp_ballot(FRITI_FULL_WARP, active)) break;
        if (!active) f.count = 0;
        PRIV(secular_sums) sums = PRIV(evaluate_secular)(t, f, x, split);
        if (!active) continue;
        if (step == 0 && !is_last && sums.value < 0) {
            from_right = true;
            x.base = f.poles[i + 1];
            x.offset = -x.offset;
            high = 0;
        }
        if (sums.value < 0)
            low = x.offset;
        else
            high = x.offset;

        /* The first model has the poles' own weights, which is best for a root close to one. */
        Real gap = from_right ? -width : width, to_near = -x.offset, to_far = gap - x.offset;
        Real near_term = to_near * (from_right ? sums.right : sums.left);
        Real far_term = to_far * (from_right ? sums.left : sums.right);
        if (step == 0) {
            near_term = f.weights[split + from_right] * PRIV(quick_reciprocal)(to_near);
            far_term = f.weights[split + !from_right] * PRIV(quick_reciprocal)(to_far);
        }
        Real next = PRIV(root_of_model)(t, sums.value - near_term - far_term, near_term * to_near,
                                        far_term * to_far, gap, is_last);

        /* No pole is nearer than the offset, so a step leaves an error in f of the square of its
         * relative length. */
        Real change = (next - x.offset) * PRIV(quick_reciprocal)(x.offset);
        bool is_final = step > 0 && change * change <= EPSILON / 4;
        bool is_inside = next > low && next < high;
        bool is_root = PRIV(abs)(sums.value) <= EPSILON * sums.magnitude ||
                       high - low <= 2 * EPSILON * PRIV(abs)(x.offset);
        if (is_final || !is_root) x.offset = is_final || is_inside ? next : (low + high) / 2;
        active = !is_final && !is_root;
    }
    *ran_out |= active;
    return x;
}

/* The weight of pole k that makes the roots, as they were computed, exact. Eigenvectors that are
 * built on such weights are orthogonal however close the roots are (Gu and Eisenstat, "A
 * divide-and-conquer algorithm for the symmetric tridiagonal eigenproblem", 1995). */
FRIT_FN Real PRIV(consistent_weight)(frit_team t, PRIV(secular_equation) f, int k,
                                     const Real *bases, const Real *offsets)
{
    Real product = 1, pole = f.count > 0 ? f.poles[k] : 0;
    FRITI_ROLLED
    for (int first = f.sharer * FRITI_SECULAR_RUN; first < f.count;
         first += f.sharers * FRITI_SECULAR_RUN) {
        FRITI_UNROLLED (u, 0, FRITI_SECULAR_RUN) {
            int i = first + u;
            PRIV(secular_root) root = {bases[i], offsets[i]};
            Real apart = pole - f.poles[i];
            Real ratio =
                PRIV(distance_to_pole)(pole, root) * PRIV(quick_reciprocal)(i == k ? -1 : apart);
            product *= i < f.count ? ratio : 1;
        }
    }
    FRITI_ROLLED
    for (int distance = 1; distance < f.sharers; distance *= 2)
        product *= PRIV(from_sharer)(t, product, distance);
    return product;
}

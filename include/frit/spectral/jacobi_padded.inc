/* One-sided Jacobi on padded matrices, by whole warps. Neighbouring lanes share a pair of columns.
 * A pair is passed over unless one of the two has been disturbed since they last met. */

/* Rotates this lane's share of columns p and q. With the tangent of half the angle, each changes by
 * a small correction, and so many small rotations do not stretch it. */
FRIT_FN void PRIV(rotate_runs)(frit_team t, PRIV(rotation) r, View A, int p, int q, int sharers)
{
    enum { IN_FLIGHT = 4 };
    int runs = PRIV(runs_in)(A.rows),
        together = friti_min(friti_ceil_div(runs, sharers), IN_FLIGHT);
    PRIV(run) *first = PRIV(runs_of_column)(A, p), *second = PRIV(runs_of_column)(A, q);
    Real half_tangent = r.s * PRIV(quick_reciprocal)(1 + r.c);
    FRITI_ROLLED
    for (int top = t.rank & (sharers - 1); top < runs; top += together * sharers) {
        PRIV(run) x[IN_FLIGHT], y[IN_FLIGHT];
        FRITI_UNROLLED (u, 0, together) {
            bool exists = top + u * sharers < runs;
            x[u] = exists ? first[top + u * sharers] : PRIV(zero_run)();
            y[u] = exists ? second[top + u * sharers] : PRIV(zero_run)();
        }
        FRITI_UNROLLED (u, 0, together) {
            if (top + u * sharers >= runs) continue;
            first[top + u * sharers] =
                PRIV(run_axpy)(t, -r.s, PRIV(run_axpy)(t, half_tangent, x[u], y[u]), x[u]);
            second[top + u * sharers] =
                PRIV(run_axpy)(t, r.s, PRIV(run_axpy)(t, -half_tangent, y[u], x[u]), y[u]);
        }
    }
}

/* For a whole warp: the inner products of each group's columns, or zeros if they are not wanted. */
FRIT_FN PRIV(gram) PRIV(gram_of_runs)(frit_team t, View W, int p, int q, bool wanted, int sharers)
{
    int runs = PRIV(runs_in)(W.rows), sharer = t.rank & (sharers - 1);
    PRIV(running_sum) xx = PRIV(begin_sum)(frit_thread(), W.rows / sharers), yy = xx, xy = xx;
    FRITI_IN_FOURS
    for (int top = 0; top < runs; top += sharers) {
        if (!wanted || top + sharer >= runs) continue;
        PRIV(run) x = PRIV(runs_of_column)(W, p)[top + sharer];
        PRIV(run) y = PRIV(runs_of_column)(W, q)[top + sharer];
        PRIV(add_run_product)(t, &xx, x, x);
        PRIV(add_run_product)(t, &yy, y, y);
        PRIV(add_run_product)(t, &xy, x, y);
    }
    PRIV(gram) g;
    g.xx = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, PRIV(sum_so_far)(xx), sharers, 1);
    g.yy = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, PRIV(sum_so_far)(yy), sharers, 1);
    g.xy = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, PRIV(sum_so_far)(xy), sharers, 1);
    return g;
}

/* As orthogonalize. `disturbed` is a temporary, for the round in which each column last was. */
FRIT_FN bool PRIV(orthogonalize_padded)(frit_team t, View W, View Z, int *disturbed)
{
    enum { LEAST_SHARERS = 4 }; /* with fewer, the pairs of a warp would collide in the banks */
    int n = W.cols, spare = friti_floor_pow2(friti_max(LEAST_SHARERS, t.lanes / (n / 2)));
    int sharers = friti_min(spare, FRIT_WARP_SIZE), latest = -1;
    FRIT_FOR (t, j, n)
        disturbed[j] = latest;
    frit_sync(t);
    FRITI_ROLLED
    for (int now = 0; now < FRITI_JACOBI_SWEEPS * n; now++) {
        int round = (unsigned)now % n, pairs = (n - 1 + round % 2) / 2, p, q;
        bool disturbs = false;
        FRITI_ROLLED
        for (int first = 0; first < n / 2; first += t.lanes / sharers) {
            int k = first + (int)((unsigned)t.rank / sharers);
            PRIV(pair_of_round)(n, round, k, &p, &q);
            bool is_due = k < pairs && friti_max(disturbed[p], disturbed[q]) >= now - n;
            if (!friti_warp_ballot(FRITI_FULL_WARP, is_due)) continue;
            PRIV(gram) g = PRIV(gram_of_runs)(t, W, p, q, is_due, sharers);
            PRIV(rotation) r = PRIV(jacobi_rotation)(t, g, W.rows);
            friti_warp_barrier(FRITI_FULL_WARP);
            if (!r.turns) continue;
            PRIV(rotate_runs)(t, r, W, p, q, sharers);
            PRIV(rotate_runs)(t, r, Z, p, q, sharers);
            if (r.disturbs && (t.rank & (sharers - 1)) == 0) disturbed[p] = disturbed[q] = now;
            disturbs |= r.disturbs;
        }
        if (!friti_agree(t, !disturbs)) latest = now;
        if (now - latest == n) return false;
    }
    return true;
}

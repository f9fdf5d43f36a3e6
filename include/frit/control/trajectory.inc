/* Parts shared by the routines on trajectories.
 *
 * The matrices of a trajectory are a stack, and its vectors the columns of a view, one for each
 * knot. Where the knots are independent, a wide team splits into subteams that take one each. A bad
 * pivot is counted through the whole trajectory: pivot j of knot k, in blocks of d, is k d + j. */

/* Workspace is sized for this many subteams: enough for a block of 256 lanes in tiles of 16. */
#define FRITI_SUBTEAMS(knots) ((knots) < 16 ? (knots) : 16)

typedef struct {
    frit_team team;
    int index, count; /* this subteam, among those that work */
    int per_warp;
} PRIV(subteam);

/* Splits a team of constant size into at most `most` subteams, for matrices like A. Any other team
 * stays whole. Subteams past the last have no turn in FRITI_TURNS. */
FRIT_FN PRIV(subteam) PRIV(split)(frit_team t, View A, int most)
{
    PRIV(subteam) s = {frit_synced(t), 0, 1, 1};
    int lanes = friti_tile_for(A.rows * A.fixed + FRIT_WARP_SIZE * !A.fixed);
    bool splits = FRITI_TEAMS & (t.lanes > lanes);
    if (splits) {
        s.team = friti_own_tile(t, lanes);
        s.index = (int)((unsigned)t.rank / lanes);
        s.count = friti_max(1, friti_min(t.lanes / lanes, most));
        s.per_warp = FRIT_WARP_SIZE / lanes;
    }
    /* Said again as arithmetic, since loop lengths depend on them (see friti_allows_fast_path). */
    s.team.lanes = splits * lanes + !splits * t.lanes;
    s.team.size = splits * lanes + !splits * t.size;
    s.team.exact = t.exact;
    return s;
}

/* Shares the indices 0 to n - 1 among the subteams. */
#define FRITI_TURNS(subteam, k, n)                                                                 \
    FRITI_ROLLED                                                                                   \
    for (int k = (subteam).count > (subteam).index ? (subteam).index : (n); k < (n);               \
         k += (subteam).count)

/* The vector of knot k, whose size is a constant if that of `like` is. */
FRIT_FN View PRIV(knot)(View x, int k, View like)
{
    return PRIV(fixed_if)(FN(col)(x, k), like.fixed);
}

/* frit_gemv by its general body, a lane to a row. That suits a knot, and compiles far sooner. */
FRIT_FN void PRIV(knot_gemv)(frit_team t, Scalar alpha, View A, View x, Scalar beta, View y)
{
    PRIV(gemm_general)(t, alpha, A, x, beta, y);
    frit_finish(t);
}

FRIT_FN Stack PRIV(lower_halves)(Stack S)
{
    S.first = PRIV(as_lower)(S.first);
    return S;
}

FRIT_FN Stack PRIV(transposes)(Stack S)
{
    S.first = FN(trans)(S.first);
    return S;
}

/* Adds a knot's info to that of a trajectory, which is the first bad pivot if there is any. */
FRIT_FN Int PRIV(gather_info)(Int info, Int of_knot, int pivots_before)
{
    Int counted =
        PRIV(select_int)(of_knot < (int)FRIT_NOT_FINITE, of_knot + pivots_before, of_knot);
    return PRIV(select_int)((of_knot > 0) & ((info == 0) | (counted < info)), counted, info);
}

/* The same over the lanes of a team, told to all. */
FRIT_FN Int PRIV(team_info)(frit_team t, Int info)
{
#if FRITI_TEAMS
    if (friti_alone(t) || !frit_any(t, info != 0)) return info;
    Real pivot = FN(team_min)(t, info > 0 && info < FRIT_NOT_FINITE ? (Real)info : VAST);
    return pivot < VAST ? (int)pivot : FRIT_NOT_FINITE;
#else
    (void)t;
    return info;
#endif
}

/* FRIT_NOT_FINITE if this lane's share of X is not finite, for team_info. */
FRIT_FN Int PRIV(check_finite)(frit_team t, Int info, View X)
{
    return PRIV(first_failure)(info, PRIV(sees_not_finite)(t, X), FRIT_NOT_FINITE);
}

/* The team, with idle workspace for scratch if it would otherwise reduce slowly. Reductions need
 * no more alignment than a Real's. */
FRIT_FN frit_team PRIV(with_work_to_reduce)(frit_team t, Real *work, int numbers)
{
    if (!friti_spans_warps(t) || PRIV(reduces_quickly)(t)) return t;
    t.scratch = work;
    t.scratch_bytes = numbers * (int)sizeof(Real);
    return t;
}

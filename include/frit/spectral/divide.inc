/* Eigenpairs of a large symmetric matrix, by whole warps: the reduction W = Q T Q', and Cuppen's
 * divide and conquer on T. Unlike the QL iteration, that has work for every lane at every stage.
 *
 * T is torn into single elements, and neighbouring blocks are merged in pairs, all those of a level
 * at once. In the eigenvectors of its halves, a block is a diagonal matrix plus z z'. The
 * eigenvectors of that have the elements z_k / (pole_k - root), so they are never stored, but made
 * as they multiply the block's columns of Q. Then one matrix is all the memory that is needed.
 *
 * z comes from the last row of the left half's eigenvectors and the first row of the right's. Those
 * of every block ride along as two more rows of W:
 *
 *             start     middle    end
 *     0       | Q times | Q times |
 *     ...     | vectors | vectors |
 *     n       | first   | first   |      the right half's becomes z, and then zero
 *     n + 1   | last    | last    |      the left half's becomes z, and then zero */

typedef struct {
    View W;
    Real *d, *e, *z; /* by column: its eigenvalue so far, T's subdiagonal, and z or 0 if deflated */

    /* By place in a block, where the poles ascend and the deflated columns come last. */
    Real *poles, *weights, *bases, *offsets;
    int *columns, *counts; /* where the pole came from, and how many its block has */
} PRIV(merge_space);

FRIT_FN bool PRIV(fits_scratch)(frit_team t, int n)
{
    return t.scratch_bytes / (int)sizeof(Real) >= FRITI_DIVIDE_CONQUER_WORK(n);
}

/* `work` may be slow memory, so the scratch takes everything if it can, or else the vectors. */
FRIT_FN PRIV(merge_space) PRIV(lay_out_merges)(frit_team t, int n, Real *work)
{
    int stride = PRIV(padded_stride)(n + 2);
    int length = PRIV(runs_in)(n + FRITI_SECULAR_RUN - 1) * FRITI_RUN_LENGTH;
    bool all_fit = PRIV(fits_scratch)(t, n);
    bool vectors_fit = t.scratch_bytes / (int)sizeof(Real) >= FRITI_DIVIDE_CONQUER_VECTORS(n);
    PRIV(merge_space) s;
    s.W = FN(strided)(all_fit ? (Real *)t.scratch : PRIV(next_run)(work), n, n, 1, stride);
    s.d = vectors_fit && !all_fit ? (Real *)t.scratch : s.W.data + n * stride;
    s.e = s.d + length;
    s.z = s.e + length;
    s.poles = s.z + length;
    s.weights = s.poles + length;
    s.bases = s.weights + length;
    s.offsets = s.bases + length;
    s.columns = (int *)(s.offsets + length);
    s.counts = (int *)(s.offsets + 2 * length);
    return s;
}

#if FRITI_ONCE

typedef struct {
    int start, middle, end;
} friti_merge;

/* The block of column j, among the 2^level of a level. They are as equal as whole pairs of columns
 * can be, and the deepest level merges within the pairs. A half may be empty. */
FRIT_FN friti_merge friti_merge_of(int n, int level, int j)
{
    int pairs = friti_ceil_div(n, 2), block = ((((unsigned)j / 2 + 1) << level) - 1) / pairs;
    friti_merge m = {j & ~1, j | 1, (j | 1) + 1};
    if (1 << level < pairs) {
        m.start = 2 * (block * pairs >> level);
        m.middle = 2 * ((2 * block + 1) * pairs >> (level + 1));
        m.end = 2 * ((block + 1) * pairs >> level);
    }
    m.middle = friti_min(m.middle, n);
    m.end = friti_min(m.end, n);
    return m;
}

FRIT_FN bool friti_has_halves(friti_merge m)
{
    return m.start < m.middle && m.middle < m.end;
}

#endif

/* The element of T that joins the halves. */
FRIT_FN Real PRIV(coupling)(PRIV(merge_space) s, friti_merge m)
{
    return friti_has_halves(m) ? s.e[m.middle - 1] : 0;
}

/* What a merge may neglect. The greatest element of the whole matrix is at least 1. */
FRIT_FN Real PRIV(deflation_tolerance)(Real coupling)
{
    return EPSILON / 2 * PRIV(max)(1, PRIV(abs)(coupling));
}

/* A column whose z is negligible is an eigenvector already: it is deflated. */
FRIT_FN void PRIV(gather_z)(frit_team t, PRIV(merge_space) s, int level)
{
    int n = s.W.cols;
    FRIT_FOR (t, j, n) {
        friti_merge m = friti_merge_of(n, level, j);
        Real coupling = PRIV(coupling)(s, m), *edge = &FRIT_AT(s.W, n + (j < m.middle), j);
        Real z = coupling < 0 && j < m.middle ? -*edge : *edge;
        s.z[j] = PRIV(abs)(z * coupling) > PRIV(deflation_tolerance)(coupling) ? z : 0;
        if (friti_has_halves(m)) *edge = 0;
    }
    frit_sync(t);
}

FRIT_FN void PRIV(sort_poles)(frit_team t, PRIV(merge_space) s, int level)
{
    FRIT_FOR (t, j, s.W.cols) {
        friti_merge m = friti_merge_of(s.W.cols, level, j);
        Real key = s.z[j] != 0 ? s.d[j] : VAST;
        int place = m.start, count = 0;
        FRITI_ROLLED
        for (int first = m.start; first < m.end; first += FRITI_SECULAR_RUN)
            FRITI_UNROLLED (u, 0, FRITI_SECULAR_RUN) {
                int k = first + u;
                bool is_pole = (k < m.end) & (s.z[k] != 0);
                Real other = PRIV(select)(is_pole, s.d[k], VAST);
                count += is_pole;
                place += (other < key) | ((other == key) & (k < j));
            }
        s.poles[place] = s.d[j];
        s.weights[place] = PRIV(abs)(PRIV(coupling)(s, m)) * s.z[j] * s.z[j];
        s.columns[place] = j;
        s.counts[place] = count;
    }
    frit_sync(t);
}

FRIT_FN bool PRIV(has_close_poles)(frit_team t, PRIV(merge_space) s, int level)
{
    bool close = false;
    FRIT_FOR (t, i, s.W.cols) {
        friti_merge m = friti_merge_of(s.W.cols, level, i);
        if (i + 1 < m.start + s.counts[i])
            close |= s.poles[i + 1] - s.poles[i] <= PRIV(deflation_tolerance)(PRIV(coupling)(s, m));
    }
    return frit_any(t, close);
}

/* Of two poles that are all but equal, a rotation of their columns deflates the first. One lane of
 * each block finds the rotations, and then each lane applies them to a row. */
FRIT_FN void PRIV(deflate_close_poles)(frit_team t, PRIV(merge_space) s, int level)
{
    int n = s.W.cols;
    Real *cosines = s.bases, *sines = s.offsets;
    FRITI_ROLLED
    FRIT_FOR (t, start, n) {
        friti_merge m = friti_merge_of(n, level, start);
        FRITI_ROLLED
        for (int i = start; start == m.start && i < m.end; i++) {
            sines[i] = 0;
            if (i + 1 >= start + s.counts[i]) continue;
            int p = s.columns[i], q = s.columns[i + 1];
            Real gap = s.d[q] - s.d[p];
            if (gap > PRIV(deflation_tolerance)(PRIV(coupling)(s, m))) continue;
            Real length = PRIV(sqrt)(s.z[p] * s.z[p] + s.z[q] * s.z[q]);
            cosines[i] = s.z[q] / length;
            sines[i] = s.z[p] / length;
            s.d[q] = PRIV(max)(s.d[p], s.d[q] - sines[i] * sines[i] * gap);
            s.d[p] += sines[i] * sines[i] * gap;
            s.z[p] = 0;
            s.z[q] = length;
        }
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, row, n + 2) {
        FRITI_ROLLED
        for (int i = 0; i < n - 1; i++)
            if (sines[i] != 0) PRIV(rotate_pair)
        (t, cosines[i], sines[i], &FRIT_AT(s.W, row, s.columns[i]),
         &FRIT_AT(s.W, row, s.columns[i + 1]));
    }
    frit_sync(t);
}

/* The equation of place i in block m, which has no terms if that place has no root. */
FRIT_FN PRIV(secular_equation)
    PRIV(equation_of)(frit_team t, PRIV(merge_space) s, friti_merge m, int i, int sharers)
{
    PRIV(secular_equation) f = {s.poles + m.start, s.weights + m.start, 0, 0, sharers};
    if (i < m.end && i - m.start < s.counts[i]) f.count = s.counts[i];
    f.sharer = t.rank & (sharers - 1);
    return f;
}

/* Leaves the roots in bases and offsets, the eigenvalues in d, and the z that fits them in weights.
 */
FRIT_FN void PRIV(find_roots)(frit_team t, PRIV(merge_space) s, int level, bool *ran_out)
{
    enum { LEAST_TERMS = 16 }; /* to a lane, to pay for the shuffles */
    int n = s.W.cols, spare = friti_min(friti_floor_pow2(friti_max(1, t.lanes / n)), 8);
    int sharers = friti_min(spare, friti_floor_pow2(friti_max(1, (n >> level) / LEAST_TERMS)));
    int shift = friti_count_bits(sharers - 1);
    FRITI_ROLLED
    for (int first = 0; first < n; first += t.lanes >> shift) {
        int i = first + (t.rank >> shift);
        friti_merge m = friti_merge_of(n, level, friti_min(i, n - 1));
        PRIV(secular_equation) f = PRIV(equation_of)(t, s, m, i, sharers);
        Real total = 2 * PRIV(abs)(PRIV(coupling)(s, m));
        PRIV(secular_root) root = PRIV(solve_secular)(t, f, i - m.start, total, ran_out);
        if (i >= n || f.sharer != 0) continue;
        s.bases[i] = root.base;
        s.offsets[i] = root.offset;
        s.d[i] = f.count > 0 ? root.base + root.offset : s.poles[i];
    }
    frit_sync(t);
    FRITI_ROLLED
    for (int first = 0; first < n; first += t.lanes >> shift) {
        int i = first + (t.rank >> shift);
        friti_merge m = friti_merge_of(n, level, friti_min(i, n - 1));
        PRIV(secular_equation) f = PRIV(equation_of)(t, s, m, i, sharers);
        Real weight =
            PRIV(consistent_weight)(t, f, i - m.start, s.bases + m.start, s.offsets + m.start);
        if (f.count > 0 && f.sharer == 0)
            s.weights[i] = PRIV(copysign)(PRIV(sqrt)(weight), s.z[s.columns[i]]);
    }
    frit_sync(t);
}

/* Multiplies the columns of each block by its eigenvectors, in place. A lane makes a few runs of
 * two columns, and the team makes whole rows before it stores them. */
FRIT_FN void PRIV(multiply_by_vectors)(frit_team t, PRIV(merge_space) s, int level)
{
    int n = s.W.cols, pairs = friti_ceil_div(n, 2), runs = PRIV(runs_in)(n + 2);
    int groups = friti_max(1, t.lanes / pairs);
    int passes = friti_ceil_div(runs, groups * FRITI_PRODUCT_RUNS);
    int held = friti_ceil_div(runs, groups * passes);
    int group = (unsigned)t.rank / pairs, j = 2 * (t.rank - group * pairs);
    int start = friti_merge_of(n, level, j).start, end = start + s.counts[j];
    PRIV(secular_root) roots[2];
    FRITI_UNROLLED (c, 0, 2) {
        roots[c].base = s.bases[friti_min(j + c, n - 1)];
        roots[c].offset = s.offsets[friti_min(j + c, n - 1)];
    }
    FRITI_ROLLED
    for (int pass = 0; pass < passes; pass++) {
        int top = (pass * groups + group) * held;
        bool works = group < groups && top < runs;
        PRIV(run) sums[2][FRITI_PRODUCT_RUNS];
        Real squares[2] = {0, 0};
        FRITI_UNROLLED (h, 0, held)
            sums[0][h] = sums[1][h] = PRIV(zero_run)();
        FRITI_ROLLED
        for (int k = start; k < (works ? end : 0); k++) {
            const PRIV(run) *from = PRIV(runs_of_column)(s.W, s.columns[k]) + top;
            Real u[2];
            FRITI_UNROLLED (c, 0, 2) {
                Real distance = PRIV(distance_to_pole)(s.poles[k], roots[c]);
                u[c] = s.weights[k] * PRIV(quick_reciprocal)(distance);
                squares[c] = FN(fma)(t, u[c], u[c], squares[c]);
            }
            FRITI_UNROLLED (h, 0, held) {
                PRIV(run) q = from[h];
                FRITI_UNROLLED (c, 0, 2)
                    sums[c][h] = PRIV(run_axpy)(t, u[c], q, sums[c][h]);
            }
        }
        FRITI_UNROLLED (c, 0, 2) {
            Real inverse = PRIV(quick_rsqrt)(squares[c]);
            FRITI_UNROLLED (h, 0, held)
                sums[c][h] = PRIV(run_scale)(inverse, sums[c][h]);
            if (!works || j + c < end || j + c >= n) continue;
            FRITI_UNROLLED (h, 0, held)
                sums[c][h] = PRIV(runs_of_column)(s.W, s.columns[j + c])[top + h];
        }
        frit_sync(t);
        FRITI_UNROLLED (c, 0, 2)
            FRITI_UNROLLED (h, 0, held)
                if (works && j + c < n && top + h < runs)
                    PRIV(runs_of_column)(s.W, j + c)[top + h] = sums[c][h];
        frit_sync(t);
    }
}

/* Replaces the symmetric s.W, as load_padded leaves it, by its eigenvectors, and leaves their
 * values in s.d, in no order. Returns whether the steps for any ran out. Ends on a barrier. */
FRIT_FN bool PRIV(divide_and_conquer)(frit_team t, PRIV(merge_space) s)
{
    int n = s.W.cols;
    PRIV(reduction_vectors) vectors = {s.z, s.poles, s.weights};
    PRIV(reduce_to_tridiagonal)(t, s.W, s.d, s.e, vectors);
    PRIV(multiply_reflections)(t, s.W);
    FRIT_FOR (t, j, n) {
        s.d[j] -= PRIV(abs)(s.e[j]) + (j > 0 ? PRIV(abs)(s.e[j - 1]) : 0);
        FRIT_AT(s.W, n, j) = FRIT_AT(s.W, n + 1, j) = 1;
    }
    frit_sync(t);

    bool ran_out = false;
    FRITI_ROLLED
    for (int level = friti_count_bits(friti_ceil_pow2(n) / 2 - 1); level >= 0; level--) {
        PRIV(gather_z)(t, s, level);
        FRITI_ROLLED
        for (int pass = 0; pass < 2; pass++) {
            PRIV(sort_poles)(t, s, level);
            if (pass == 1 || !PRIV(has_close_poles)(t, s, level)) break;
            PRIV(deflate_close_poles)(t, s, level);
        }
        PRIV(find_roots)(t, s, level, &ran_out);
        PRIV(multiply_by_vectors)(t, s, level);
    }
    return frit_any(t, ran_out);
}

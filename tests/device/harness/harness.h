/* Turns what call.py sends into teams and views, on every target. With BITS defined, it also gives
 * snippets their types. */
#include <frit/device.h>

enum { KIND_THREAD, KIND_TILE, KIND_LANES, KIND_WARPS, KIND_BLOCK, KIND_BLOCK_OF };

typedef struct {
    long long kind, size, mask, scratch_bytes, variant, precision, exact, nosync, lockstep;
} team_spec;

typedef struct {
    long long rows, cols, row_stride, col_stride, count, step, row_major;
} layout;

typedef struct {
    long long buffer, offset, step;
    layout at;
    double value;
} operand;

typedef int entry(frit_team t, char **pointers, const operand *operands, bool fixed);

FRIT_FN bool takes_part(team_spec spec)
{
    return spec.kind != KIND_LANES || (spec.mask >> friti_thread_index() % FRIT_WARP_SIZE & 1);
}

FRIT_FN frit_team make_team(team_spec spec, char *shared)
{
    int thread = friti_thread_index(), size = (int)spec.size;
    frit_team t = spec.kind == KIND_TILE       ? friti_tile_at(thread, size)
                  : spec.kind == KIND_LANES    ? friti_lanes((unsigned)spec.mask)
                  : spec.kind == KIND_WARPS    ? friti_warps(size)
                  : spec.kind == KIND_BLOCK    ? frit_block()
                  : spec.kind == KIND_BLOCK_OF ? friti_block_at(thread, size)
                                               : frit_thread();
    if (spec.scratch_bytes) {
        char *own = shared + frit_team_in_block(t) * ((spec.scratch_bytes + 15) / 16 * 16);
        t = frit_with_scratch(t, own, (size_t)spec.scratch_bytes);
    }
    t = frit_with_variant(t, (int)spec.variant);
    t = frit_with_precision(t, (frit_precision)spec.precision);
    if (spec.exact) t = frit_exact(t);
    if (spec.nosync) t = frit_nosync(t);
    t.lockstep = spec.lockstep;
    return t;
}

#ifdef BITS

#if BITS == 32
typedef float real;
#else
typedef double real;
#endif
typedef FRITI_JOIN(frit_view_f, BITS) view;
typedef FRITI_JOIN(frit_stack_f, BITS) stack;

FRIT_FN view as_view(char *p, operand o, bool fixed)
{
    view A =
        frit_strided((real *)p, (int)o.at.rows, (int)o.at.cols, o.at.row_stride, o.at.col_stride);
    A.fixed = fixed;
    A.row_major = o.at.row_major;
#ifdef FRIT_EMULATE
    A.aligned = (size_t)p % 16 == 0; /* UBSan then checks every wide load */
#endif
    return A;
}

FRIT_FN stack as_stack(char *p, operand o, bool fixed)
{
    return frit_stack_of(as_view(p, o, fixed), (int)o.at.count, o.at.step);
}

#define as_pointer(p, o, fixed) ((real *)(p))
#define as_integers(p, o, fixed) ((int *)(p))
#define as_scalar(p, o, fixed) ((real)(o).value)
#define as_count(p, o, fixed) ((int)(o).value)

#endif

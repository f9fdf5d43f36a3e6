/* Writes what stands before a kernel: switches, frit's headers, constants and a caller's source. */
#include "writer.h"

#include <string.h>

#include "batch/row.h"
#include "reflections.h"

bool friti_has_one_side(const friti_problem *problem)
{
    for (int i = 0; i < problem->inputs; i++) {
        bool sides = problem->operation->inputs[i].flags & FRIT_OPERAND_SIDES;
        if (sides && problem->operand[i].shape.cols != 1) return false;
    }
    return true;
}

static bool source_mentions(const friti_writer *w, const char *word)
{
    const char *source = w->problem->operation->source;
    return source && strstr(source, word);
}

/* The sums of frit's own operations run along an axis or two of their operands, or over all of a
 * trajectory, and core/sum.inc takes more than 256 terms for long. */
static bool may_have_long_sums(const friti_problem *problem)
{
    enum { LONGEST_SHORT_AXIS = 128 };
    if (problem->exact || !friti_is_own(problem->operation)) return true;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        frit_item_shape shape = problem->operand[i].shape;
        if ((int64_t)shape.count * friti_max(shape.rows, shape.cols) > LONGEST_SHORT_AXIS)
            return true;
    }
    return false;
}

static bool may_want_optional_outputs(const friti_problem *problem)
{
    for (int i = 0; i < problem->outputs; i++) {
        bool is_optional = problem->operation->outputs[i].flags & FRIT_OPERAND_OPTIONAL;
        if (is_optional && problem->operand[problem->inputs + i].present) return true;
    }
    return !friti_is_built_in(problem->operation);
}

static bool has_fast_riccati(const friti_writer *w)
{
    const friti_problem *problem = w->problem;
    const friti_hints *hints = friti_hints_of(problem->operation);
    bool has_riccati = friti_runs_riccati(hints);
    if (!has_riccati || problem->exact) return false;
    frit_item_shape B = problem->operand[1].shape;
    return friti_lqr_suits_lanes(B.rows, B.cols, w->bits / 32, w->placement->lanes);
}

static void write_spectral_switch(const friti_writer *w)
{
    int order = friti_divided_order(w->problem), lanes = w->placement->lanes;
    if (order && friti_can_divide(order, lanes))
        FRITI_LINE(w, "#define FRITI_WITH_PLAIN_JACOBI 0");
    else if (friti_is_built_in(w->problem->operation) || lanes < FRIT_WARP_SIZE)
        FRITI_LINE(w, "#define FRITI_WITH_DIVIDE_CONQUER 0");
}

static void write_tree_switches(const friti_writer *w)
{
    const int32_t *tree = &w->whole->words[friti_constants_at(w->whole, 0)];
    int bodies = w->problem->operand[1].shape.cols, lanes = w->placement->lanes;
    int most_coordinates = bodies + 5 * tree[FRITI_TREE_FLOATS];
    bool is_tile = lanes > 1 && lanes <= FRIT_WARP_SIZE;
    bool in_lanes = !w->problem->exact && is_tile && bodies > 0 && bodies <= lanes;
    FRITI_LINE(w, "#define FRITI_WITH_SERIAL_RECURSIONS %d", !in_lanes);
    FRITI_LINE(w, "#define FRITI_WITH_FLOATING_BASES %d", tree[FRITI_TREE_FLOATS] != 0);
    FRITI_LINE(w, "#define FRITI_WITH_MIMICS %d", tree[FRITI_TREE_MIMICS] > 0);
    FRITI_LINE(w, "#define FRITI_WITH_GENERAL_WIDE_SOLVES %d",
               w->problem->exact || !friti_fits_a_lane(most_coordinates, w->bits));
}

/* What the preprocessor can be told, so that dead code never reaches the optimiser. A source that
 * reaches a function without naming it loses only speed by these. */
static void write_switches(const friti_writer *w)
{
    const friti_problem *problem = w->problem;
    const friti_placement *placement = w->placement;
    bool rounds =
        problem->precision != FRIT_FULL_PRECISION || source_mentions(w, "frit_with_precision");
    bool has_lone_lanes = source_mentions(w, "frit_lane") || source_mentions(w, "frit_thread") ||
                          w->storage.work.home == FRITI_IN_REGISTERS ||
                          (placement->lanes == 1 && !friti_is_own(problem->operation));
    bool banded = friti_is_banded(problem, placement);
    FRITI_LINE(w, "#define FRITI_IS_COLUMN(sides) %d", friti_has_one_side(problem) && !banded);
    FRITI_LINE(w, "#define FRITI_ONLY_BANDS %d", banded);
    FRITI_LINE(w, "#define FRITI_WITH_FAST_BODIES %d", !problem->exact);
    FRITI_LINE(w, "#define FRITI_WITH_TENSOR_CORES %d",
               placement->lanes >= FRIT_WARP_SIZE &&
                   (w->bits == 64 || rounds || source_mentions(w, "double")));
    FRITI_LINE(w, "#define FRITI_WITH_STREAMS %d", friti_is_streamed(problem, placement));
    FRITI_LINE(w, "#define FRITI_WITH_GROUPS %d",
               placement->lanes > FRIT_WARP_SIZE || source_mentions(w, "frit_block"));
    FRITI_LINE(w, "#define FRITI_WITH_SCRATCH %d",
               placement->scratch || source_mentions(w, "frit_with_scratch"));
    FRITI_LINE(w, "#define FRITI_WITH_PANELS %d",
               friti_has_panels(placement) || source_mentions(w, "FRIT_LU_SCRATCH_BYTES"));
    if (friti_hints_of(problem->operation)->panels)
        FRITI_LINE(w, "#define FRITI_WITH_SEVERAL_SIDES %d", !friti_has_one_side(problem));
    FRITI_LINE(w, "#define FRITI_WITH_LONG_SUMS %d", may_have_long_sums(problem));
    FRITI_LINE(w, "#define FRITI_WITH_LOCAL_ARRAYS %d", has_lone_lanes);
    FRITI_LINE(w, "#define FRITI_WITH_SHAPE_CHECKS %d", !friti_is_own(problem->operation));
    if (!may_want_optional_outputs(problem)) FRITI_LINE(w, "#define FRITI_WITH_OPTIONAL_OUTPUTS 0");
    if (has_fast_riccati(w)) FRITI_LINE(w, "#define FRITI_WITH_GENERAL_RICCATI 0");
    write_spectral_switch(w);
    if (friti_hints_of(problem->operation)->kind == FRITI_WORK_TREE) write_tree_switches(w);
    if (friti_is_on_qr_grid(problem, placement)) {
        FRITI_LINE(w, "#define FRITI_WITH_QR_COLUMNS 0");
        FRITI_LINE(w, "#define FRITI_WITH_%s_SYSTEMS 0",
                   friti_is_wide_system(problem) ? "TALL" : "WIDE");
    }
    if (friti_is_cyclic(problem, placement)) FRITI_LINE(w, "#define FRITI_CYCLIC");
    if (w->has_stages) FRITI_LINE(w, "#define FRITI_STAGED_BITS %d", w->bits);
    if (w->subroutines) FRITI_LINE(w, "#define FRITI_SUBROUTINES_ARE_STAGES");
}

static void write_instance(const friti_writer *w, const char *body)
{
    FRITI_LINE(w,
               "#define FRITI_BODY <%s>\n#include <frit/core/instantiate.inc>\n#undef FRITI_BODY",
               body);
}

/* frit's own operations need the routines in one precision only. */
static void write_includes(const friti_writer *w)
{
    bool is_own = friti_is_own(w->problem->operation);
    FRITI_LINE(w, "#include <frit/%s>", is_own ? "core/base.h" : "device.h");
    FRITI_LINE(w, "#include <gpu/codegen/kernel.inc>");
    FRITI_LINE(w, "#define FRITI_BITS %d", w->bits);
    if (is_own) write_instance(w, "frit/routines.inc");
    if (friti_is_built_in(w->problem->operation)) write_instance(w, "operations/items.inc");
    write_instance(w, "gpu/codegen/outputs.inc");
    FRITI_LINE(w, "#undef FRITI_BITS");
}

static void write_constant_input(const friti_writer *w, int i)
{
    const int32_t *values = &w->whole->words[friti_constants_at(w->whole, i)];
    fprintf(w->text, "static const int friti_constants%d[] = {", i);
    for (int k = 0; k < w->whole->operand[i].shape.rows; k++)
        fprintf(w->text, "%" PRId32 ", ", values[k]);
    FRITI_LINE(w, "0};");
}

static void write_row_stages(const friti_writer *w)
{
    const char *const *stages = friti_hints_of(w->problem->operation)->stages;
    for (int s = 0; s < FRITI_MAX_ROW_STAGES && stages[s]; s++) {
        FRITI_LINE(w, "FRIT_STAGE int friti_stage%d(const frit_item_f%d *item, int info)\n{", s,
                   w->bits);
        FRITI_LINE(w,
                   "    return friti_stage_%s_f%d(frit_item_team_f%d(item), "
                   "friti_%s_item_of_f%d(item), info);\n}",
                   stages[s], w->bits, w->bits, w->problem->operation->name, w->bits);
    }
    FRITI_LINE(w, FRITI_KERNEL_MARK);
}

void friti_write_preamble(const friti_writer *w)
{
    const frit_operation *operation = w->problem->operation;
    write_switches(w);
    write_includes(w);
    for (int i = 0; i < w->problem->inputs; i++)
        if (w->problem->operand[i].constant) write_constant_input(w, i);
    if (w->has_stages) friti_write_item_constants(w);
    if (w->has_stages && !operation->source) write_row_stages(w);
    if (w->subroutines) friti_write_subroutines(w);
    if (!operation->source) return;
    FRITI_LINE(w, "#define FRITI_KERNEL_BITS %d", w->bits); /* for a source of either precision */
    FRITI_LINE(w, "#line 1 \"%s\"\n%s\n" FRITI_KERNEL_MARK, operation->name, operation->source);
}

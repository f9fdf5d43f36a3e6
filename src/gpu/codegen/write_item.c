/* Writes what the item function is given: its team and its item. All but their pointers and the
 * options that may change are constants. */
#include "writer.h"

#include "batch/row.h"

void friti_write_team(const friti_writer *w)
{
    const friti_placement *p = w->placement;
    bool in_lockstep = w->problem->operation->flags & FRIT_OPERATION_LOCKSTEP;
    FRITI_LINE(w, "    frit_team t = friti_%s_at(FRITI_THREAD_X, %d);",
               p->lanes > FRIT_WARP_SIZE ? "block" : "tile", p->lanes);
    FRITI_LINE(w, "    t.exact = %d;", w->problem->exact);
    FRITI_LINE(w, "    t.precision = %d;", w->problem->precision);
    FRITI_LINE(w, "    t.variant = %d;", p->variant);
    FRITI_LINE(w, "    t.lockstep = %d;", in_lockstep);
}

static void write_scratch(const friti_writer *w, const char *pointer)
{
    const friti_store *scratch = &w->storage.scratch;
    if (friti_has_copy(scratch))
        FRITI_LINE(w, "    t = frit_with_scratch(t, %s, %" PRId64 ");", pointer,
                   scratch->pitch * scratch->element_bytes);
}

static unsigned wanted_outputs(const friti_problem *problem)
{
    unsigned wanted = 0;
    for (int i = 0; i < problem->outputs; i++)
        wanted |= (unsigned)problem->operand[problem->inputs + i].present << i;
    return wanted;
}

bool friti_is_aligned(const friti_writer *w, int i)
{
    const friti_store *copy = &w->storage.operand[i];
    if (!friti_has_copy(copy)) return w->problem->operand[i].regular;
    return w->storage.group_teams == 1 || copy->pitch * copy->element_bytes % 16 == 0;
}

/* Writes operand i as an expression, given one for its data. */
static void write_operand(const friti_writer *w, int i, const char *data)
{
    const friti_layout *x = &w->problem->operand[i];
    const friti_store *copy = &w->storage.operand[i];
    bool copied = friti_has_copy(copy);
    int64_t step = copied ? copy->step : x->step;
    int64_t row_stride = copied ? copy->row_stride : x->row_stride;
    int64_t col_stride = copied ? copy->col_stride : x->col_stride;
    fprintf(w->text,
            "friti_operand_f%d(%s, %d, %d, %d, %" PRId64 ", %" PRId64 ", %" PRId64 ", %d, %d, %d)",
            w->bits, data, x->shape.count, x->shape.rows, x->shape.cols, step, row_stride,
            col_stride, x->part, friti_is_row_major(x->shape, row_stride, col_stride),
            friti_is_aligned(w, i));
}

const char *friti_data_name(const friti_writer *w, int i, char text[FRITI_DATA_TEXT])
{
    const friti_store *store = &w->storage.operand[i];
    if (w->problem->operand[i].constant)
        snprintf(text, FRITI_DATA_TEXT, "friti_constants%d", i);
    else if (store->home != FRITI_NOWHERE)
        snprintf(text, FRITI_DATA_TEXT, "%s%d", friti_has_copy(store) ? "copy" : "array", i);
    else
        return "NULL";
    return text;
}

static void write_operands(const friti_writer *w)
{
    FRITI_LINE(w, "    const frit_stack_f%d operands[] = {", w->bits);
    for (int i = 0; i < w->operands; i++) {
        char data[FRITI_DATA_TEXT];
        fputs("        ", w->text);
        write_operand(w, i, friti_data_name(w, i, data));
        FRITI_LINE(w, ",");
    }
    FRITI_LINE(w, "    };");
}

static void write_options(const friti_writer *w)
{
    const friti_problem *problem = w->problem;
    FRITI_LINE(w, "    const %s options[] = {", w->real);
    for (int i = 0; i < problem->options; i++) {
        if (friti_is_constant(problem->operation->options[i]))
            FRITI_LINE(w, "        (%s)%d,", w->real, problem->constants[i]);
        else
            FRITI_LINE(w, "        (%s)argument.option%d,", w->real, i);
    }
    FRITI_LINE(w, "        0};");
}

static void write_stage_calls(const friti_writer *w)
{
    const char *const *stages = friti_hints_of(w->problem->operation)->stages;
    FRITI_LINE(w, "    int info = 0;");
    for (int s = 0; s < FRITI_MAX_ROW_STAGES && stages[s]; s++)
        FRITI_LINE(w, "    info = friti_stage%d(&item, info);", s);
}

void friti_write_item(const friti_writer *w)
{
    write_operands(w);
    write_options(w);
    write_scratch(w, "scratch0");
    FRITI_LINE(
        w,
        "    const frit_item_f%d item = {operands, operands + %d, options, (%s *)%s, %u, t, %s};",
        w->bits, w->problem->inputs, w->real, w->storage.work.pitch ? "work0" : "NULL",
        wanted_outputs(w->problem), w->subroutines ? "addresses" : "NULL");
}

void friti_write_call(const friti_writer *w)
{
    const friti_problem *problem = w->problem;
    if (w->subroutines) friti_write_addresses(w);
    friti_write_item(w);
    const char *name = problem->operation->name;
    if (friti_is_built_in(problem->operation) && w->has_stages)
        write_stage_calls(w);
    else if (friti_is_built_in(problem->operation))
        FRITI_LINE(w, "    const int info = friti_item_%s_f%d(t, friti_%s_item_of_f%d(&item));",
                   name, w->bits, name, w->bits);
    else
        FRITI_LINE(w, "    const int info = %s_f%d(t, &item);", name, w->bits);
}

/* ---- For stages ----
 *
 * A stage is compiled without its caller, and so would not know what the item's fields hold. In a
 * kernel with stages, the item's accessors (frit/core/item.inc) therefore take only pointers from
 * it, and all else from these functions. */

static void write_operand_constants(const friti_writer *w)
{
    FRITI_LINE(w, "FRIT_FN frit_stack_f%d friti_kernel_operand(bool output, int i, void *data)\n{",
               w->bits);
    FRITI_LINE(w, "    switch (i + output * %d) {", w->problem->inputs);
    for (int i = 0; i < w->operands; i++) {
        const friti_store *store = &w->storage.operand[i];
        char data[64] = "NULL";
        if (w->problem->operand[i].constant)
            snprintf(data, sizeof data, "friti_constants%d", i);
        else if (store->home != FRITI_NOWHERE)
            snprintf(data, sizeof data, "%s(data, %d)", friti_memory_of(store),
                     friti_is_aligned(w, i));
        if (i < w->operands - 1)
            fprintf(w->text, "    case %d: return ", i);
        else
            fputs("    default: return ", w->text);
        write_operand(w, i, data);
        FRITI_LINE(w, ";");
    }
    FRITI_LINE(w, "    }\n}");
}

static void write_option_constants(const friti_writer *w)
{
    FRITI_LINE(w, "FRIT_FN %s friti_kernel_option(int i, %s given)\n{", w->real, w->real);
    for (int i = 0; i < w->problem->options; i++)
        if (friti_is_constant(w->problem->operation->options[i]))
            FRITI_LINE(w, "    if (i == %d) return %d;", i, w->problem->constants[i]);
    FRITI_LINE(w, "    return given;\n}");
}

void friti_write_item_constants(const friti_writer *w)
{
    const friti_store *work = &w->storage.work;
    write_operand_constants(w);
    write_option_constants(w);
    FRITI_LINE(w, "FRIT_FN unsigned friti_kernel_wanted(void)\n{\n    return %u;\n}",
               wanted_outputs(w->problem));
    FRITI_LINE(w, "FRIT_FN void *friti_kernel_work(void *work)\n{");
    if (friti_has_copy(work)) FRITI_LINE(w, "    work = %s(work, true);", friti_memory_of(work));
    FRITI_LINE(w, "    return work;\n}");
    FRITI_LINE(w, "FRIT_FN frit_team friti_kernel_team(void *scratch)\n{");
    friti_write_team(w);
    write_scratch(w, "friti_in_shared(scratch, true)");
    FRITI_LINE(w, "    return t;\n}");
}

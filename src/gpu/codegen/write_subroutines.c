/* Writes the stages for the subroutines of an operation (frit/core/stage.h). Its kernel keeps the
 * item in registers, as any other does. It stores only what is not constant, and from that each
 * stage makes an item of its own. */
#include "writer.h"

enum { MAX_ADDRESSES = 2 * FRIT_MAX_OPERANDS + 2 }; /* with the workspace and the scratch */

typedef struct {
    char name[FRITI_DATA_TEXT];
    const friti_store *store;
    bool is_aligned;
} address;

/* The pointers of the item, under their names in the kernel. Returns how many there are. */
static int list_addresses(const friti_writer *w, address list[MAX_ADDRESSES])
{
    int count = 0;
    for (int i = 0; i < w->operands; i++) {
        if (w->problem->operand[i].constant || w->storage.operand[i].home == FRITI_NOWHERE)
            continue;
        list[count] =
            (address){.store = &w->storage.operand[i], .is_aligned = friti_is_aligned(w, i)};
        friti_data_name(w, i, list[count++].name);
    }
    if (friti_has_copy(&w->storage.work))
        list[count++] = (address){"work0", &w->storage.work, true};
    if (friti_has_copy(&w->storage.scratch))
        list[count++] = (address){"scratch0", &w->storage.scratch, true};
    return count;
}

void friti_write_addresses(const friti_writer *w)
{
    address list[MAX_ADDRESSES];
    fputs("    const friti_addresses addresses[] = {{", w->text);
    for (int a = 0, count = list_addresses(w, list); a < count; a++)
        fprintf(w->text, "%s, ", list[a].name);
    for (int i = 0; i < w->problem->options; i++)
        fprintf(w->text, "(%s)argument.option%d, ", w->real, i);
    FRITI_LINE(w, "}};");
}

static void write_subroutine(const friti_writer *w, const char *subroutine, const address *list,
                             int count)
{
    const frit_operation *operation = w->problem->operation;
    FRITI_LINE(w, "FRIT_STAGE int friti_%s_f%d_stage(const void *addresses, void *state)\n{",
               subroutine, w->bits);
    FRITI_LINE(w, "    const friti_addresses argument = *(const friti_addresses *)addresses;");
    for (int a = 0; a < count; a++)
        FRITI_LINE(w, "    void *%s = %s(argument.%s, %d);", list[a].name,
                   friti_memory_of(list[a].store), list[a].name, list[a].is_aligned);
    friti_write_team(w);
    friti_write_item(w);
    FRITI_LINE(
        w,
        "    const friti_%s_f%d context = friti_%s_context_f%d(&t, friti_%s_item_of_f%d(&item));",
        w->subroutines->context, w->bits, operation->name, w->bits, operation->name, w->bits);
    FRITI_LINE(w, "    return friti_%s_f%d(t, &context, state);\n}", subroutine, w->bits);
}

void friti_write_subroutines(const friti_writer *w)
{
    address list[MAX_ADDRESSES];
    int count = list_addresses(w, list);
    FRITI_LINE(w, "typedef struct {");
    for (int a = 0; a < count; a++)
        FRITI_LINE(w, "    void *%s;", list[a].name);
    for (int i = 0; i < w->problem->options; i++)
        FRITI_LINE(w, "    %s option%d;", w->real, i);
    FRITI_LINE(w, "} friti_addresses;");

    const char *const *subroutines = w->subroutines->names;
    for (int p = 0; p < FRITI_MAX_SUBROUTINES && subroutines[p]; p++)
        write_subroutine(w, subroutines[p], list, count);
    FRITI_LINE(w, FRITI_KERNEL_MARK);
}

/* Workloads as words. */
#include "workload.h"

#include "batch/numpy.h"
#include "batch/row.h"
#include "batch/sizes.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char friti_workload_syntax[] =
    "A workload is one word: operations, and then any of these fields, with colons between.\n"
    "  n=4,8  m=6  r=n     sizes, by the letters that 'frit ops' shows. Without any, n runs from "
    "4\n"
    "                      to 128. One left out is n, or 1 if it counts right-hand sides.\n"
    "  f32  f64            the precision; both by default\n"
    "  batch=64,1024,8192  the batch sizes, these by default\n"
    "  row-major  column-major  in-place  out-of-place\n"
    "                      frit's names are row-major and out of place by default, as from "
    "Python;\n"
    "                      dot, gemv, gemm, potrf, potrs, posv, trsv and trsm are as in LAPACK\n"
    "  transposed=A,B      operands that lie the other way from the rest\n"
    "  with=L              optional operands\n"
    "  exact  keep_failed  options of every operation\n"
    "  OPTION=VALUE        the operation's own options\n"
    "For example: potrf,posv:n=6,7:f32  matmul:m=6:k=7:n=6:batch=4096  solve_spd:n=14:r=n\n";

static const struct {
    const char *name, *operation, *fields;
} aliases[] = {
    {"dot", "vecdot", "column-major"},
    {"gemv", "matvec", "column-major"},
    {"gemm", "matmul", "column-major"},
    {"potrf", "cholesky", "column-major:in-place:keep_other=1"},
    {"potrs", "cho_solve", "column-major:in-place"},
    {"posv", "solve_spd", "column-major:in-place:keep_other=1:with=L"},
    {"trsv", "solve_triangular", "column-major:in-place"},
    {"trsm", "solve_triangular", "column-major:in-place:r=n"},
};

enum { LETTERS = 'z' - 'A' + 1, N = 'n' - 'A', MAX_VALUES = 32, MAX_WORD = 512, MAX_LIST = 10000 };

typedef struct {
    int count;
    int64_t value[MAX_VALUES];
} values;

/* What a word asks of one of its operations. */
typedef struct {
    friti_workload common;
    bool row_major, in_place;
    unsigned dtypes;             /* bits, by frit_dtype */
    unsigned wanted, transposed; /* bits, by operand */
    int letters;
    int letter[3 * FRIT_MAX_OPERANDS]; /* those of the operation, in order */
    bool counts_sides[LETTERS];
    values size[LETTERS];
    int same_as[LETTERS]; /* another letter, plus 1 */
} request;

static const frit_operand *operand_of(const friti_workload *w, int i)
{
    return i < w->inputs ? &w->operation->inputs[i] : &w->operation->outputs[i - w->inputs];
}

static bool has_letter(const request *r, int letter)
{
    for (int i = 0; i < r->letters; i++)
        if (r->letter[i] == letter) return true;
    return false;
}

/* ---- Fields ---- */

static frit_status parse_values(const char *key, const char *text, int most, int64_t largest,
                                values *list)
{
    list->count = 0;
    for (char *end;; text = end + 1) {
        long long value = strtoll(text, &end, 10);
        if (!isdigit((unsigned char)*text) || (*end && *end != ',') || value < 1 || value > largest)
            return friti_fail(FRIT_ERROR_ARGUMENT, "%s takes whole numbers from 1 to %lld", key,
                              (long long)largest);
        if (list->count == most)
            return friti_fail(FRIT_ERROR_LIMIT, "%s takes at most %d values", key, most);
        list->value[list->count++] = value;
        if (!*end) return FRIT_OK;
    }
}

static frit_status parse_batches(const char *text, friti_workload *w)
{
    values list;
    FRITI_TRY(parse_values("batch", text, FRITI_MAX_BATCHES, INT32_MAX, &list));
    for (w->batches = 0; w->batches < list.count; w->batches++) {
        if (w->batches > 0 && list.value[w->batches] <= w->batch[w->batches - 1])
            return friti_fail(FRIT_ERROR_ARGUMENT, "the batch sizes must ascend");
        w->batch[w->batches] = list.value[w->batches];
    }
    return FRIT_OK;
}

static frit_status parse_size(request *r, const char *key, const char *text)
{
    bool is_letter = isalpha((unsigned char)text[0]) && !text[1];
    int letter = key[0] - 'A';
    if (!has_letter(r, letter) || (is_letter && !has_letter(r, text[0] - 'A')))
        return friti_fail(FRIT_ERROR_ARGUMENT, "%s has no size %s", r->common.name,
                          has_letter(r, letter) ? text : key);
    r->same_as[letter] = is_letter ? text[0] - 'A' + 1 : 0;
    r->size[letter].count = 0;
    if (is_letter) return FRIT_OK;
    return parse_values(key, text, MAX_VALUES, FRIT_MAX_SIZE * FRIT_MAX_SIZE, &r->size[letter]);
}

static frit_status parse_operands(const friti_workload *w, char *names, unsigned *bits)
{
    for (const char *name; (name = strsep(&names, ","));) {
        int i = 0;
        while (i < w->inputs + w->outputs && strcmp(operand_of(w, i)->name, name) != 0)
            i++;
        if (i == w->inputs + w->outputs)
            return friti_fail(FRIT_ERROR_ARGUMENT, "%s has no operand %s", w->name, name);
        *bits |= 1u << i;
    }
    return FRIT_OK;
}

static frit_status parse_wanted(request *r, char *names)
{
    unsigned wanted = 0;
    FRITI_TRY(parse_operands(&r->common, names, &wanted));
    for (int i = 0; i < r->common.inputs; i++)
        if (wanted >> i & 1 && operand_of(&r->common, i)->flags & FRIT_OPERAND_TIMES_BETA)
            r->common.options.beta = 1;
    r->wanted |= wanted;
    return FRIT_OK;
}

static frit_status parse_option(friti_workload *w, const char *key, const char *text)
{
    for (int i = 0; i < FRIT_MAX_PARAMETERS && w->operation->options[i]; i++) {
        const frit_option *option = w->operation->options[i];
        if (strcmp(option->name, key) != 0) continue;
        char *end;
        double value = strtod(text, &end);
        bool valid = *text && !*end && isfinite(value) && option->kind != FRIT_OPTION_CHOICE;
        if (option->kind != FRIT_OPTION_REAL)
            valid &= value >= 0 && value <= INT32_MAX && value == floor(value);
        for (int c = 0; option->kind == FRIT_OPTION_CHOICE && option->choices[c]; c++)
            if (strcmp(option->choices[c], text) == 0) value = c, valid = true;
        if (!valid) return friti_fail(FRIT_ERROR_ARGUMENT, "%s cannot be '%s'", key, text);
        friti_set_option(&w->options, option, value);
        return FRIT_OK;
    }
    return friti_fail(FRIT_ERROR_ARGUMENT, "%s has no option %s", w->name, key);
}

static frit_status parse_field(request *r, char *key)
{
    char *text = strchr(key, '=');
    if (text) {
        *text++ = '\0';
        if (isalpha((unsigned char)key[0]) && !key[1]) return parse_size(r, key, text);
        if (strcmp(key, "batch") == 0) return parse_batches(text, &r->common);
        if (strcmp(key, "with") == 0) return parse_wanted(r, text);
        if (strcmp(key, "transposed") == 0) return parse_operands(&r->common, text, &r->transposed);
        return parse_option(&r->common, key, text);
    }
    if (strcmp(key, "f32") == 0 || strcmp(key, "f64") == 0)
        r->dtypes |= 1u << (key[1] == '3' ? FRIT_F32 : FRIT_F64);
    else if (strcmp(key, "row-major") == 0 || strcmp(key, "column-major") == 0)
        r->row_major = key[0] == 'r';
    else if (strcmp(key, "in-place") == 0 || strcmp(key, "out-of-place") == 0)
        r->in_place = key[0] == 'i';
    else if (strcmp(key, "exact") == 0)
        r->common.options.exact = 1;
    else if (strcmp(key, "keep_failed") == 0)
        r->common.options.keep_failed = 1;
    else
        return friti_fail(FRIT_ERROR_ARGUMENT, "'%s' is not a field of a workload", key);
    return FRIT_OK;
}

static frit_status parse_fields(request *r, const char *fields)
{
    char copy[MAX_WORD], *rest;
    snprintf(copy, sizeof copy, "%s", fields);
    for (char *field = strtok_r(copy, ":", &rest); field; field = strtok_r(NULL, ":", &rest))
        FRITI_TRY(parse_field(r, field));
    return FRIT_OK;
}

/* ---- Defaults ---- */

static void find_letters(request *r)
{
    for (int i = 0; i < r->common.inputs; i++) {
        const frit_operand *input = &r->common.operation->inputs[i];
        friti_sizes sizes;
        friti_evaluate_shape(input->shape, &(friti_letters){0}, &sizes);
        for (int a = 0; a < sizes.rank; a++) {
            int letter = sizes.alone[a];
            if (letter < 0 || has_letter(r, letter)) continue;
            r->letter[r->letters++] = letter;
            r->counts_sides[letter] = input->flags & FRIT_OPERAND_SIDES && a == sizes.rank - 1;
        }
    }
}

static frit_status begin_request(request *r, const char *name)
{
    const char *fields = "";
    const frit_operation *operation = frit_operation_find(name);
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        if (strcmp(aliases[i].name, name) != 0) continue;
        operation = frit_operation_find(aliases[i].operation);
        fields = aliases[i].fields;
    }
    if (!operation) return friti_fail(FRIT_ERROR_ARGUMENT, "no operation is called '%s'", name);

    *r = (request){.common = {.operation = operation,
                              .options = FRIT_OPTIONS_INIT,
                              .inputs = friti_count_operands(operation->inputs),
                              .outputs = friti_count_operands(operation->outputs),
                              .batches = 3,
                              .batch = {64, 1024, 8192}},
                   .row_major = true};
    snprintf(r->common.name, sizeof r->common.name, "%.63s", name);
    for (int i = 0; i < FRIT_MAX_PARAMETERS && operation->options[i]; i++)
        if (operation->options[i]->required)
            friti_set_option(&r->common.options, operation->options[i], 1);
    find_letters(r);
    return parse_fields(r, fields);
}

static frit_status complete_sizes(request *r)
{
    if (has_letter(r, N) && !r->size[N].count && !r->same_as[N])
        r->size[N] = (values){11, {4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128}};
    for (int i = 0; i < r->letters; i++) {
        int letter = r->letter[i];
        if (r->size[letter].count || r->same_as[letter]) continue;
        if (r->counts_sides[letter])
            r->size[letter] = (values){1, {1}};
        else
            r->same_as[letter] = N + 1;
    }
    for (int i = 0; i < r->letters; i++) {
        int letter = r->letter[i];
        if (r->same_as[letter] && !r->size[r->same_as[letter] - 1].count)
            return friti_fail(FRIT_ERROR_ARGUMENT, "%s needs the size %c, as in %s:%c=8",
                              r->common.name, 'A' + letter, r->common.name, 'A' + letter);
    }
    return FRIT_OK;
}

/* ---- Workloads ---- */

static friti_slot make_slot(const request *r, const friti_workload *w, int i,
                            const friti_letters *letters)
{
    const frit_operand *operand = operand_of(w, i);
    bool wanted =
        r->wanted >> i & 1 || (operand->flags & FRIT_OPERAND_TIMES_BETA && w->options.beta);
    if (operand->flags & FRIT_OPERAND_OPTIONAL && !wanted) return (friti_slot){.over = FRITI_NONE};

    friti_sizes sizes;
    friti_evaluate_shape(operand->shape, letters, &sizes);
    int64_t extent[4] = {1, 1, 1, 1};
    for (int a = 0; a < sizes.rank; a++)
        extent[a + (sizes.rank < 3)] = sizes.size[a] < INT32_MAX ? sizes.size[a] : INT32_MAX;
    int over = r->in_place ? friti_find_input(w->operation, operand->over) : FRITI_NONE;
    return (friti_slot){.shape = {(int)extent[0], (int)extent[1], (int)extent[2]},
                        .present = true,
                        .integer = operand->flags & FRIT_OPERAND_INTEGER,
                        .stack = sizes.rank == 3,
                        .row_major = r->row_major != (r->transposed >> i & 1),
                        .over = over != FRITI_NONE && w->operand[over].present ? over : FRITI_NONE};
}

static frit_status append(const request *r, frit_dtype dtype, friti_letters letters,
                          friti_workloads *list)
{
    if (list->count == MAX_LIST)
        return friti_fail(FRIT_ERROR_LIMIT, "there may be at most %d workloads", MAX_LIST);
    if ((list->count & (list->count - 1)) == 0) {
        friti_workload *grown = realloc(list->at, (2 * (size_t)list->count + 1) * sizeof *grown);
        if (!grown) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for workloads");
        list->at = grown;
    }

    friti_workload *w = &list->at[list->count];
    *w = r->common;
    w->dtype = dtype;
    for (int i = 0; i < r->letters; i++) {
        int letter = r->letter[i];
        if (r->same_as[letter]) letters.value[letter] = letters.value[r->same_as[letter] - 1];
        letters.known |= UINT64_C(1) << letter;
        if (i == 0 || letter == N) w->n = letters.value[letter];
        size_t used = strlen(w->sizes);
        snprintf(w->sizes + used, sizeof w->sizes - used, "%s%c=%d", i ? " " : "", 'A' + letter,
                 letters.value[letter]);
    }
    for (int i = 0; i < w->inputs + w->outputs; i++) {
        w->operand[i] = make_slot(r, w, i, &letters);
        frit_item_shape shape = w->operand[i].shape;
        if ((double)shape.count * shape.rows * shape.cols > INT32_MAX)
            return friti_fail(FRIT_ERROR_LIMIT, "%s is too large at %s", w->name, w->sizes);
    }
    friti_problem problem;
    FRITI_TRY(friti_workload_problem(w, w->batch[w->batches - 1], &problem));
    list->count++;
    return FRIT_OK;
}

/* Appends every combination of the sizes from the letter at `place` on. */
static frit_status combine(const request *r, frit_dtype dtype, int place, friti_letters *letters,
                           friti_workloads *list)
{
    if (place == r->letters) return append(r, dtype, *letters, list);
    int letter = r->letter[place];
    if (r->same_as[letter]) return combine(r, dtype, place + 1, letters, list);
    for (int i = 0; i < r->size[letter].count; i++) {
        letters->value[letter] = (int)r->size[letter].value[i];
        FRITI_TRY(combine(r, dtype, place + 1, letters, list));
    }
    return FRIT_OK;
}

frit_status friti_parse_workloads(const char *word, friti_workloads *list)
{
    if (strlen(word) >= MAX_WORD)
        return friti_fail(FRIT_ERROR_LIMIT, "a workload has at most %d characters", MAX_WORD - 1);
    const char *fields = word + strcspn(word, ":");
    for (const char *next = word; next <= fields; next++) {
        char name[MAX_WORD];
        request r;
        int length = (int)strcspn(next, ",:");
        snprintf(name, sizeof name, "%.*s", length, next);
        next += length;
        FRITI_TRY(begin_request(&r, name));
        FRITI_TRY(parse_fields(&r, fields));
        FRITI_TRY(complete_sizes(&r));
        for (frit_dtype dtype = FRIT_F32; dtype <= FRIT_F64; dtype++)
            if (!r.dtypes || r.dtypes >> dtype & 1)
                FRITI_TRY(combine(&r, dtype, 0, &(friti_letters){0}, list));
    }
    return FRIT_OK;
}

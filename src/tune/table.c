/* Reading and writing tuning tables. */
#include "table.h"

#include "batch/error.h"
#include "traits.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_LINE "frit tuning table 1"

enum { LINE_BYTES = 1024, MAX_ROWS = 100000 };

/* The text of the files in tuning/, and then NULL. */
extern const char *const friti_shipped_tables[];

/* ---- Rows ---- */

static char layout_letter(const friti_layout *operand, bool output)
{
    if (!operand->present) return '-';
    if (output && operand->in_place) return '=';
    if (operand->shape.rows <= 1 || operand->shape.cols <= 1) return 'v';
    bool row_major = llabs(operand->col_stride) < llabs(operand->row_stride);
    return (operand->part == FRIT_UPPER ? "CR" : "cr")[row_major];
}

friti_row friti_row_of(const friti_problem *problem)
{
    static const char *const precisions[] = {"", "-tf32", "-fp16", "-bf16"};
    friti_row row = {.inputs = problem->inputs, .batch = 1LL << problem->batch_log2};
    snprintf(row.operation, sizeof row.operation, "%s", problem->operation->name);
    snprintf(row.mode, sizeof row.mode, "%s%s%s%s", problem->dtype == FRIT_F64 ? "f64" : "f32",
             precisions[problem->precision], friti_is_unpivoted(problem) ? "-unpivoted" : "",
             problem->exact ? "-exact" : "");
    char *letter = row.layout;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        if (i < problem->inputs) row.shape[i] = problem->operand[i].shape;
        if (i == problem->inputs) *letter++ = ':';
        *letter++ = layout_letter(&problem->operand[i], i >= problem->inputs);
    }
    return row;
}

static int compare_problems(const friti_row *a, const friti_row *b)
{
    int order = strcmp(a->operation, b->operation);
    if (!order) order = strcmp(a->layout, b->layout);
    if (!order) order = strcmp(a->mode, b->mode);
    if (!order) order = a->inputs - b->inputs;
    for (int i = 0; !order && i < a->inputs; i++) {
        order = a->shape[i].count - b->shape[i].count;
        if (!order) order = a->shape[i].rows - b->shape[i].rows;
        if (!order) order = a->shape[i].cols - b->shape[i].cols;
    }
    return order;
}

static int compare_rows(const void *first, const void *second)
{
    const friti_row *a = first, *b = second;
    int order = compare_problems(a, b);
    return order ? order : (a->batch > b->batch) - (a->batch < b->batch);
}

bool friti_same_problem(const friti_row *a, const friti_row *b)
{
    return compare_problems(a, b) == 0;
}

void friti_shapes_text(const friti_row *row, char text[FRITI_SHAPES_TEXT])
{
    *text = '\0';
    for (int i = 0; i < row->inputs; i++) {
        frit_item_shape shape = row->shape[i];
        if (i > 0) *text++ = ',';
        if (shape.count == 0 && shape.rows == 0 && shape.cols == 0)
            text += sprintf(text, "-");
        else if (shape.count == 1)
            text += sprintf(text, "%dx%d", shape.rows, shape.cols);
        else
            text += sprintf(text, "%dx%dx%d", shape.count, shape.rows, shape.cols);
    }
}

static bool parse_shapes(char *text, friti_row *row)
{
    char *rest;
    for (char *word = strtok_r(text, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
        if (row->inputs == FRIT_MAX_OPERANDS) return false;
        frit_item_shape *shape = &row->shape[row->inputs++];
        if (strcmp(word, "-") == 0) continue;
        int a, b, c, end = 0;
        int sizes = sscanf(word, "%9dx%9d%nx%9d%n", &a, &b, &end, &c, &end);
        if (sizes < 2 || word[end]) return false;
        *shape = sizes == 2 ? (frit_item_shape){1, a, b} : (frit_item_shape){a, b, c};
        if (shape->count < 0 || shape->rows < 0 || shape->cols < 0) return false;
    }
    return true;
}

/* Times are whole nanoseconds in the text, which so does not depend on the locale. */
static bool parse_row(const char *line, friti_row *row)
{
    char shapes[FRITI_SHAPES_TEXT], placement[FRITI_PLACEMENT_NAME];
    long long nanoseconds;
    int end = 0;
    *row = (friti_row){0};
    if (sscanf(line, "%63s %23s %21s %359s %18lld %63s %18lld %n", row->operation, row->mode,
               row->layout, shapes, &row->batch, placement, &nanoseconds, &end) != 7)
        return false;
    row->microseconds = (double)nanoseconds / 1000;
    return !line[end] && row->batch > 0 && parse_shapes(shapes, row) &&
           friti_placement_parse(placement, &row->placement);
}

static frit_status append_row(friti_table *table, const friti_row *row)
{
    if (table->count == MAX_ROWS)
        return friti_fail(FRIT_ERROR_LIMIT, "a table has at most %d rows", MAX_ROWS);
    if ((table->count & (table->count - 1)) == 0) {
        friti_row *rows = realloc(table->rows, (2 * (size_t)table->count + 1) * sizeof *rows);
        if (!rows) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for a tuning table");
        table->rows = rows;
    }
    table->rows[table->count++] = *row;
    return FRIT_OK;
}

/* ---- Reading ---- */

static frit_status read_heading(FILE *file, friti_gpu *gpu)
{
    char line[LINE_BYTES];
    if (!fgets(line, sizeof line, file) || strcmp(line, FIRST_LINE "\n") != 0)
        return friti_fail(FRIT_ERROR_FILE, "it does not begin with \"" FIRST_LINE "\"");
    if (!fgets(line, sizeof line, file) ||
        sscanf(line, "gpu sm_%4d %95[^\n]", &gpu->arch, gpu->name) != 2)
        return friti_fail(FRIT_ERROR_FILE, "line 2 does not name a GPU");
    return FRIT_OK;
}

static frit_status read_rows(FILE *file, friti_table *table)
{
    char line[LINE_BYTES];
    for (int number = 3; fgets(line, sizeof line, file); number++) {
        friti_row row;
        if (line[0] == '#' || line[0] == '\n') continue;
        if (strcmp(line, "end\n") == 0)
            return fgetc(file) == EOF ? FRIT_OK
                                      : friti_fail(FRIT_ERROR_FILE, "it goes on after \"end\"");
        if (!parse_row(line, &row))
            return friti_fail(FRIT_ERROR_FILE, "line %d is damaged", number);
        FRITI_TRY(append_row(table, &row));
    }
    return friti_fail(FRIT_ERROR_FILE, "it is cut short: the last line is not \"end\"");
}

static void clear(friti_table *table)
{
    free(table->rows);
    table->rows = NULL;
    table->count = 0;
}

frit_status friti_table_path(const friti_gpu *gpu, char path[PATH_MAX])
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"FRIT_TUNING_DIR", ""},
                  {"XDG_DATA_HOME", "/frit/tuning"},
                  {"HOME", "/.local/share/frit/tuning"}};

    char name[sizeof gpu->name] = "";
    for (size_t i = 0; gpu->name[i]; i++) {
        unsigned char c = (unsigned char)gpu->name[i];
        name[i] = isalnum(c) ? (char)tolower(c) : '-';
    }
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = getenv(places[i].variable);
        if (!folder || !*folder) continue;
        if (snprintf(path, PATH_MAX, "%s%s/%s.txt", folder, places[i].below, name) < PATH_MAX)
            return FRIT_OK;
        return friti_fail(FRIT_ERROR_LIMIT, "%s is too long for a path", places[i].variable);
    }
    return friti_fail(FRIT_ERROR_UNAVAILABLE, "no folder for tuning tables: set FRIT_TUNING_DIR");
}

frit_status friti_user_table(const friti_gpu *gpu, friti_table *table)
{
    char path[PATH_MAX];
    *table = (friti_table){0};
    frit_status status = friti_table_path(gpu, path);
    if (status != FRIT_OK) return status == FRIT_ERROR_UNAVAILABLE ? FRIT_OK : status;
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? FRIT_OK
                               : friti_fail(FRIT_ERROR_FILE, "%s: %s", path, strerror(errno));

    friti_gpu named;
    status = read_heading(file, &named);
    if (status == FRIT_OK && (named.arch != gpu->arch || strcmp(named.name, gpu->name) != 0))
        status = friti_fail(FRIT_ERROR_FILE, "it is for %s, sm_%d", named.name, named.arch);
    if (status == FRIT_OK) status = read_rows(file, table);
    fclose(file);
    if (status == FRIT_OK) return FRIT_OK;
    clear(table);
    return friti_fail(status, "%s: %s", path, frit_last_error());
}

frit_status friti_shipped_table(const friti_gpu *gpu, friti_table *table)
{
    *table = (friti_table){0};
    for (const char *const *text = friti_shipped_tables; *text; text++) {
        FILE *file = fmemopen((void *)*text, strlen(*text), "r");
        friti_gpu next;
        frit_status status =
            file ? read_heading(file, &next) : friti_fail(FRIT_ERROR_MEMORY, "%s", strerror(errno));
        if (status == FRIT_OK && next.arch == gpu->arch &&
            (table->count == 0 || strcmp(next.name, gpu->name) == 0)) {
            clear(table);
            status = read_rows(file, table);
        }
        if (file) fclose(file);
        if (status != FRIT_OK) {
            clear(table);
            return friti_fail(status, "a built-in tuning table: %s", frit_last_error());
        }
    }
    return FRIT_OK;
}

/* ---- Writing ---- */

static bool write_table(const char *path, const friti_gpu *gpu, const friti_table *table)
{
    FILE *file = fopen(path, "we");
    if (!file) return false;
    fprintf(file, FIRST_LINE "\ngpu sm_%d %s\n", gpu->arch, gpu->name);
    fputs("# operation type layout inputs batch placement nanoseconds\n", file);
    for (const friti_row *row = table->rows; row < table->rows + table->count; row++) {
        char shapes[FRITI_SHAPES_TEXT], placement[FRITI_PLACEMENT_NAME];
        friti_shapes_text(row, shapes);
        friti_placement_name(&row->placement, placement);
        fprintf(file, "%s %s %s %s %lld %s %lld\n", row->operation, row->mode, row->layout, shapes,
                row->batch, placement, llround(row->microseconds * 1000));
    }
    fputs("end\n", file);
    bool written = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

static frit_status merge_rows(const char *path, const friti_gpu *gpu, const friti_row *rows,
                              int count)
{
    char other[PATH_MAX + 8];
    friti_table table;
    frit_status status = friti_user_table(gpu, &table);
    if (status == FRIT_ERROR_FILE) {
        snprintf(other, sizeof other, "%s.bad", path);
        if (rename(path, other) == 0) status = FRIT_OK;
    }
    for (int i = 0; status == FRIT_OK && i < count; i++) {
        int at = 0;
        while (at < table.count && compare_rows(&table.rows[at], &rows[i]) != 0)
            at++;
        if (at < table.count)
            table.rows[at] = rows[i];
        else
            status = append_row(&table, &rows[i]);
    }
    if (status == FRIT_OK && table.count > 0) {
        qsort(table.rows, (size_t)table.count, sizeof *table.rows, compare_rows);
        snprintf(other, sizeof other, "%s.new", path);
        if (!write_table(other, gpu, &table) || rename(other, path) != 0) {
            status = friti_fail(FRIT_ERROR_FILE, "%s: %s", other, strerror(errno));
            unlink(other);
        }
    }
    clear(&table);
    return status;
}

frit_status friti_save_rows(const friti_gpu *gpu, const friti_row *rows, int count)
{
    char path[PATH_MAX], folder[PATH_MAX];
    FRITI_TRY(friti_table_path(gpu, path));
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return friti_fail(FRIT_ERROR_FILE, "%s: %s", folder, strerror(errno));
    }

    /* Tuners that run at once take turns, so that each merges with what the other wrote. */
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) return friti_fail(FRIT_ERROR_FILE, "%s: %s", folder, strerror(errno));
    flock(lock, LOCK_EX);
    frit_status status = access(folder, W_OK) == 0
                             ? merge_rows(path, gpu, rows, count)
                             : friti_fail(FRIT_ERROR_FILE, "%s: %s", folder, strerror(errno));
    close(lock);
    return status;
}

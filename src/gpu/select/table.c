/* Reading and writing tuning tables. */
#include "table.h"

#include "batch/definition.h"
#include "batch/error.h"
#include "batch/files.h"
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
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LINE_BYTES = 1024, MAX_ROWS = 100000, MAX_LINES = 2 * MAX_ROWS };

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
    const friti_definition *definition = problem->operation->definition;
    snprintf(row.operation, sizeof row.operation, "%s",
             definition ? definition->key : problem->operation->name);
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

static bool parse_number(const char *word, long long *number)
{
    size_t digits = strspn(word, "0123456789");
    *number = strtoll(word, NULL, 10);
    return digits <= 15 && !word[digits];
}

static bool copy_word(char *to, size_t room, const char *word)
{
    return (size_t)snprintf(to, room, "%s", word) < room;
}

static bool is_layout(const char *word, int inputs)
{
    return !word[strspn(word, "crCRv=-:")] && strchr(word, ':') == word + inputs;
}

static frit_status not_a(const char *word, const char *expected)
{
    return friti_fail(FRIT_ERROR_FILE, "'%.80s' is not %s", word, expected);
}

/* Times are whole nanoseconds in the text, which so does not depend on the locale. */
static frit_status parse_row(char *line, friti_row *row)
{
    enum { OPERATION, MODE, LAYOUT, SHAPES, BATCH, PLACEMENT, TIME, FIELDS };
    char *word[FIELDS + 1], *rest;
    for (int i = 0; i <= FIELDS; i++)
        word[i] = strtok_r(i ? NULL : line, " \t", &rest);
    if (!word[TIME] || word[FIELDS])
        return friti_fail(FRIT_ERROR_FILE, "a row has %d fields, with spaces between", FIELDS);

    long long nanoseconds;
    char shapes[FRITI_SHAPES_TEXT];
    *row = (friti_row){0};
    if (!copy_word(row->operation, sizeof row->operation, word[OPERATION]))
        return not_a(word[OPERATION], "an operation");
    if (!copy_word(row->mode, sizeof row->mode, word[MODE]) ||
        (strncmp(row->mode, "f32", 3) != 0 && strncmp(row->mode, "f64", 3) != 0))
        return not_a(word[MODE], "a type, such as f32");
    if (!copy_word(shapes, sizeof shapes, word[SHAPES]) || !parse_shapes(shapes, row))
        return not_a(word[SHAPES], "a list of sizes, such as 8x8,8x1");
    if (!copy_word(row->layout, sizeof row->layout, word[LAYOUT]) ||
        !is_layout(row->layout, row->inputs))
        return not_a(word[LAYOUT], "a layout of these inputs");
    if (!parse_number(word[BATCH], &row->batch) || row->batch == 0)
        return not_a(word[BATCH], "a batch size");
    if (!friti_placement_parse(word[PLACEMENT], &row->placement))
        return not_a(word[PLACEMENT], "a placement, such as lanes8_t128");
    if (!parse_number(word[TIME], &nanoseconds))
        return not_a(word[TIME], "a whole number of nanoseconds");
    row->microseconds = (double)nanoseconds / 1000;
    return FRIT_OK;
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

typedef struct {
    FILE *file;
    int number;
    char *line; /* in the buffer; NULL at the end of the file */
    char buffer[LINE_BYTES];
} reader;

/* Moves on to the next line that says anything, and strips it of its comment and outer spaces. */
static frit_status next_line(reader *r)
{
    while ((r->line = fgets(r->buffer, sizeof r->buffer, r->file))) {
        if (++r->number > MAX_LINES)
            return friti_fail(FRIT_ERROR_FILE, "it has more than %d lines", MAX_LINES);
        if (!strchr(r->line, '\n') && !feof(r->file))
            return friti_fail(FRIT_ERROR_FILE, "line %d is too long, or is not UTF-8", r->number);
        size_t length = strcspn(r->line, "#");
        while (length > 0 && strchr(" \t\r\n", r->line[length - 1]))
            length--;
        r->line[length] = '\0';
        if (r->number == 1 && strncmp(r->line, BYTE_ORDER_MARK, 3) == 0) r->line += 3;
        r->line += strspn(r->line, " \t");
        if (*r->line) return FRIT_OK;
    }
    return ferror(r->file) ? friti_fail(FRIT_ERROR_FILE, "%s", strerror(errno)) : FRIT_OK;
}

static frit_status read_heading(reader *r, friti_gpu *gpu)
{
    FRITI_TRY(next_line(r));
    if (!r->line || strcmp(r->line, FIRST_LINE) != 0)
        return friti_fail(FRIT_ERROR_FILE, "it does not begin with \"" FIRST_LINE "\"");
    FRITI_TRY(next_line(r));
    if (!r->line || sscanf(r->line, "gpu sm_%4d %95[^\n]", &gpu->arch, gpu->name) != 2)
        return friti_fail(FRIT_ERROR_FILE, "line %d does not name a GPU", r->number);
    return FRIT_OK;
}

static frit_status read_rows(reader *r, friti_table *table)
{
    for (;;) {
        FRITI_TRY(next_line(r));
        if (!r->line)
            return friti_fail(FRIT_ERROR_FILE, "it is cut short: the last line is not \"end\"");
        if (strcmp(r->line, "end") == 0) break;
        friti_row row;
        if (parse_row(r->line, &row) != FRIT_OK)
            return friti_fail(FRIT_ERROR_FILE, "line %d: %s", r->number, frit_last_error());
        FRITI_TRY(append_row(table, &row));
    }
    FRITI_TRY(next_line(r));
    return r->line ? friti_fail(FRIT_ERROR_FILE, "line %d comes after \"end\"", r->number)
                   : FRIT_OK;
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
    reader r = {file};
    status = read_heading(&r, &named);
    if (status == FRIT_OK && (named.arch != gpu->arch || strcmp(named.name, gpu->name) != 0))
        status = friti_fail(FRIT_ERROR_FILE, "it is for %s, sm_%d", named.name, named.arch);
    if (status == FRIT_OK) status = read_rows(&r, table);
    fclose(file);
    if (status == FRIT_OK) return FRIT_OK;
    clear(table);
    return friti_fail(status, "%s: %s", path, frit_last_error());
}

/* Appends the rows of a built-in table if it is for the GPU's architecture, and is the GPU's own or
 * another card's, as asked. */
static frit_status append_shipped(const char *text, const friti_gpu *gpu, bool own,
                                  friti_table *table)
{
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    if (!file) return friti_fail(FRIT_ERROR_MEMORY, "%s", strerror(errno));
    reader r = {file};
    friti_gpu named;
    frit_status status = read_heading(&r, &named);
    if (status == FRIT_OK && named.arch == gpu->arch && (strcmp(named.name, gpu->name) == 0) == own)
        status = read_rows(&r, table);
    fclose(file);
    return status;
}

frit_status friti_shipped_table(const friti_gpu *gpu, friti_table *table)
{
    *table = (friti_table){0};
    frit_status status = FRIT_OK;
    for (int own = 0; own <= 1; own++)
        for (const char *const *text = friti_shipped_tables; *text && status == FRIT_OK; text++)
            status = append_shipped(*text, gpu, own, table);
    if (status == FRIT_OK) return FRIT_OK;
    clear(table);
    return friti_fail(status, "a built-in tuning table: %s", frit_last_error());
}

/* ---- Writing ---- */

typedef struct {
    const friti_gpu *gpu;
    const char *path;
    friti_table table;
} document;

#define COLUMNS_COMMENT "# operation type layout inputs batch placement nanoseconds"

/* Copies the user's comments from the table that is being replaced, if there is one. */
static void copy_comments(const char *path, FILE *to)
{
    FILE *old = fopen(path, "re");
    if (!old) return;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, old);) {
        line[strcspn(line, "\r\n")] = '\0';
        const char *comment = strchr(line, '#');
        if (comment && strcmp(comment, COLUMNS_COMMENT) != 0) fprintf(to, "%s\n", comment);
    }
    fclose(old);
}

static void write_table(FILE *file, const void *content)
{
    const friti_gpu *gpu = ((const document *)content)->gpu;
    const friti_table *table = &((const document *)content)->table;
    fprintf(file, FIRST_LINE "\ngpu sm_%d %s\n", gpu->arch, gpu->name);
    copy_comments(((const document *)content)->path, file);
    fputs(COLUMNS_COMMENT "\n", file);
    for (const friti_row *row = table->rows; row < table->rows + table->count; row++) {
        char shapes[FRITI_SHAPES_TEXT], placement[FRITI_PLACEMENT_NAME];
        friti_shapes_text(row, shapes);
        friti_placement_name(&row->placement, placement);
        fprintf(file, "%s %s %s %s %lld %s %lld\n", row->operation, row->mode, row->layout, shapes,
                row->batch, placement, llround(row->microseconds * 1000));
    }
    fputs("end\n", file);
}

/* Renames a table to NAME.bad, or to NAME.2.bad and so on if that is taken. */
static frit_status set_aside(const char *path)
{
    char other[PATH_MAX + 16];
    snprintf(other, sizeof other, "%s.bad", path);
    for (int i = 2; access(other, F_OK) == 0; i++)
        snprintf(other, sizeof other, "%s.%d.bad", path, i);
    if (rename(path, other) == 0) return FRIT_OK;
    return friti_fail(FRIT_ERROR_FILE, "%s: %s", other, strerror(errno));
}

/* An edited table may have a row twice, and then both are replaced. */
static frit_status merge_row(friti_table *table, const friti_row *row)
{
    bool found = false;
    for (int i = 0; i < table->count; i++) {
        if (compare_rows(&table->rows[i], row) != 0) continue;
        table->rows[i] = *row;
        found = true;
    }
    return found ? FRIT_OK : append_row(table, row);
}

static frit_status merge_rows(const char *path, const friti_gpu *gpu, const friti_row *rows,
                              int count)
{
    document d = {.gpu = gpu, .path = path};
    frit_status status = friti_user_table(gpu, &d.table);
    if (status == FRIT_ERROR_FILE) status = set_aside(path);
    for (int i = 0; status == FRIT_OK && i < count; i++)
        status = merge_row(&d.table, &rows[i]);
    if (status == FRIT_OK && d.table.count > 0) {
        qsort(d.table.rows, (size_t)d.table.count, sizeof *rows, compare_rows);
        status = friti_write_files(1, &(friti_file){path, write_table, &d});
    }
    clear(&d.table);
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
    frit_status status = merge_rows(path, gpu, rows, count);
    close(lock);
    return status;
}

/* This reads words, not C, and relies on the headers' format: a definition starts at the left
 * margin, and a function ends on its first line or with a brace at the margin. It follows both
 * sides of every #if. A directive inside a function must fit on one line. */
#include "prune.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "embedded.h"

typedef struct {
    const char *begin, *end;
} span;

/* A function or a macro. */
typedef struct definition {
    span text;
    uint32_t key; /* of its name */
    int header;
    bool is_reached;
    struct definition *next; /* in its bucket */
} definition;

enum { BUCKETS = 4096 };

typedef struct {
    definition *buckets[BUCKETS];
    int count;
    definition all[]; /* in the order of the text */
} catalogue;

/* ---- Words ---- */

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static const char *skip_word(const char *at)
{
    while (is_in_word(*at))
        at++;
    return at;
}

static const char *end_of_line(const char *at)
{
    return at + strcspn(at, "\n");
}

/* FNV-1a. Names that share a key are kept together, which costs only time. */
static uint32_t hash(uint32_t seed, span word)
{
    uint32_t key = 2166136261u ^ seed;
    for (const char *c = word.begin; c < word.end; c++)
        key = (key ^ (unsigned char)*c) * 16777619u;
    return key;
}

/* Reads the name at *at. FN(dot), PRIV(dot) and frit_dot_f32 have one key. The bare frit_dot has
 * another, and leads to that one through names.h. */
static uint32_t read_name(const char **at)
{
    enum { PLAIN, TYPED, SUFFIX = sizeof "_f32" - 1 };
    span word = {*at, skip_word(*at)};
    *at = word.end;
    if (starts_with(word.begin, "FN(") || starts_with(word.begin, "PRIV(")) {
        word = (span){word.end + 1, skip_word(word.end + 1)};
        *at = word.end + (*word.end == ')');
        return hash(TYPED, word);
    }
    bool is_typed =
        (starts_with(word.begin, "frit_") || starts_with(word.begin, "friti_")) &&
        (starts_with(word.end - SUFFIX, "_f32") || starts_with(word.end - SUFFIX, "_f64"));
    if (!is_typed) return hash(PLAIN, word);
    return hash(TYPED, (span){strchr(word.begin, '_') + 1, word.end - SUFFIX});
}

/* ---- Finding the definitions ---- */

static const char function_mark[] = "FRIT_FN ", macro_mark[] = "#define ";

static bool starts_definition(const char *line)
{
    return starts_with(line, function_mark) || starts_with(line, macro_mark);
}

static definition read_macro(const char *line)
{
    const char *at = line + strlen(macro_mark), *end = end_of_line(at);
    while (*end && end[-1] == '\\')
        end = end_of_line(end + 1);
    return (definition){.text = {line, end}, .key = read_name(&at)};
}

static definition read_function(const char *line)
{
    const char *at = line;
    uint32_t key = 0;
    while (*at && *at != '(')
        if (is_in_word(*at))
            key = read_name(&at);
        else
            at++;

    at += strcspn(at, ";{");
    bool has_lines = *at == '{' && at[-1] == '\n';
    const char *last_line = has_lines ? strstr(at, "\n}") + 1 : at;
    return (definition){.text = {line, end_of_line(last_line)}, .key = key};
}

static const char *next_line(const char *at)
{
    at = end_of_line(at);
    return *at ? at + 1 : at;
}

static catalogue *list_definitions(void)
{
    size_t most = 0;
    for (int header = 0; header < friti_header_count; header++)
        for (const char *line = friti_header_texts[header]; *line; line = next_line(line))
            most += starts_definition(line);
    catalogue *c = calloc(1, sizeof *c + most * sizeof(definition));
    if (!c) return NULL;

    for (int header = 0; header < friti_header_count; header++) {
        for (const char *line = friti_header_texts[header]; *line; line = next_line(line)) {
            if (!starts_definition(line)) continue;
            definition *d = &c->all[c->count++];
            *d = *line == '#' ? read_macro(line) : read_function(line);
            d->header = header;
            d->next = c->buckets[d->key % BUCKETS];
            c->buckets[d->key % BUCKETS] = d;
            line = d->text.end;
        }
    }
    return c;
}

/* ---- Following the names ---- */

/* Marks all that the text names, and all that those name. Only frit's own text is trusted to have
 * no string that looks like a comment. */
static void reach(catalogue *c, span text, bool skips_comments)
{
    for (const char *at = text.begin; at < text.end;) {
        const char *close = skips_comments && starts_with(at, "/*") ? strstr(at, "*/") : NULL;
        if (close) at = close;
        if (!is_in_word(*at)) {
            at++;
            continue;
        }
        uint32_t key = read_name(&at);
        for (definition *d = c->buckets[key % BUCKETS]; d; d = d->next) {
            if (d->key != key || d->is_reached) continue;
            d->is_reached = true;
            reach(c, d->text, true);
        }
    }
}

/* What lies between the definitions is always kept, and so must be all that it names. */
static void reach_from_other_text(catalogue *c)
{
    const definition *d = c->all, *last = c->all + c->count;
    for (int header = 0; header < friti_header_count; header++) {
        const char *at = friti_header_texts[header];
        for (; d < last && d->header == header; at = d++->text.end)
            reach(c, (span){at, d->text.begin}, true);
        reach(c, (span){at, at + strlen(at)}, true);
    }
}

/* ---- Writing the headers ---- */

static char *append(char *out, span text)
{
    size_t size = (size_t)(text.end - text.begin);
    return (char *)memcpy(out, text.begin, size) + size;
}

/* Writes a function's line breaks and directives alone, or all of a macro. */
static char *append_unreached(char *out, span text)
{
    if (*text.begin == '#') return append(out, text);
    for (const char *line = text.begin; line < text.end; line = next_line(line)) {
        if (line > text.begin) *out++ = '\n';
        if (*line == '#') out = append(out, (span){line, end_of_line(line)});
    }
    return out;
}

static const char **write_headers(const catalogue *c)
{
    size_t table = (size_t)friti_header_count * sizeof(char *), size = table;
    for (int header = 0; header < friti_header_count; header++)
        size += strlen(friti_header_texts[header]) + 1;
    const char **texts = malloc(size);
    if (!texts) return NULL;

    char *out = (char *)texts + table;
    const definition *d = c->all, *last = c->all + c->count;
    for (int header = 0; header < friti_header_count; header++) {
        const char *at = friti_header_texts[header];
        texts[header] = out;
        for (; d < last && d->header == header; d++) {
            if (d->is_reached) continue;
            out = append_unreached(append(out, (span){at, d->text.begin}), d->text);
            at = d->text.end;
        }
        out = stpcpy(out, at) + 1;
    }
    return texts;
}

const char **friti_prune_headers(const char *source)
{
    catalogue *c = list_definitions();
    if (!c) return NULL;
    reach_from_other_text(c);
    reach(c, (span){source, source + strlen(source)}, false);
    const char **texts = write_headers(c);
    free(c);
    return texts;
}

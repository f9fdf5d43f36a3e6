#include "npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

enum { MAGIC_BYTES = 6, MAX_HEADER_BYTES = 1 << 20, MAX_PATH = 4096 };

__attribute__((format(printf, 2, 3))) static const char *fail(const char *path, const char *format,
                                                              ...)
{
    static _Thread_local char message[MAX_PATH + 256];
    int length = snprintf(message, MAX_PATH, "%.*s: ", MAX_PATH - 3, path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
    return message;
}

size_t npy_elements(const frit_array *array)
{
    size_t count = 1;
    for (int i = 0; i < array->axes; i++)
        count *= array->shape[i];
    return count;
}

size_t npy_bytes(const frit_array *array)
{
    return npy_elements(array) * (array->dtype == FRIT_F64 ? 8 : 4);
}

/* ---- The header: a Python dictionary ---- */

typedef struct {
    char type[32]; /* NumPy's code, such as "<f8" */
    bool fortran;
    int axes; /* may be more than `shape` holds */
    int64_t shape[FRIT_MAX_AXES];

    char kind; /* from the type: 'f', 'i' or 'u' */
    int width;
    bool big_endian;
} header;

static bool take(const char **text, const char *word)
{
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, word, strlen(word)) != 0) return false;
    *text += strlen(word);
    return true;
}

static bool take_string(const char **text, char string[32])
{
    if (!take(text, "'") && !take(text, "\"")) return false;
    char quote = (*text)[-1];
    int length = 0;
    while (length < 31 && **text != quote && isprint((unsigned char)**text))
        string[length++] = *(*text)++;
    string[length] = 0;
    return *(*text)++ == quote;
}

static bool take_shape(const char **text, header *h)
{
    if (!take(text, "(")) return false;
    for (h->axes = 0; !take(text, ")"); h->axes++) {
        if (!isdigit((unsigned char)**text)) return false;
        char *end;
        int64_t length = strtoll(*text, &end, 10);
        *text = end + (*end == 'L'); /* as Python 2 wrote it */
        if (h->axes < FRIT_MAX_AXES) h->shape[h->axes] = length;
        if (!take(text, ",") && **text != ')') return false;
    }
    return true;
}

static bool take_dictionary(const char *text, header *h)
{
    unsigned seen = 0;
    if (!take(&text, "{")) return false;
    while (!take(&text, "}")) {
        char key[32];
        if (!take_string(&text, key) || !take(&text, ":")) return false;
        if (strcmp(key, "descr") == 0) {
            if (take(&text, "[")) return strcpy(h->type, "V"); /* a list of fields */
            if (!take_string(&text, h->type)) return false;
            seen |= 1;
        } else if (strcmp(key, "fortran_order") == 0) {
            h->fortran = take(&text, "True");
            if (!h->fortran && !take(&text, "False")) return false;
            seen |= 2;
        } else if (strcmp(key, "shape") == 0 && take_shape(&text, h)) {
            seen |= 4;
        } else {
            return false;
        }
        if (!take(&text, ",") && *text != '}') return false;
    }
    return seen == 7;
}

static const char *name_of_kind(char kind)
{
    switch (kind) {
    case 'c':
        return "complex numbers";
    case 'O':
        return "pickled Python objects";
    case 'b':
        return "booleans";
    case 'V':
        return "structured records";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or times";
    case 'f':
        return "floats of another precision";
    default:
        return "an unknown type";
    }
}

static const char *decode_type(const char *path, header *h)
{
    const char *code = h->type;
    char order = *code && strchr("<>|=", *code) ? *code++ : '=';
    h->big_endian = (order == '<' || order == '>' ? order : NATIVE_ORDER) == '>';
    h->kind = code[0];
    const char *widths = h->kind == 'f' ? "48" : h->kind == 'i' || h->kind == 'u' ? "1248" : "";
    if (strlen(code) != 2 || !strchr(widths, code[1]))
        return fail(path, "holds %s (%s); expected float32, float64 or integers",
                    name_of_kind(h->kind), h->type);
    h->width = code[1] - '0';
    return NULL;
}

static const char *read_header(const char *path, FILE *file, header *h)
{
    unsigned char start[MAGIC_BYTES + 2], length[4] = {0};
    size_t got = fread(start, 1, sizeof start, file);
    if (ferror(file)) return fail(path, "%s", strerror(errno));
    if (got == 0) return fail(path, "is empty");
    if (got >= 2 && memcmp(start, "PK", 2) == 0)
        return fail(path, "is an .npz archive; unzip it, or save each array with numpy.save");
    if (start[0] == 0x80) return fail(path, "is a pickle; save the array with numpy.save");
    if (memcmp(start, MAGIC, got < MAGIC_BYTES ? got : MAGIC_BYTES) != 0)
        return fail(path, "is not an .npy file");
    if (got < sizeof start) return fail(path, "is truncated within its header");

    int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (major < 1 || major > 3)
        return fail(path, "is of .npy version %d.%d; expected 1 to 3", major, minor);
    if (fread(length, major == 1 ? 2 : 4, 1, file) != 1)
        return fail(path, "is truncated within its header");
    size_t bytes = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;
    if (bytes > MAX_HEADER_BYTES)
        return fail(path, "claims a header of %zu bytes; the limit is %d", bytes, MAX_HEADER_BYTES);

    char *text = calloc(bytes + 1, 1);
    if (!text) return fail(path, "%s", strerror(errno));
    const char *error = NULL;
    if (fread(text, 1, bytes, file) != bytes)
        error = fail(path, "is truncated within its header");
    else if (!take_dictionary(text, h))
        error = fail(path, "has a malformed header");
    else if (h->axes > FRIT_MAX_AXES)
        error = fail(path, "has %d axes; the limit is %d", h->axes, FRIT_MAX_AXES);
    free(text);
    return error ? error : decode_type(path, h);
}

/* ---- Reading ---- */

/* All the memory is asked for first, so that a file too large for it is refused unread. */
static const char *read_data(const char *path, FILE *file, size_t bytes, void **data)
{
    *data = malloc(bytes + 1);
    if (!*data)
        return fail(path, "claims %zu bytes of data, which is more than memory holds", bytes);
    size_t got = fread(*data, 1, bytes, file);
    if (ferror(file)) return fail(path, "%s", strerror(errno));
    if (got < bytes)
        return fail(path, "is truncated: its header claims %zu bytes of data, and it holds %zu",
                    bytes, got);
    return NULL;
}

/* Sets element i of the array from the file's bytes. */
static void decode_element(const header *h, const unsigned char *bytes, void *data, size_t i)
{
    uint64_t bits = 0;
    for (int k = 0; k < h->width; k++)
        bits = bits << 8 | bytes[h->big_endian ? k : h->width - 1 - k];
    uint64_t sign = UINT64_C(1) << (8 * h->width - 1);
    if (h->kind != 'f')
        ((double *)data)[i] = h->kind == 'u' ? bits : (double)(int64_t)((bits ^ sign) - sign);
    else if (h->width == 8)
        memcpy((double *)data + i, &bits, 8);
    else
        memcpy((float *)data + i, &(uint32_t){bits}, 4);
}

/* Brings the file's bytes to native numbers in C order. */
static const char *decode_data(const char *path, const header *h, frit_array *array)
{
    if (h->kind == 'f' && !h->fortran && h->big_endian == (NATIVE_ORDER == '>')) return NULL;
    void *data = malloc(npy_bytes(array) + 1);
    if (!data) return fail(path, "out of memory for its %zu bytes", npy_bytes(array));
    for (size_t i = 0, count = npy_elements(array); i < count; i++) {
        size_t at = h->fortran ? 0 : i, rest = i;
        for (int axis = 0; h->fortran && axis < h->axes; axis++) {
            at += rest % h->shape[axis] * array->strides[axis];
            rest /= h->shape[axis];
        }
        decode_element(h, (unsigned char *)array->data + i * h->width, data, at);
    }
    free(array->data);
    array->data = data;
    return NULL;
}

static const char *read_array(const char *path, FILE *file, frit_array *array)
{
    header h = {0};
    const char *error = read_header(path, file, &h);
    if (error) return error;
    int64_t extent = 8;
    for (int i = 0; i < h.axes; i++)
        if (h.shape[i] && __builtin_mul_overflow(extent, h.shape[i], &extent))
            return fail(path, "its header claims more data than any file holds");
    *array =
        frit_packed(NULL, h.kind == 'f' && h.width == 4 ? FRIT_F32 : FRIT_F64, h.axes, h.shape);
    error = read_data(path, file, npy_elements(array) * h.width, &array->data);
    return error ? error : decode_data(path, &h, array);
}

const char *npy_read(const char *path, frit_array *array)
{
    *array = (frit_array){0};
    /* Opening standard input again fails if it is a socket, and loses what is buffered. */
    FILE *file = strcmp(path, "/dev/stdin") == 0 ? stdin : fopen(path, "rb");
    if (!file) return fail(path, "%s", strerror(errno));
    const char *error = read_array(path, file, array);
    if (file != stdin) fclose(file);
    if (error) {
        free(array->data);
        array->data = NULL;
    }
    return error;
}

const char *npy_convert(const char *path, frit_array *array, frit_dtype dtype)
{
    if (array->dtype == dtype) return NULL;
    frit_array to = *array;
    to.dtype = dtype;
    to.data = malloc(npy_bytes(&to) + 1);
    if (!to.data) return fail(path, "out of memory for its %zu bytes", npy_bytes(&to));
    for (size_t i = 0, count = npy_elements(array); i < count; i++) {
        double x =
            array->dtype == FRIT_F32 ? ((float *)array->data)[i] : ((double *)array->data)[i];
        if (dtype == FRIT_F64) {
            ((double *)to.data)[i] = x;
        } else if (dtype == FRIT_F32) {
            ((float *)to.data)[i] = x;
        } else if (x >= INT32_MIN && x <= INT32_MAX && x == (int32_t)x) {
            ((int32_t *)to.data)[i] = x;
        } else {
            free(to.data);
            return fail(path, "holds %.17g; expected 32-bit integers", x);
        }
    }
    free(array->data);
    *array = to;
    return NULL;
}

/* ---- Writing ---- */

void npy_write(FILE *file, const frit_array *array)
{
    const char *type = array->dtype == FRIT_F64 ? "f8" : array->dtype == FRIT_F32 ? "f4" : "i4";
    char text[512];
    int length =
        sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", NATIVE_ORDER, type);
    for (int i = 0; i < array->axes; i++)
        length += sprintf(text + length, "%s%" PRId64, i ? ", " : "", array->shape[i]);
    length += sprintf(text + length, "%s), }", array->axes == 1 ? "," : "");

    int padded = (10 + length + 1 + 63) / 64 * 64 - 10; /* the data starts at a multiple of 64 */
    fprintf(file, MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 255, padded >> 8, padded - 1, text);
    fwrite(array->data, 1, npy_bytes(array), file);
}

/* The part of the ABI of XLA's FFI that frit uses. A test holds it against the real header. */
#ifndef FRIT_PYTHON_XLA_H
#define FRIT_PYTHON_XLA_H

#include <stddef.h>
#include <stdint.h>

enum { XLA_METADATA = 1 };
enum { XLA_S32 = 4, XLA_F32 = 11, XLA_F64 = 12 };
enum { XLA_INVALID_ARGUMENT = 3, XLA_INTERNAL = 13 };
enum { XLA_STRING = 4 };

typedef struct xla_error xla_error;

/* Every struct that can grow starts with this. */
typedef struct {
    size_t size;
    struct xla_extension *extension;
} xla_head;

typedef struct {
    xla_head head;
    int major, minor;
} xla_version;

typedef struct {
    size_t size;
    xla_version version;
    uint32_t traits;
} xla_metadata;

typedef struct xla_extension {
    size_t size;
    int type;
    struct xla_extension *next;
    xla_metadata *metadata; /* if the type is XLA_METADATA */
} xla_extension;

typedef struct {
    xla_head head;
    int dtype;
    void *data;
    int64_t rank, *dims;
} xla_buffer;

typedef struct {
    xla_head head;
    int64_t count;
    int *types;
    xla_buffer **buffers;
} xla_buffers;

typedef struct {
    const char *bytes;
    size_t length;
} xla_string;

typedef struct {
    xla_head head;
    int64_t count;
    int *types;
    xla_string **names;
    void **values;
} xla_attributes;

typedef struct {
    xla_head head;
    const char *message;
    int code;
} xla_error_request;

typedef struct {
    xla_head head;
    void *context, *stream;
} xla_stream_request;

typedef struct {
    xla_head head;
    void *context;
    int32_t ordinal;
} xla_ordinal_request;

typedef struct {
    xla_head head;
    xla_version version;
    const void *internal;
    xla_error *(*create_error)(xla_error_request *);
    void *unused[3];
    xla_error *(*get_stream)(xla_stream_request *);
    void *also_unused[12];
    xla_error *(*get_ordinal)(xla_ordinal_request *);
} xla_api;

typedef struct {
    xla_head head;
    const xla_api *api;
    void *context;
    int stage;
    xla_buffers arguments, results;
    xla_attributes attributes;
} xla_frame;

#endif

#ifndef FRIT_BATCH_ERROR_H
#define FRIT_BATCH_ERROR_H

#include <frit/frit.h>

/* Sets the message of frit_last_error. The arguments may include the message that it replaces. */
__attribute__((format(printf, 1, 2))) void friti_set_error(const char *format, ...);

/* `return friti_fail(status, format, ...)` reports an error. */
#define friti_fail(status, ...) (friti_set_error(__VA_ARGS__), (status))

/* Passes an error on to the caller. */
#define FRITI_TRY(call)                                                                            \
    do {                                                                                           \
        frit_status status_ = (call);                                                              \
        if (status_ != FRIT_OK) return status_;                                                    \
    } while (0)

/* Refuses an argument of a public function that is NULL. */
#define FRITI_REQUIRE(argument)                                                                    \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return friti_fail(FRIT_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #argument);       \
    } while (0)

#endif

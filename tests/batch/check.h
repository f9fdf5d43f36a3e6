/* Assertions for the tests in C, whatever NDEBUG says. */
#ifndef FRIT_TESTS_CHECK_H
#define FRIT_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <frit/frit.h>

static inline void check(bool holds, const char *text, const char *file, int line)
{
    if (holds) return;
    fprintf(stderr, "%s:%d: %s fails; the last error is: %s\n", file, line, text,
            frit_last_error());
    abort();
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == FRIT_OK)
#define REFUSED(call, status, words) CHECK((call) == (status) && strstr(frit_last_error(), words))

#define ARRAYS(...) ((const frit_array *const[]){__VA_ARGS__})

#endif

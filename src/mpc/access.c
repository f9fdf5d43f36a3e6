/* How a caller finds, sets and resets a controller's named arrays. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "controller.h"
#include "kernels/operands.h"

/* ---- Finding them ---- */

/* The caller's field of this name, which is at least of this kind. */
static frit_status find(const frit_mpc *mpc, const char *name, friti_field_kind least,
                        const friti_mpc_field **found)
{
    char names[1024] = "";
    for (const friti_mpc_field *field = mpc->fields; field; field = field->next) {
        *found = field;
        if (field->kind >= least && strcmp(field->name, name) == 0) return FRIT_OK;
    }
    for (const friti_mpc_field *field = mpc->fields; field; field = field->next) {
        size_t end = strlen(names);
        if (field->kind >= least)
            snprintf(names + end, sizeof names - end, "%s%s", end ? ", " : "", field->name);
    }
    return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: this controller has no %.80s%s; it has %s", name,
                      least == FRITI_FIELD_RESULT ? "" : " to set", names);
}

frit_status frit_mpc_array(const frit_mpc *mpc, const char *name, frit_array *array)
{
    FRITI_REQUIRE(mpc);
    FRITI_REQUIRE(name);
    FRITI_REQUIRE(array);
    const friti_mpc_field *field;
    FRITI_TRY(find(mpc, name, FRITI_FIELD_RESULT, &field));
    *array = field->array;
    return FRIT_OK;
}

/* ---- Setting them ---- */

static bool is_not_negative(double value, void *user)
{
    (void)user;
    return !(value < 0); /* NaN fails only its own item */
}

static frit_status check_values(const friti_mpc_field *field, const frit_array *values)
{
    const frit_array *array = &field->array;
    if (!values->data || (values->dtype != FRIT_F32 && values->dtype != FRIT_F64))
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: %s must be given as f32 or f64", field->name);
    if (values->axes < 0 || values->axes > array->axes)
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: %s has %d axes, and was given %d", field->name,
                          array->axes, values->axes);
    for (int given = 0, a = array->axes - values->axes; given < values->axes; given++, a++)
        if (values->shape[given] != 1 && values->shape[given] != array->shape[a])
            return friti_fail(FRIT_ERROR_ARGUMENT,
                              "MPC: axis %d of %s has the length %" PRId64
                              ", and was given %" PRId64,
                              a, field->name, array->shape[a], values->shape[given]);
    if (field->kind == FRITI_FIELD_WEIGHTS && !friti_mpc_each(values, is_not_negative, NULL))
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: %s must not be negative", field->name);
    return FRIT_OK;
}

static bool is_no_limit(double value, void *user)
{
    (void)user;
    return !(fabs(value) < FRITI_MPC_NO_LIMIT);
}

/* Values that are written on the device get past this, and then fail their item in
 * kernels/begin.inc. */
static frit_status check_base(const frit_mpc *mpc, const char *name, const frit_array *values)
{
    enum { POSE = 7 };
    bool is_limit = strcmp(name, "state_lower") == 0 || strcmp(name, "state_upper") == 0;
    if (!is_limit || !friti_mpc_floats(mpc)) return FRIT_OK;
    bool has_coordinates = values->axes > 0 && values->shape[values->axes - 1] > 1;
    frit_array of_pose = has_coordinates ? friti_slice(*values, -1, 0, POSE) : *values;
    if (friti_mpc_each(&of_pose, is_no_limit, NULL)) return FRIT_OK;
    return friti_fail(FRIT_ERROR_ARGUMENT,
                      "MPC: a floating base's pose has no limits, so the first %d numbers of %s "
                      "must be infinite",
                      POSE, name);
}

static frit_status refuse_recording(const frit_mpc *mpc, frit_stream stream, const char *what)
{
    if (!friti_mpc_is_recording(mpc, stream)) return FRIT_OK;
    return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: %s from the host cannot be recorded", what);
}

static frit_status check(const frit_mpc *mpc, const char *name, const frit_array *values,
                         const friti_mpc_field **field)
{
    FRITI_TRY(find(mpc, name, FRITI_FIELD_VALUES, field));
    FRITI_TRY(check_values(*field, values));
    return check_base(mpc, name, values);
}

frit_status frit_mpc_check_values(const frit_mpc *mpc, const char *name, const frit_array *values)
{
    FRITI_REQUIRE(mpc);
    FRITI_REQUIRE(name);
    FRITI_REQUIRE(values);
    const friti_mpc_field *field;
    return check(mpc, name, values, &field);
}

frit_status frit_mpc_set(frit_mpc *mpc, frit_stream stream, const char *name,
                         const frit_array *values)
{
    FRITI_REQUIRE(mpc);
    FRITI_REQUIRE(name);
    FRITI_REQUIRE(values);
    const friti_mpc_field *field;
    FRITI_TRY(check(mpc, name, values, &field));
    FRITI_TRY(refuse_recording(mpc, stream, "setting values"));
    FRITI_TRY(friti_mpc_write(mpc, stream, &field->array, values));
    if (strcmp(name, "states") == 0)
        return friti_mpc_fill(mpc, stream, friti_mpc_get(mpc, "known"), FRITI_MPC_KNOWS_STATES);
    if (strcmp(name, "controls") == 0)
        return friti_mpc_fill(mpc, stream, friti_mpc_get(mpc, "known"), FRITI_MPC_KNOWS_CONTROLS);
    return FRIT_OK;
}

/* The next step clears the rest. The controls go now, since a guess of states alone would keep
 * them. */
static frit_status forget(frit_mpc *mpc, frit_stream stream, int first, int count)
{
    static const char *const names[] = {"known", "controls"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        FRITI_TRY(friti_mpc_fill(mpc, stream,
                                 friti_slice(friti_mpc_get(mpc, names[i]), 0, first, count), 0));
    return FRIT_OK;
}

frit_status frit_mpc_reset(frit_mpc *mpc, frit_stream stream, int count, const int *items)
{
    FRITI_REQUIRE(mpc);
    FRITI_TRY(refuse_recording(mpc, stream, "a reset"));
    int batch = mpc->settings.batch;
    if (!items) return forget(mpc, stream, 0, batch);
    if (count < 0) return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: cannot reset %d items", count);
    for (int i = 0; i < count; i++)
        if (items[i] < 0 || items[i] >= batch)
            return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: the items are 0 to %d, not %d", batch - 1,
                              items[i]);
    for (int first = 0, end = 1; end <= count; end++) {
        if (end < count && items[end] == items[end - 1] + 1) continue; /* neighbours go together */
        FRITI_TRY(forget(mpc, stream, items[first], end - first));
        first = end;
    }
    return FRIT_OK;
}

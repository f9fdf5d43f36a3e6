/* Plans how the elements of an item are moved, so that one small loop serves every layout. */
#include "kernel.h"

#include "batch/error.h"

#include <stdlib.h>

typedef struct {
    int64_t element;
    uint32_t stage;
    bool needed;
} place;

static int by_element(const void *a, const void *b)
{
    int64_t x = ((const place *)a)->element, y = ((const place *)b)->element;
    return (x > y) - (x < y);
}

/* Lists the elements that may move, in the order that they lie in memory. */
static int list_places(const friti_layout *layout, const friti_slot *slot, frit_part needed,
                       frit_part allowed, size_t vector_bytes, place *places)
{
    int count = 0;
    for (int k = 0; k < layout->shape.count; k++)
        for (int j = 0; j < layout->shape.cols; j++)
            for (int i = 0; i < layout->shape.rows; i++) {
                if (!friti_in_part(allowed, i, j)) continue;
                ptrdiff_t stage = slot->offset + k * slot->step + j * slot->col_stride + i;
                places[count++] =
                    (place){k * layout->step + i * layout->row_stride + j * layout->col_stride,
                            (uint32_t)((size_t)stage * vector_bytes), friti_in_part(needed, i, j)};
            }
    qsort(places, (size_t)count, sizeof *places, by_element);
    return count;
}

static bool are_neighbours(const place *places, int count)
{
    for (int i = 1; i < count; i++)
        if (places[i].element != places[0].element + i) return false;
    return true;
}

/* The first place of the piece that holds place `at` and reaches furthest, or FRITI_NONE. */
static int piece_around(const place *places, int count, int at, int piece)
{
    for (int first = friti_min(at, count - piece); first >= 0 && first > at - piece; first--)
        if (are_neighbours(places + first, piece)) return first;
    return FRITI_NONE;
}

frit_status friti_route_create(const friti_layout *layout, const friti_slot *slot, frit_part needed,
                               frit_part allowed, size_t number_bytes, int lanes,
                               friti_route *route)
{
    size_t elements = (size_t)layout->shape.count * layout->shape.rows * layout->shape.cols;
    if (elements == 0) return FRIT_OK;
    place *places = malloc(elements * sizeof *places);
    route->moves = malloc(elements * sizeof *route->moves);
    if (!places || !route->moves) {
        free(places);
        return friti_fail(FRIT_ERROR_MEMORY, "no memory for a kernel");
    }
    int count = list_places(layout, slot, needed, allowed, number_bytes * (size_t)lanes, places);
    int piece = (int)(FRITI_PIECE_BYTES / number_bytes);

    for (int at = 0; at < count; at++) {
        int first = places[at].needed ? piece_around(places, count, at, piece) : FRITI_NONE;
        if (first == FRITI_NONE) continue;
        friti_cpu_move *move = &route->moves[route->pieces++];
        move->element = places[first].element;
        for (int i = 0; i < piece; i++) {
            move->stage[i] = places[first + i].stage;
            places[first + i].needed = false;
        }
    }
    for (int at = 0; at < count; at++)
        if (places[at].needed)
            route->moves[route->pieces + route->singles++] =
                (friti_cpu_move){places[at].element, {places[at].stage}};
    free(places);
    return FRIT_OK;
}

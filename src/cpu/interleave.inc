/* Moves between a group of items and the staging area, where lane l of each vector is item l's. */

enum { PIECE = UNPACKED(piece_length) };

/* The items of a group in one operand: where each starts, in elements from the operand's data. */
typedef struct {
    ptrdiff_t start[VECTOR_LANES];
    bool adjacent; /* one element apart: the caller has interleaved them already */
} group;

FRITI_INLINE Real *staged(Real *stage, const friti_cpu_move *move, int i)
{
    return (Real *)((char *)stage + move->stage[i]);
}

static void gather(const friti_route *route, const Scalar *data, const group *items, Real *stage)
{
    const group g = *items;
    const friti_cpu_move *move = route->moves, *end = move + route->pieces;
    for (; move < end; move++) {
        Real v[PIECE];
        UNPACKED(load_across)(data + move->element, g.start, v);
        FRITI_STRAIGHT (i, 0, PIECE)
            *staged(stage, move, i) = v[i];
    }
    for (end += route->singles; move < end; move++) {
        const Scalar *from = data + move->element;
        Real v = {0};
        if (g.adjacent) {
            v = UNPACKED(load)(from + g.start[0], VECTOR_LANES);
        } else {
            FRITI_STRAIGHT (l, 0, VECTOR_LANES)
                v[l] = from[g.start[l]];
        }
        *staged(stage, move, 0) = v;
    }
}

static void scatter(const friti_route *route, Scalar *data, const group *items, Real *stage)
{
    const group g = *items;
    const friti_cpu_move *move = route->moves, *end = move + route->pieces;
    for (; move < end; move++) {
        Scalar *to = data + move->element;
        Real v[PIECE];
        FRITI_STRAIGHT (i, 0, PIECE)
            v[i] = *staged(stage, move, i);
        UNPACKED(store_across)(to, g.start, v);
    }
    for (end += route->singles; move < end; move++) {
        Scalar *to = data + move->element;
        Real v = *staged(stage, move, 0);
        if (g.adjacent) {
            UNPACKED(store)(to + g.start[0], VECTOR_LANES, v);
        } else {
            FRITI_STRAIGHT (l, 0, VECTOR_LANES)
                to[g.start[l]] = v[l];
        }
    }
}

static void gather_integers(int count, const int32_t *data, const group *items, Int *stage)
{
    for (int i = 0; i < count; i++)
        for (int l = 0; l < VECTOR_LANES; l++)
            stage[i][l] = data[items->start[l] + i];
}

static void scatter_integers(int count, int32_t *data, const group *items, const Int *stage)
{
    for (int i = 0; i < count; i++)
        for (int l = 0; l < VECTOR_LANES; l++)
            data[items->start[l] + i] = (int32_t)stage[i][l];
}

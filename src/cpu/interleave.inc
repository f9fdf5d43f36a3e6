/* Moves between a group of items and the staging area, where lane l of each vector is item l's.
 *
 * A piece is 16 bytes of one item. The processor loads pieces straight into the 16-byte parts of a
 * vector, which leaves only a small square to transpose within each part. */

enum { PIECE = FRITI_PIECE_BYTES / sizeof(Scalar) };

typedef Scalar piece __attribute__((vector_size(FRITI_PIECE_BYTES), aligned(sizeof(Scalar))));
typedef Scalar loose_vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Scalar))));

/* The items of a group in one operand: where each starts, in elements from the operand's data. */
typedef struct {
    int64_t start[VECTOR_LANES];
    bool adjacent; /* one element apart: the caller has interleaved them already */
} group;

/* The pieces at `from` of items l, l + PIECE, l + 2 PIECE and so on, side by side. */
FRITI_INLINE Real load_pieces(const Scalar *from, const int64_t *start, int l)
{
    piece first = *(const piece *)(from + start[l]);
#if VECTOR_BYTES == 64
    __m512 v = _mm512_castps128_ps512((__m128)first);
    v = _mm512_insertf32x4(v, (__m128) * (const piece *)(from + start[l + PIECE]), 1);
    v = _mm512_insertf32x4(v, (__m128) * (const piece *)(from + start[l + 2 * PIECE]), 2);
    return (Real)_mm512_insertf32x4(v, (__m128) * (const piece *)(from + start[l + 3 * PIECE]), 3);
#elif VECTOR_BYTES == 32
    __m256 v = _mm256_castps128_ps256((__m128)first);
    return (Real)_mm256_insertf128_ps(v, (__m128) * (const piece *)(from + start[l + PIECE]), 1);
#else
    return first;
#endif
}

FRITI_INLINE void store_pieces(Scalar *to, const int64_t *start, int l, Real v)
{
#if VECTOR_BYTES == 64
    *(piece *)(to + start[l]) = (piece)_mm512_castps512_ps128((__m512)v);
    *(piece *)(to + start[l + PIECE]) = (piece)_mm512_extractf32x4_ps((__m512)v, 1);
    *(piece *)(to + start[l + 2 * PIECE]) = (piece)_mm512_extractf32x4_ps((__m512)v, 2);
    *(piece *)(to + start[l + 3 * PIECE]) = (piece)_mm512_extractf32x4_ps((__m512)v, 3);
#elif VECTOR_BYTES == 32
    *(piece *)(to + start[l]) = (piece)_mm256_castps256_ps128((__m256)v);
    *(piece *)(to + start[l + PIECE]) = (piece)_mm256_extractf128_ps((__m256)v, 1);
#else
    *(piece *)(to + start[l]) = v;
#endif
}

/* In each 16-byte part, the lower or the upper halves of a and b, taken in turns. */
FRITI_INLINE Real zip(Real a, Real b, bool upper)
{
#if defined(__x86_64__)
    return upper ? NATIVE(unpackhi)(a, b) : NATIVE(unpacklo)(a, b);
#elif FRITI_BITS == 32
    return upper ? (Real){a[2], b[2], a[3], b[3]} : (Real){a[0], b[0], a[1], b[1]};
#else
    return upper ? (Real){a[1], b[1]} : (Real){a[0], b[0]};
#endif
}

FRITI_INLINE void transpose(Real v[PIECE])
{
    FRITI_STRAIGHT (round, 0, PIECE / 2) {
        Real zipped[PIECE];
        FRITI_STRAIGHT (i, 0, PIECE)
            zipped[i] = zip(v[i / 2], v[i / 2 + PIECE / 2], i % 2);
        FRITI_STRAIGHT (i, 0, PIECE)
            v[i] = zipped[i];
    }
}

FRITI_INLINE Real *staged(Real *stage, const friti_move *move, int i)
{
    return (Real *)((char *)stage + move->stage[i]);
}

static void gather(const friti_route *route, const Scalar *data, const group *items, Real *stage)
{
    const group g = *items;
    const friti_move *move = route->moves, *end = move + route->pieces;
    for (; move < end; move++) {
        Real v[PIECE];
        FRITI_STRAIGHT (i, 0, PIECE)
            v[i] = load_pieces(data + move->element, g.start, i);
        transpose(v);
        FRITI_STRAIGHT (i, 0, PIECE)
            *staged(stage, move, i) = v[i];
    }
    for (end += route->singles; move < end; move++) {
        const Scalar *from = data + move->element;
        Real v = {0};
        if (g.adjacent) {
            v = *(const loose_vector *)(from + g.start[0]);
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
    const friti_move *move = route->moves, *end = move + route->pieces;
    for (; move < end; move++) {
        Scalar *to = data + move->element;
        Real v[PIECE];
        FRITI_STRAIGHT (i, 0, PIECE)
            v[i] = *staged(stage, move, i);
        transpose(v);
        FRITI_STRAIGHT (i, 0, PIECE)
            store_pieces(to, g.start, i, v[i]);
    }
    for (end += route->singles; move < end; move++) {
        Scalar *to = data + move->element;
        Real v = *staged(stage, move, 0);
        if (g.adjacent) {
            *(loose_vector *)(to + g.start[0]) = v;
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

/* Finding the first row of greatest magnitude among the threads of a block. Each warp puts the key
 * of its best candidate in scratch, and after a barrier every thread compares the keys for itself.
 */

/* What candidates are compared by. Magnitudes are compared as integers, so that NaN is in the
 * order. */
typedef struct {
    FRITI_ALIGNED(2 * sizeof(Real))
    PRIV(words) magnitude; /* with the sign bit set, if the row is live */
    unsigned order;        /* less for a later place; then the warp */
} PRIV(pivot_key);

/* A row that is not live loses to all that are. Within a warp, such rows need distinct places. */
FRIT_FN PRIV(pivot_key) PRIV(key_of_candidate)(Real value, bool live, int place, int warp)
{
    PRIV(pivot_key) key;
    memcpy(&key.magnitude, &value, sizeof value);
    unsigned *top = &key.magnitude.word[FRITI_BITS / 32 - 1];
    *top = live ? *top | 0x80000000u : (unsigned)place;
    key.order = ~(unsigned)place * FRIT_WARP_SIZE + (unsigned)warp;
    return key;
}

FRIT_FN int PRIV(place_in_key)(PRIV(pivot_key) key)
{
    return (int)(~key.order / FRIT_WARP_SIZE);
}

FRIT_FN PRIV(pivot_key) PRIV(better_key)(PRIV(pivot_key) a, PRIV(pivot_key) b)
{
    enum { TOP = FRITI_BITS / 32 - 1 };
    unsigned long long x = (unsigned long long)a.magnitude.word[TOP] << 32;
    unsigned long long y = (unsigned long long)b.magnitude.word[TOP] << 32;
    x |= TOP ? a.magnitude.word[0] : a.order;
    y |= TOP ? b.magnitude.word[0] : b.order;
    return x > y || (TOP && x == y && a.order > b.order) ? a : b;
}

/* Whether this lane has the best key of its warp. */
FRIT_FN bool PRIV(has_best_key)(frit_team warp, PRIV(pivot_key) key)
{
    unsigned top = key.magnitude.word[FRITI_BITS / 32 - 1];
    bool leads = top == friti_greatest_word(warp, top);
    if (FRITI_BITS == 64) { /* the top words nearly always decide, which saves two reductions */
        unsigned leaders = friti_warp_ballot(FRITI_FULL_WARP, leads);
        if ((leaders & (leaders - 1)) == 0) return leads;
        unsigned low = key.magnitude.word[0];
        leads &= low == friti_greatest_word(warp, leads ? low : 0);
    }
    return leads & (key.order == friti_greatest_word(warp, leads ? key.order : 0));
}

/* The best of so many keys, found in pairs. */
FRIT_FN PRIV(pivot_key) PRIV(best_key)(const PRIV(pivot_key) * keys, int count)
{
    PRIV(pivot_key) best[FRITI_MOST_PANEL_ROWS / FRIT_WARP_SIZE];
    FRITI_UNROLLED (i, 0, count)
        best[i] = keys[i];
    FRITI_UNROLLED (level, 0, 4)
        FRITI_UNROLLED (i, 0, count)
            if (i % (2 << level) == 0 && i + (1 << level) < count)
                best[i] = PRIV(better_key)(best[i], best[i + (1 << level)]);
    return best[0];
}

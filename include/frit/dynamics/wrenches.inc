/* Forces and torques from outside a robot. */

/* Wrenches that act on a robot from outside. */
typedef struct {
    FN(frames) frames;
    View values; /* 6 x frames: a force at the frame's origin, then a torque. Empty for none */
    frit_reference reference;
} FN(wrenches);

/* The wrenches to pass where nothing acts from outside. */
FRIT_FN FN(wrenches) FN(no_wrenches)(void)
{
    FN(wrenches) none = {{NULL, FN(mat)(NULL, 0, 0)}, FN(mat)(NULL, 0, 0), FRIT_REFERENCE_WORLD};
    return none;
}

/* Takes the wrenches off the forces of their bodies. */
FRIT_FN void PRIV(apply_wrenches)(const PRIV(bodies) * b, View q, FN(wrenches) wrenches)
{
    FRITI_ASSERT(
        wrenches.values.cols == 0 ||
        (wrenches.values.rows == 6 && wrenches.values.cols == wrenches.frames.placements.cols));
    FRITI_FOR_BODIES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        FRITI_ROLLED
        for (int f = 0; f < wrenches.values.cols; f++) {
            if (wrenches.frames.bodies[f] != i) continue;
            Real placement[7], to_base[7], wrench[6];
            PRIV(read_column)(wrenches.frames.placements, 0, f, 7, placement);
            if (wrenches.reference == FRIT_REFERENCE_LOCAL) {
                FN(quat_mul)(s->pose + 3, placement + 3, to_base + 3);
            } else {
                PRIV(base_pose)(b->model, q, to_base);
                FN(quat_conj)(to_base + 3, to_base + 3);
            }
            PRIV(read_column)(wrenches.values, 0, f, 6, wrench);
            PRIV(swap_halves)(wrench, wrench);
            PRIV(rotate_halves)(to_base + 3, wrench);
            FN(quat_rotate)(s->pose + 3, placement, placement);
            PRIV(carry_force_back)(placement, wrench);
            FRITI_STRAIGHT (k, 0, 6)
                s->force[k] -= wrench[k];
        }
    }
}

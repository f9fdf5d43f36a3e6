/* Written by tools/operations.py; do not edit. */

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View d;
    Stack S;
    View u_lower;
    View u_upper;
    View x_lower;
    View x_upper;
    Stack C;
    Stack D;
    View e;
    View x_penalty;
    View u_penalty;
    View e_penalty;
    View u_multipliers0;
    View x_multipliers0;
    View z0;
    View e_lower;
    View x;
    View u;
    View costates;
    bool wants_costates;
    View u_multipliers;
    bool wants_u_multipliers;
    View x_multipliers;
    bool wants_x_multipliers;
    View z;
    bool wants_z;
    Stack gains;
    bool wants_gains;
    Int *iterations;
    bool wants_iterations;
    int max_iterations;
    Scalar rtol;
    const void *addresses;
    Real *work;
} PRIV(lqr_constrained_item);

FRIT_FN PRIV(lqr_constrained_item) PRIV(lqr_constrained_item_of)(const FN(item) * item)
{
    PRIV(lqr_constrained_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.d = FN(input)(item, 6);
    named.S = FN(input_stack)(item, 7);
    named.u_lower = FN(input)(item, 8);
    named.u_upper = FN(input)(item, 9);
    named.x_lower = FN(input)(item, 10);
    named.x_upper = FN(input)(item, 11);
    named.C = FN(input_stack)(item, 12);
    named.D = FN(input_stack)(item, 13);
    named.e = FN(input)(item, 14);
    named.x_penalty = FN(input)(item, 15);
    named.u_penalty = FN(input)(item, 16);
    named.e_penalty = FN(input)(item, 17);
    named.u_multipliers0 = FN(input)(item, 18);
    named.x_multipliers0 = FN(input)(item, 19);
    named.z0 = FN(input)(item, 20);
    named.e_lower = FN(input)(item, 21);
    named.x = FN(output)(item, 0);
    named.u = FN(output)(item, 1);
    named.costates = FN(output)(item, 2);
    named.wants_costates = FN(is_wanted)(item, 2);
    named.u_multipliers = FN(output)(item, 3);
    named.wants_u_multipliers = FN(is_wanted)(item, 3);
    named.x_multipliers = FN(output)(item, 4);
    named.wants_x_multipliers = FN(is_wanted)(item, 4);
    named.z = FN(output)(item, 5);
    named.wants_z = FN(is_wanted)(item, 5);
    named.gains = FN(output_stack)(item, 6);
    named.wants_gains = FN(is_wanted)(item, 6);
    named.iterations = FN(output_integers)(item, 7);
    named.wants_iterations = FN(is_wanted)(item, 7);
    named.max_iterations = FN(option_integer)(item, 0);
    named.rtol = FN(option_value)(item, 1);
    named.addresses = item->addresses;
    named.work = FN(work)(item);
    return named;
}

#include "../lqr_constrained.inc"

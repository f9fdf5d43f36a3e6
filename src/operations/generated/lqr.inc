/* Written by tools/operations.py; do not edit. */

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View d;
    View x;
    View u;
    Stack gains;
    bool wants_gains;
    View feedforward;
    bool wants_feedforward;
    View P;
    bool wants_P;
    Scalar rho;
    const void *addresses;
    Real *work;
} PRIV(lqr_item);

FRIT_FN PRIV(lqr_item) PRIV(lqr_item_of)(const FN(item) * item)
{
    PRIV(lqr_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.d = FN(input)(item, 6);
    named.x = FN(output)(item, 0);
    named.u = FN(output)(item, 1);
    named.gains = FN(output_stack)(item, 2);
    named.wants_gains = FN(is_wanted)(item, 2);
    named.feedforward = FN(output)(item, 3);
    named.wants_feedforward = FN(is_wanted)(item, 3);
    named.P = FN(output)(item, 4);
    named.wants_P = FN(is_wanted)(item, 4);
    named.rho = FN(option_value)(item, 0);
    named.addresses = item->addresses;
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View d;
    Stack S;
    View regularization;
    View x;
    View u;
    Stack gains;
    bool wants_gains;
    View feedforward;
    bool wants_feedforward;
    View P;
    bool wants_P;
    View costates;
    bool wants_costates;
    Stack hessians;
    bool wants_hessians;
    View slopes;
    bool wants_slopes;
    View cost;
    bool wants_cost;
    Stack cholesky;
    bool wants_cholesky;
    Int *stiff;
    bool wants_stiff;
    Scalar rho;
    const void *addresses;
    Real *work;
} PRIV(lqr_full_item);

FRIT_FN PRIV(lqr_full_item) PRIV(lqr_full_item_of)(const FN(item) * item)
{
    PRIV(lqr_full_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.d = FN(input)(item, 6);
    named.S = FN(input_stack)(item, 7);
    named.regularization = FN(input)(item, 8);
    named.x = FN(output)(item, 0);
    named.u = FN(output)(item, 1);
    named.gains = FN(output_stack)(item, 2);
    named.wants_gains = FN(is_wanted)(item, 2);
    named.feedforward = FN(output)(item, 3);
    named.wants_feedforward = FN(is_wanted)(item, 3);
    named.P = FN(output)(item, 4);
    named.wants_P = FN(is_wanted)(item, 4);
    named.costates = FN(output)(item, 5);
    named.wants_costates = FN(is_wanted)(item, 5);
    named.hessians = FN(output_stack)(item, 6);
    named.wants_hessians = FN(is_wanted)(item, 6);
    named.slopes = FN(output)(item, 7);
    named.wants_slopes = FN(is_wanted)(item, 7);
    named.cost = FN(output)(item, 8);
    named.wants_cost = FN(is_wanted)(item, 8);
    named.cholesky = FN(output_stack)(item, 9);
    named.wants_cholesky = FN(is_wanted)(item, 9);
    named.stiff = FN(output_integers)(item, 10);
    named.wants_stiff = FN(is_wanted)(item, 10);
    named.rho = FN(option_value)(item, 0);
    named.addresses = item->addresses;
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    Stack S;
    View regularization;
    Stack gains;
    Stack hessians;
    Stack cholesky;
    Int *stiff;
    Scalar rho;
    const void *addresses;
    Real *work;
} PRIV(lqr_factor_item);

FRIT_FN PRIV(lqr_factor_item) PRIV(lqr_factor_item_of)(const FN(item) * item)
{
    PRIV(lqr_factor_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.S = FN(input_stack)(item, 4);
    named.regularization = FN(input)(item, 5);
    named.gains = FN(output_stack)(item, 0);
    named.hessians = FN(output_stack)(item, 1);
    named.cholesky = FN(output_stack)(item, 2);
    named.stiff = FN(output_integers)(item, 3);
    named.rho = FN(option_value)(item, 0);
    named.addresses = item->addresses;
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View d;
    Stack gains;
    Stack hessians;
    Stack cholesky;
    const Int *stiff;
    Stack S;
    View regularization;
    View x;
    View u;
    View feedforward;
    bool wants_feedforward;
    View costates;
    bool wants_costates;
    View slopes;
    bool wants_slopes;
    View cost;
    bool wants_cost;
    Scalar rho;
    const void *addresses;
    Real *work;
} PRIV(lqr_resolve_item);

FRIT_FN PRIV(lqr_resolve_item) PRIV(lqr_resolve_item_of)(const FN(item) * item)
{
    PRIV(lqr_resolve_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.d = FN(input)(item, 6);
    named.gains = FN(input_stack)(item, 7);
    named.hessians = FN(input_stack)(item, 8);
    named.cholesky = FN(input_stack)(item, 9);
    named.stiff = FN(input_integers)(item, 10);
    named.S = FN(input_stack)(item, 11);
    named.regularization = FN(input)(item, 12);
    named.x = FN(output)(item, 0);
    named.u = FN(output)(item, 1);
    named.feedforward = FN(output)(item, 2);
    named.wants_feedforward = FN(is_wanted)(item, 2);
    named.costates = FN(output)(item, 3);
    named.wants_costates = FN(is_wanted)(item, 3);
    named.slopes = FN(output)(item, 4);
    named.wants_slopes = FN(is_wanted)(item, 4);
    named.cost = FN(output)(item, 5);
    named.wants_cost = FN(is_wanted)(item, 5);
    named.rho = FN(option_value)(item, 0);
    named.addresses = item->addresses;
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View d;
    Stack diagonal;
    Stack subdiagonal;
    View rhs;
    Real *work;
} PRIV(kkt_schur_item);

FRIT_FN PRIV(kkt_schur_item) PRIV(kkt_schur_item_of)(const FN(item) * item)
{
    PRIV(kkt_schur_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.d = FN(input)(item, 6);
    named.diagonal = FN(output_stack)(item, 0);
    named.subdiagonal = FN(output_stack)(item, 1);
    named.rhs = FN(output)(item, 2);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    Stack A;
    Stack B;
    Stack Q;
    Stack R;
    View q;
    View r;
    View multipliers;
    View x;
    View u;
    Real *work;
} PRIV(kkt_recover_item);

FRIT_FN PRIV(kkt_recover_item) PRIV(kkt_recover_item_of)(const FN(item) * item)
{
    PRIV(kkt_recover_item) named;
    named.A = FN(input_stack)(item, 0);
    named.B = FN(input_stack)(item, 1);
    named.Q = FN(input_stack)(item, 2);
    named.R = FN(input_stack)(item, 3);
    named.q = FN(input)(item, 4);
    named.r = FN(input)(item, 5);
    named.multipliers = FN(input)(item, 6);
    named.x = FN(output)(item, 0);
    named.u = FN(output)(item, 1);
    named.work = FN(work)(item);
    return named;
}

#include "../lqr.inc"

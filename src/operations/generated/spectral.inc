/* Written by tools/operations.py; do not edit. */

typedef struct {
    View A;
    View w;
    View V;
    int triangle;
    Real *work;
} PRIV(eigh_item);

FRIT_FN PRIV(eigh_item) PRIV(eigh_item_of)(const FN(item) * item)
{
    PRIV(eigh_item) named;
    named.A = FN(input)(item, 0);
    named.w = FN(output)(item, 0);
    named.V = FN(output)(item, 1);
    named.triangle = FN(option_integer)(item, 0);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View U;
    View s;
    View Vh;
    Real *work;
} PRIV(svd_item);

FRIT_FN PRIV(svd_item) PRIV(svd_item_of)(const FN(item) * item)
{
    PRIV(svd_item) named;
    named.A = FN(input)(item, 0);
    named.U = FN(output)(item, 0);
    named.s = FN(output)(item, 1);
    named.Vh = FN(output)(item, 2);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View B;
    int triangle;
    Scalar least_eigenvalue;
    Real *work;
} PRIV(eig_clamp_item);

FRIT_FN PRIV(eig_clamp_item) PRIV(eig_clamp_item_of)(const FN(item) * item)
{
    PRIV(eig_clamp_item) named;
    named.A = FN(input)(item, 0);
    named.B = FN(output)(item, 0);
    named.triangle = FN(option_integer)(item, 0);
    named.least_eigenvalue = FN(option_value)(item, 1);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View B;
    int triangle;
    Real *work;
} PRIV(expm_symmetric_item);

FRIT_FN PRIV(expm_symmetric_item) PRIV(expm_symmetric_item_of)(const FN(item) * item)
{
    PRIV(expm_symmetric_item) named;
    named.A = FN(input)(item, 0);
    named.B = FN(output)(item, 0);
    named.triangle = FN(option_integer)(item, 0);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View B;
    int triangle;
    Real *work;
} PRIV(logm_symmetric_item);

FRIT_FN PRIV(logm_symmetric_item) PRIV(logm_symmetric_item_of)(const FN(item) * item)
{
    PRIV(logm_symmetric_item) named;
    named.A = FN(input)(item, 0);
    named.B = FN(output)(item, 0);
    named.triangle = FN(option_integer)(item, 0);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View B;
    int triangle;
    Real *work;
} PRIV(sqrtm_symmetric_item);

FRIT_FN PRIV(sqrtm_symmetric_item) PRIV(sqrtm_symmetric_item_of)(const FN(item) * item)
{
    PRIV(sqrtm_symmetric_item) named;
    named.A = FN(input)(item, 0);
    named.B = FN(output)(item, 0);
    named.triangle = FN(option_integer)(item, 0);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View exponent;
    View B;
    int triangle;
    Real *work;
} PRIV(powm_symmetric_item);

FRIT_FN PRIV(powm_symmetric_item) PRIV(powm_symmetric_item_of)(const FN(item) * item)
{
    PRIV(powm_symmetric_item) named;
    named.A = FN(input)(item, 0);
    named.exponent = FN(input)(item, 1);
    named.B = FN(output)(item, 0);
    named.triangle = FN(option_integer)(item, 0);
    named.work = FN(work)(item);
    return named;
}

typedef struct {
    View A;
    View U;
    View values;
    View V;
    View inverse_gaps;
    Int *multiplicities;
    View errors;
    Real *work;
} PRIV(spectral_gaps_item);

FRIT_FN PRIV(spectral_gaps_item) PRIV(spectral_gaps_item_of)(const FN(item) * item)
{
    PRIV(spectral_gaps_item) named;
    named.A = FN(input)(item, 0);
    named.U = FN(input)(item, 1);
    named.values = FN(input)(item, 2);
    named.V = FN(input)(item, 3);
    named.inverse_gaps = FN(output)(item, 0);
    named.multiplicities = FN(output_integers)(item, 1);
    named.errors = FN(output)(item, 2);
    named.work = FN(work)(item);
    return named;
}

#include "../spectral.inc"

FRIT_FN Int PRIV(item_eigh)(frit_team t, PRIV(eigh_item) item)
{
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return FN(syev)(t, item.A, item.w, item.V, item.work);
}

FRIT_FN Int PRIV(item_svd)(frit_team t, PRIV(svd_item) item)
{
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return FN(gesvd)(t, item.A, item.U, item.s, FN(trans)(item.Vh), item.work);
}

FRIT_FN Int PRIV(item_eig_clamp)(frit_team t, PRIV(eig_clamp_item) item)
{
    Real least = PRIV(real)(item.least_eigenvalue);
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return PRIV(matrix_function)(t, FRITI_MATRIX_CLAMP, least, item.A, item.B, item.work);
}

FRIT_FN Int PRIV(item_expm_symmetric)(frit_team t, PRIV(expm_symmetric_item) item)
{
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return PRIV(matrix_function)(t, FRITI_MATRIX_EXP, PRIV(real)(0), item.A, item.B, item.work);
}

FRIT_FN Int PRIV(item_logm_symmetric)(frit_team t, PRIV(logm_symmetric_item) item)
{
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return PRIV(matrix_function)(t, FRITI_MATRIX_LOG, PRIV(real)(0), item.A, item.B, item.work);
}

FRIT_FN Int PRIV(item_sqrtm_symmetric)(frit_team t, PRIV(sqrtm_symmetric_item) item)
{
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return PRIV(matrix_function)(t, FRITI_MATRIX_SQRT, PRIV(real)(0), item.A, item.B, item.work);
}

FRIT_FN Int PRIV(item_powm_symmetric)(frit_team t, PRIV(powm_symmetric_item) item)
{
    Real exponent = FRIT_AT(item.exponent, 0, 0);
    t = frit_with_variant(t, FRITI_PADDED_WORK);
    return PRIV(matrix_function)(t, FRITI_MATRIX_POWER, exponent, item.A, item.B, item.work);
}

FRIT_FN Int PRIV(item_spectral_gaps)(frit_team t, PRIV(spectral_gaps_item) item)
{
    return PRIV(spectral_gaps)(t, item.A, item.U, item.values, item.V, item.inverse_gaps,
                               item.multiplicities, item.errors, item.work);
}

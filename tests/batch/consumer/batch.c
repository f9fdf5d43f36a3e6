#include <stdio.h>

#include <frit/frit.h>

int main(void)
{
    double a[] = {4, 2, 2, 10}, b[] = {8, 22};
    frit_array A = frit_matrices(a, FRIT_F64, 1, 2, 2), x = frit_vectors(b, FRIT_F64, 1, 2);
    frit_context *context;
    if (frit_context_create("cpu", &context) != FRIT_OK) return 1;
    frit_status status = frit_batch_solve_spd(context, NULL, &A, &x, &x, NULL, NULL, NULL);
    frit_context_destroy(context);
    printf("%g %g\n", b[0], b[1]);
    return (int)status;
}

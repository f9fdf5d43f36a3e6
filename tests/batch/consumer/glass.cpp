#include <glass.cuh>

#include <stdio.h>

int main()
{
    double A[] = {4, 2, 2, 5}, x[] = {8, 12};
    glass::thread::posv<double, 2>(A, x);
    printf("%g %g\n", x[0], x[1]);
}

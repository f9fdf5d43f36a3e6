/* Fixed-size Eigen: f32 solves up to n = 32, and the rest in f64 at n = 14. Each size takes
 * several seconds to compile. */
#include "peers.h"

#include <Eigen/Cholesky>

namespace
{

template <typename Real, int n> using Square = Eigen::Matrix<Real, n, n>;
template <typename Real, int n> using Column = Eigen::Matrix<Real, n, 1>;

/* Calls f(A, b, result) on each item. */
template <typename A, typename B, typename F> bool each(const problem &p, F f)
{
    using Real = typename A::Scalar;
    for (size_t i = 0; i < size_t(p.batch); i++)
        f(Eigen::Map<const A>(static_cast<const Real *>(p.a) + i * A::SizeAtCompileTime),
          Eigen::Map<const B>(static_cast<const Real *>(p.b) + i * B::SizeAtCompileTime),
          Eigen::Map<B>(static_cast<Real *>(p.result) + i * B::SizeAtCompileTime));
    return true;
}

template <typename Real, int n> bool solve(const problem &p)
{
    return each<Square<Real, n>, Column<Real, n>>(
        p, [](auto A, auto b, auto x) { x = Eigen::LLT<Square<Real, n>>(A).solve(b); });
}

template <int... n> bool solve_at(const problem &p)
{
    return ((p.n == n && solve<float, n>(p)) || ...);
}

template <typename Real, int n> bool any_operation(const problem &p)
{
    using S = Square<Real, n>;
    auto product = [](auto A, auto B, auto C) { C.noalias() = A * B; };
    if (p.n != n) return false;
    if (p.op == SOLVE_SPD) return solve<Real, n>(p);
    if (p.op == MATMUL) return each<S, S>(p, product);
    if (p.op == MATVEC) return each<S, Column<Real, n>>(p, product);
    return each<S, S>(p, [](auto A, auto, auto L) { L = Eigen::LLT<S>(A).matrixL(); });
}

} // namespace

bool run_eigen(const problem *p)
{
    if (p->f64) return any_operation<double, 14>(*p);
    return p->op == SOLVE_SPD && solve_at<4, 5, 6, 7, 8, 12, 16, 24, 32>(*p);
}

/* One LQR pass on one core (14 states, 7 controls, 32 knots): frit, whose sizes arrive at run time,
 * against the recursion in fixed-size Eigen. Prints a CSV of latencies. */
#include <frit/frit.h>

#include <Eigen/Cholesky>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace
{

constexpr int n = 14, m = 7, knots = 32, samples = 5000;

template <int rows, int cols> using Matrix = Eigen::Matrix<double, rows, cols>;

struct {
    Matrix<n, n> A[knots - 1], Q[knots];
    Matrix<n, m> B[knots - 1];
    Matrix<m, m> R[knots - 1];
    Matrix<n, 1> q[knots], d[knots];
    Matrix<m, 1> r[knots - 1];
} lq;

struct Trajectory {
    Matrix<n, 1> x[knots];
    Matrix<m, 1> u[knots - 1];
} ours, theirs;

void make_problem()
{
    for (int k = 0; k < knots; k++) {
        lq.Q[k].setIdentity();
        lq.q[k].setRandom();
        lq.d[k].setRandom();
        if (k == knots - 1) break;
        lq.A[k] = Matrix<n, n>::Identity() + 0.1 * Matrix<n, n>::Random();
        lq.B[k].setRandom();
        lq.R[k].setIdentity();
        lq.r[k].setRandom();
    }
}

void run_eigen()
{
    static Matrix<m, n> gain[knots - 1];
    Matrix<n, n> P = lq.Q[knots - 1];
    Matrix<n, 1> p = lq.q[knots - 1];
    for (int k = knots - 2; k >= 0; k--) {
        Matrix<n, n> PA = P * lq.A[k];
        Matrix<n, m> PB = P * lq.B[k];
        Matrix<n, 1> next = p + P * lq.d[k + 1];
        Matrix<m, n> Hux = lq.B[k].transpose() * PA;
        Eigen::LLT<Matrix<m, m>> Huu(lq.R[k] + lq.B[k].transpose() * PB);
        gain[k] = Huu.solve(Hux);
        theirs.u[k] = Huu.solve(lq.r[k] + lq.B[k].transpose() * next);
        P = lq.Q[k];
        P.noalias() += lq.A[k].transpose() * PA;
        P.noalias() -= Hux.transpose() * gain[k];
        P.triangularView<Eigen::StrictlyUpper>() = P.transpose();
        p = lq.q[k] + lq.A[k].transpose() * next - Hux.transpose() * theirs.u[k];
    }
    theirs.x[0] = lq.d[0];
    for (int k = 0; k < knots - 1; k++) {
        theirs.u[k] = -theirs.u[k] - gain[k] * theirs.x[k];
        theirs.x[k + 1] = lq.A[k] * theirs.x[k] + lq.B[k] * theirs.u[k] + lq.d[k + 1];
    }
}

template <int rows, int cols, int count> frit_array describe(Matrix<rows, cols> (&stack)[count])
{
    if (cols == 1) return frit_array{stack, FRIT_F64, 2, {count, rows}, {rows, 1}};
    return frit_matrices(stack, FRIT_F64, count, rows, cols);
}

void check(frit_status status)
{
    if (status == FRIT_OK) return;
    fprintf(stderr, "cpu_lqr: %s\n", frit_last_error());
    exit(1);
}

template <typename F> double time_us(F f)
{
    auto start = std::chrono::steady_clock::now();
    f();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
}

} // namespace

int main()
{
    make_problem();
    frit_array given[] = {describe(lq.A), describe(lq.B), describe(lq.Q), describe(lq.R),
                          describe(lq.q), describe(lq.r), describe(lq.d)};
    frit_array x = describe(ours.x), u = describe(ours.u);
    const frit_array *inputs[7], *outputs[5] = {&x, &u};
    const void *input_data[7];
    void *output_data[5] = {x.data, u.data};
    for (int i = 0; i < 7; i++) {
        inputs[i] = &given[i];
        input_data[i] = given[i].data;
    }
    frit_context *context;
    frit_plan *plan;
    check(frit_context_create("cpu", &context));
    check(frit_plan_create(context, frit_operation_find("lqr"), inputs, outputs, nullptr, &plan));
    std::vector<char> workspace(frit_plan_workspace(plan));

    std::vector<double> us[2];
    for (int s = 0; s < samples; s++) {
        us[0].push_back(time_us([&] {
            check(frit_plan_run(plan, nullptr, 1, input_data, output_data, nullptr,
                                workspace.data()));
        }));
        us[1].push_back(time_us(run_eigen));
    }
    frit_plan_destroy(plan);
    frit_context_destroy(context);
    if (!ours.x[knots - 1].isApprox(theirs.x[knots - 1], 1e-9)) {
        fputs("cpu_lqr: the trajectories differ\n", stderr);
        return 1;
    }
    puts("solver,least_us,median_us,p999_us");
    for (int i = 0; i < 2; i++) {
        std::sort(us[i].begin(), us[i].end());
        printf("%s,%.1f,%.1f,%.1f\n", i ? "eigen" : "frit", us[i][0], us[i][samples / 2],
               us[i][samples * 999 / 1000]);
    }
}

/* One LQR pass and one block-tridiagonal solve on one core (14 states, 7 controls, 32 knots): frit,
 * whose sizes arrive at run time, against the same recursions in fixed-size Eigen. Prints a CSV of
 * latencies. */
#include <frit/frit.h>

#include <Eigen/Cholesky>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace
{

constexpr int n = 14, m = 7, knots = 32, samples = 5000, most_operands = 7;

template <int rows, int cols> using Matrix = Eigen::Matrix<double, rows, cols>;

struct {
    Matrix<n, n> A[knots - 1], Q[knots];
    Matrix<n, m> B[knots - 1];
    Matrix<m, m> R[knots - 1];
    Matrix<n, 1> q[knots], d[knots];
    Matrix<m, 1> r[knots - 1];
} lq;

// The block-tridiagonal system has lq.A below these, and lq.q on the right.
Matrix<n, n> diagonal[knots];

struct Trajectory {
    Matrix<n, 1> x[knots];
    Matrix<m, 1> u[knots - 1];
} ours, theirs;

void make_problem()
{
    for (int k = 0; k < knots; k++) {
        lq.Q[k].setIdentity();
        diagonal[k] = 4 * Matrix<n, n>::Identity();
        lq.q[k].setRandom();
        lq.d[k].setRandom();
        if (k == knots - 1) break;
        lq.A[k] = Matrix<n, n>::Identity() + 0.1 * Matrix<n, n>::Random();
        lq.B[k].setRandom();
        lq.R[k].setIdentity();
        lq.r[k].setRandom();
    }
}

void lqr_by_eigen()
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

void sweep_by_eigen()
{
    static Eigen::LLT<Matrix<n, n>> F[knots];
    static Matrix<n, n> G[knots - 1];
    for (int k = 0; k < knots; k++) {
        Matrix<n, n> left = diagonal[k];
        theirs.x[k] = lq.q[k];
        if (k > 0) {
            left.noalias() -= G[k - 1] * G[k - 1].transpose();
            theirs.x[k].noalias() -= G[k - 1] * theirs.x[k - 1];
        }
        F[k].compute(left).matrixL().solveInPlace(theirs.x[k]);
        if (k == knots - 1) break;
        G[k] = lq.A[k];
        F[k].matrixU().solveInPlace<Eigen::OnTheRight>(G[k]);
    }
    for (int k = knots - 1; k >= 0; k--) {
        if (k < knots - 1) theirs.x[k].noalias() -= G[k].transpose() * theirs.x[k + 1];
        F[k].matrixU().solveInPlace(theirs.x[k]);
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
    fprintf(stderr, "cpu_latency: %s\n", frit_last_error());
    exit(1);
}

template <typename F> double time_us(F f)
{
    auto start = std::chrono::steady_clock::now();
    f();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
}

// Times both in turn, once frit has planned, and prints a row for each.
void compare(const char *operation, std::vector<frit_array> given, std::vector<frit_array> wanted,
             void (*eigen)())
{
    const frit_array *inputs[most_operands] = {}, *outputs[most_operands] = {};
    void *input_data[most_operands] = {}, *output_data[most_operands] = {};
    for (size_t i = 0; i < given.size(); i++) {
        inputs[i] = &given[i];
        input_data[i] = given[i].data;
    }
    for (size_t i = 0; i < wanted.size(); i++) {
        outputs[i] = &wanted[i];
        output_data[i] = wanted[i].data;
    }
    frit_context *context;
    frit_plan *plan;
    check(frit_context_create("cpu", &context));
    check(
        frit_plan_create(context, frit_operation_find(operation), inputs, outputs, nullptr, &plan));
    std::vector<char> workspace(frit_plan_workspace(plan));

    std::vector<double> us[2];
    for (int s = 0; s < samples; s++) {
        us[0].push_back(time_us([&] {
            check(frit_plan_run(plan, nullptr, 1, input_data, output_data, nullptr,
                                workspace.data()));
        }));
        us[1].push_back(time_us(eigen));
    }
    frit_plan_destroy(plan);
    frit_context_destroy(context);
    for (int k = 0; k < knots; k++) {
        if (ours.x[k].isApprox(theirs.x[k], 1e-9)) continue;
        fprintf(stderr, "cpu_latency: the results of %s differ\n", operation);
        exit(1);
    }
    for (int i = 0; i < 2; i++) {
        std::sort(us[i].begin(), us[i].end());
        printf("%s,%s,%.1f,%.1f,%.1f\n", operation, i ? "eigen" : "frit", us[i][0],
               us[i][samples / 2], us[i][samples * 999 / 1000]);
    }
}

} // namespace

int main()
{
    make_problem();
    puts("op,solver,least_us,median_us,p999_us");
    compare("lqr",
            {describe(lq.A), describe(lq.B), describe(lq.Q), describe(lq.R), describe(lq.q),
             describe(lq.r), describe(lq.d)},
            {describe(ours.x), describe(ours.u)}, lqr_by_eigen);
    compare("solve_block_tridiagonal", {describe(diagonal), describe(lq.A), describe(lq.q)},
            {describe(ours.x)}, sweep_by_eigen);
}

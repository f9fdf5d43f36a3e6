// frit works on Eigen's own storage, and gives Eigen's answers.
#include <Eigen/Dense>
#include <cassert>

#include <frit/device.h>

int main()
{
    Eigen::Quaterniond a(0.5, 0.1, -0.7, 0.5), b = Eigen::Quaterniond(-1, 2, 3, 4).normalized(), q;
    assert(a.coeffs()[3] == 0.5 && a.coeffs()[0] == 0.1);
    frit_quat_mul(a.coeffs().data(), b.coeffs().data(), q.coeffs().data());
    assert(q.isApprox(a * b));
    frit_quat_slerp(a.coeffs().data(), b.coeffs().data(), 0.3, q.coeffs().data());
    assert(q.isApprox(a.slerp(0.3, b)));

    Eigen::Matrix3d R, V;
    frit_quat_to_rot(a.coeffs().data(), R.data());
    assert(R.isApprox(a.toRotationMatrix()));
    R = Eigen::AngleAxisd(-3, Eigen::Vector3d::UnitX());
    frit_rot_to_quat(R.data(), q.coeffs().data());
    assert(q.w() > 0 && q.coeffs().isApprox(-Eigen::Quaterniond(R).coeffs()));

    Eigen::Vector3d x(1, 2, 3), y;
    Eigen::Isometry3d X = Eigen::Translation3d(4, 5, 6) * a;
    frit_se3_apply(X.data(), x.data(), y.data());
    assert(y.isApprox(X * x));

    Eigen::Matrix3d A = R + R.transpose() + x * x.transpose();
    frit_eig3(A.data(), y.data(), V.data());
    assert(y.isApprox(Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(A).eigenvalues()));
    frit_svd3(A.data(), R.data(), y.data(), V.data());
    assert(y.isApprox(A.jacobiSvd().singularValues()));
}

/* What GLASS answers while compiling. */
#include <glass-nvidia.cuh>

#include <limits>
#include <type_traits>

DEFINE_NVIDIA_GEMM(4, 4, 4)
DEFINE_NVIDIA_GEMM_BATCHED_BLOCKDIM_LAYOUT_TRANSB_PREC_SM(4, 4, 4, 2, 64, 0, 0, 0, double, 900)
DEFINE_NVIDIA_GEMV_BLOCKDIM_LAYOUT(4, 4, 64, 0, 0, 0)
DEFINE_NVIDIA_GELS_BLOCKDIM_PREC_SM(4, 4, 1, 64, double, 900)

/* These names are the user's. */
int block, cgrps;

template <typename T> struct scratch_sizes {
    static constexpr size_t one = sizeof(T);
    static constexpr uint32_t dims[] = {3, 5};

    static_assert(glass::reduce_fast_scratch_bytes<T>(33) == 2 * one);
    static_assert(glass::block::dot_fast_scratch_bytes<T>(256) == 8 * one);
    static_assert(glass::argreduce_scratch_bytes<T>(33) == 33 * (one + 4));
    static_assert(glass::iamax_scratch_bytes<T>(33) == 33 * (one + 4));
    static_assert(glass::argreduce_fast_scratch_bytes<T>(33) == 2 * (one + 4));
    static_assert(glass::iamax_fast_scratch_bytes<T>(33) == 2 * (one + 4));
    static_assert(glass::softmax_scratch_bytes<T>(5) == 5 * one);
    static_assert(glass::trmv_scratch_bytes<T>(5) == 5 * one);
    static_assert(glass::ldlt_scratch_bytes<T>(5) == 6 * one);
    static_assert(glass::inv_scratch_bytes<T>(5) == 11 * one);
    static_assert(glass::inv_pivoted_scratch_bytes<T>(5) == 16 * one);
    static_assert(glass::inv_dense_scratch_bytes<T>(5) == 15 * one);
    static_assert(glass::inv_fused_scratch_bytes<T>(2, dims) == 18 * one);
    static_assert(glass::syev_scratch_bytes<T>(5) == 34 * one);
    static_assert(glass::eig_clamp_scratch_bytes<T>(5) == 64 * one);
    static_assert(glass::eigh_scratch_bytes<T, 5>() == 31 * one);
    static_assert(glass::psd_project_scratch_bytes<T, 5>() == 61 * one);
    static_assert(glass::congruence_scratch_bytes<T, 5, 3>() == 15 * one);
    static_assert(glass::congruence_accum_scratch_bytes<T, 5, 3>() == 30 * one);
    static_assert(glass::riccati_scratch_bytes<T, 5, 3>() == 24 * one);
    static_assert(glass::gn_step_scratch_bytes<T, 5>() == 25 * one);
    static_assert(glass::bdsv_scratch_bytes<T, 5>() == 50 * one);
    static_assert(glass::pcg_scratch_bytes<T, 2, 3>(33) == 52 * one);
    static_assert(glass::syev_eps<T>() == std::numeric_limits<T>::epsilon());
    static_assert(glass::block::syev_eps<T>() == glass::syev_eps<T>());
    static_assert(glass_gemm_dispatch_smem<T>(4, 5) == 72 * one);
    static_assert(glass_gemm_dispatch_smem<T>(32, 5) == 0);
    static_assert(glass::nvidia::reduce_scratch_bytes<T>() <= 24 * one);
    static_assert(glass::nvidia::warp_reduce_scratch_bytes<T>() <= one);
};

/* Whether frit's workspace fits in GLASS's scratch, at each size up to n. */
template <typename T, unsigned n> constexpr bool work_fits()
{
    constexpr size_t one = sizeof(T);
    constexpr unsigned k = n % 7 + 1;
    static_assert(FRIT_INV_WORK(n) * sizeof(int) <= glass::inv_scratch_bytes<T>(n));
    static_assert(FRIT_SYEV_WORK(n) * one <= glass::syev_scratch_bytes<T>(n));
    static_assert(FRIT_SYEV_WORK(n) * one <= glass::eigh_scratch_bytes<T, n>());
    static_assert(FRIT_EIG_CLAMP_WORK(n) * one <= glass::eig_clamp_scratch_bytes<T>(n));
    static_assert(FRIT_EIG_CLAMP_WORK(n) * one <= glass::psd_project_scratch_bytes<T, n>());
    static_assert(FRIT_CONGRUENCE_WORK(n, k) * one <= glass::congruence_scratch_bytes<T, n, k>());
    static_assert(FRIT_BILINEAR_WORK(n, k) * one <= glass::congruence_scratch_bytes<T, n, k>());
    static_assert(FRIT_RICCATI_GAIN_WORK(n, k) * one <= glass::riccati_scratch_bytes<T, n, k>());
    static_assert(n * n * one <= glass::gn_step_scratch_bytes<T, n>());
    static_assert((FRIT_PCG_WORK(n, k) + 8) * one <= glass::pcg_scratch_bytes<T, k, n>(256));
    if constexpr (n > 1) work_fits<T, n - 1>();
    return true;
}

static_assert(work_fits<float, 64>() && work_fits<double, 64>());

/* T may be deduced, and some forms serve the host. */
__device__ void deduce(float *x, const float *y, float *s, unsigned *index)
{
    glass::axpby(4, 1.0f, y, 2.0f, x, x);
    glass::block::gemm(2, 2, 2, 1.0f, y, y, x);
    glass::argmin(4, y, index, s);
    glass::inv(2, 2, 2, x, x + 8, s);
    glass::thread::quat_normalize(x, x);
}

__host__ double on_the_host(double x)
{
    double c, s, r;
    glass::block::rotg(x, 1.0, &c, &s, &r);
    return glass::angle_wrap(r) + glass::clamp_unit(c);
}

template <typename T> struct advice {
    using op = glass::op;
    static constexpr glass::execution_plan plan = glass::recommend<op::posv, T, 32>();

    static_assert(plan.implementation == glass::family::native && plan.shared_bytes == 0);
    static_assert(plan.execution_scope == glass::scope::warp);
    static_assert(plan.block_threads == 32 * plan.problems_per_block);
    static_assert(plan.problems_per_block == glass::suggested_warps_per_block<op::ldltsv, 32, T>());
    static_assert(glass::recommend<op::gemm, T, 8, 8, 8>(glass::dependency_set::mathdx, 870)
                      .block_threads != glass::execution_plan::dynamic_requirement);
    static_assert(glass::suggested_backend<op::chol, 128, T, 900>() == glass::backend::block);
    static_assert(glass::suggested_backend<op::eig3, 3, T>() == glass::backend::thread);
    static_assert(glass::suggested_backend_rect_gemv<6, 16, T>() ==
                  glass::suggested_backend<op::gemv, 16, T>());
    static_assert(glass::suggested_backend_rect_gemm<6, 64, 7, T>() ==
                  glass::suggested_backend<op::gemm, 64, T>());
    static_assert(glass::suggested_block_threads<op::gemm, 64, T>() % 32 == 0);
    static_assert(glass::suggested_threads_per_block<op::dot>() >= 32);
    static_assert(!glass::suggested_use_reduced<4, 64, 256>());
    static_assert(glass::dispatch_body(op::potrf, 7, sizeof(T) == 8) == glass::body::warp_in_block);
    static_assert(glass::dispatch_body(op::gemm, 7, sizeof(T) == 8, 900) == glass::body::block);
};

namespace nvidia = glass::nvidia;

template <typename T> struct without_a_vendor {
    static_assert(!GLASS_HAVE_CUBLASDX && !GLASS_HAVE_CUSOLVERDX && GLASS_HAVE_CUSOLVERDX_THREAD);
    static_assert(std::is_same_v<nvidia::block::layout, nvidia::layout>);
    static_assert(!nvidia::should_use_cublasdx<T, 4, 5, 3>() &&
                  !nvidia::should_use_cublasdx_gemv<T, 4, 5>());
    static_assert(!nvidia::should_use_cublasdx_gemv_strided<T, 4, 5, 6>());
    static_assert(!nvidia::should_use_cublasdx_gemm_strided<T, 4, 5, 3, 6, 6>());
    static_assert(!nvidia::should_use_cublasdx_batched<T, 4, 5, 3, 2>());
    static_assert(nvidia::gemm_scratch_bytes<T, 4, 5, 3>() + nvidia::gemv_scratch_bytes<T, 4, 5>() +
                      nvidia::gemm_strided_scratch_bytes<T, 4, 5, 3, 6, 6>() +
                      nvidia::gemv_strided_scratch_bytes<T, 4, 5, 6>() +
                      nvidia::gemm_batched_scratch_bytes<T, 4, 5, 3, 2>() ==
                  0);
    static_assert(nvidia::gemm_threads<T, 4, 5, 3, 96>() == 96 &&
                  nvidia::gemv_threads<T, 4, 5>() == 32);
    static_assert(nvidia::gemm_batched_1d_threads<T, 4, 4, 4, 3, 16>() == 48);
    static_assert(nvidia::gemm_min_block_threads<T, 4, 5, 3>() ==
                  nvidia::gemv_min_block_threads<T, 4, 5>());
    static_assert(nvidia::gemm_block_threads_valid<T, 4, 5, 3, 33>());
    static_assert(!nvidia::gemv_block_threads_valid<T, 4, 5, 2048>());
    static_assert(nvidia::gemm_batched_1d_block_threads_valid<T, 4, 4, 4, 3, 16, 48>());
    static_assert(nvidia::potrf_scratch_bytes<T, 4>() == nvidia::gels_scratch_bytes<T, 4, 3, 2>());
    static_assert(nvidia::block::posv_threads<T, 4, 2, 64>() == 64);

    __host__ __device__ void print()
    {
        nvidia::print_dispatch<T, 4, 5, 3>();
        nvidia::print_dispatch_gemv<T, 4, 5>();
        nvidia::print_dispatch_gemv_strided<T, 4, 5>();
        nvidia::print_dispatch_gemm_strided<T, 4, 5, 3>();
        nvidia::print_dispatch_batched<T, 4, 5, 3, 2>();
    }

    __device__ T through_the_block(T *x)
    {
        return glass::block::warp::nrm2<T, 4>(x) + glass::block::thread::nrm2<T, 4>(x);
    }
};

template struct scratch_sizes<float>;
template struct scratch_sizes<double>;
template struct advice<float>;
template struct advice<double>;
template struct without_a_vendor<float>;
template struct without_a_vendor<double>;

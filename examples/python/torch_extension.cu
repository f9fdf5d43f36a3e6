/* The kernel of raw_kernel.cu as the PyTorch operator torch.ops.arms.step. */
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include "raw_kernel.cu"

enum { LANES = 4, ARMS_IN_A_BLOCK = 32 }; /* as the kernel's team and its shared memory expect */

static std::tuple<at::Tensor, at::Tensor> launch(const at::Tensor &J, const at::Tensor &e,
                                                 double damping)
{
    int64_t count = J.size(0);
    TORCH_CHECK(J.sizes().equals({count, 6, 7}) && e.sizes().equals({count, 6}),
                "J must be (count, 6, 7) and e (count, 6)");
    TORCH_CHECK(J.device() == e.device(), "J and e must be on one device");
    TORCH_CHECK(count <= INT_MAX - ARMS_IN_A_BLOCK, "there are too many arms");

    c10::cuda::CUDAGuard on_their_device(J.device());
    at::Tensor packed_J = J.contiguous(), packed_e = e.contiguous();
    at::Tensor dq = at::empty({count, 7}, J.options());
    at::Tensor info = at::empty({count}, J.options().dtype(at::kInt));
    if (count == 0) return {dq, info};

    int blocks = (count + ARMS_IN_A_BLOCK - 1) / ARMS_IN_A_BLOCK;
    step<<<blocks, LANES * ARMS_IN_A_BLOCK, 0, c10::cuda::getCurrentCUDAStream()>>>(
        packed_J.data_ptr<float>(), packed_e.data_ptr<float>(), damping, dq.data_ptr<float>(),
        info.data_ptr<int>(), count);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return {dq, info};
}

TORCH_LIBRARY(arms, library)
{
    library.def("step(Tensor J, Tensor e, float damping) -> (Tensor, Tensor)");
    library.impl("step", c10::DispatchKey::CUDA, launch);
}

// Registers the scans as PyTorch operators, which run on the current stream.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/util/accumulate.h>
#include <torch/library.h>

#include "scans.hpp"

namespace {

scan_call call_for(const at::Tensor& x, std::int64_t dim, bool reverse) {
  TORCH_CHECK(x.is_cuda(), "myscan takes CUDA tensors");
  TORCH_CHECK(x.scalar_type() == at::kFloat || x.scalar_type() == at::kBFloat16, "myscan takes float32 or bfloat16");
  const std::int64_t length = x.size(dim);
  const auto inner = x.sizes().slice(c10::maybe_wrap_dim(dim, x.dim()) + 1);
  return {x.numel(),
          length,
          c10::multiply_integers(inner),
          x.scalar_type() == at::kBFloat16,
          reverse,
          c10::cuda::getCurrentCUDAStream(x.device().index())};
}

at::Tensor cumsum(const at::Tensor& x, std::int64_t dim, bool reverse) {
  const scan_call call = call_for(x, dim, reverse);
  const c10::cuda::CUDAGuard device(x.device());
  const at::Tensor in = x.contiguous();
  at::Tensor out = at::empty_like(in);
  enqueue_cumsum(call, in.const_data_ptr(), out.data_ptr());
  return out;
}

at::Tensor solve(const at::Tensor& a, const at::Tensor& b, const at::Tensor* start, std::int64_t dim) {
  const scan_call call = call_for(a, dim, start == nullptr);
  TORCH_CHECK(a.sizes() == b.sizes() && a.dtype() == b.dtype() && a.device() == b.device(),
              "a and b must have the same shape, type and device");
  const c10::cuda::CUDAGuard device(a.device());
  at::Tensor states;
  if (start != nullptr) {
    std::vector<std::int64_t> shape = a.sizes().vec();
    shape.erase(shape.begin() + c10::maybe_wrap_dim(dim, a.dim()));
    TORCH_CHECK(start->sizes() == shape && start->device() == a.device(),
                "the start state must have the device of a, and its shape without the scanned dimension");
    states = start->to(at::kFloat).contiguous();
  }
  const at::Tensor factors = a.contiguous();
  const at::Tensor terms = b.contiguous();
  at::Tensor out = at::empty_like(terms);
  enqueue_recurrence(call, factors.const_data_ptr(), terms.const_data_ptr(),
                     start != nullptr ? states.const_data_ptr<float>() : nullptr, out.data_ptr());
  return out;
}

at::Tensor recurrence(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start, std::int64_t dim) {
  return solve(a, b, &start, dim);
}

at::Tensor reverse_recurrence(const at::Tensor& a, const at::Tensor& b, std::int64_t dim) {
  return solve(a, b, nullptr, dim);
}

}  // namespace

TORCH_LIBRARY(myscan, library) {
  library.def("cumsum(Tensor x, int dim, bool reverse) -> Tensor");
  library.def("recurrence(Tensor a, Tensor b, Tensor start, int dim) -> Tensor");
  library.def("reverse_recurrence(Tensor a, Tensor b, int dim) -> Tensor");
}

TORCH_LIBRARY_IMPL(myscan, CUDA, library) {
  library.impl("cumsum", cumsum);
  library.impl("recurrence", recurrence);
  library.impl("reverse_recurrence", reverse_recurrence);
}

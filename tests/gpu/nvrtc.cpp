// Device code compiles at run time, with no host library.
#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <regex>
#include <string>
#include <vector>

namespace {

/// Returns the machine code for `source`, with these instances of its kernel templates.
std::string compile(const std::string& source, int architecture, const std::vector<std::string>& instances = {}) {
  const std::string target = "--gpu-architecture=sm_" + std::to_string(architecture);
  const char* const options[] = {"--std=c++17", target.c_str(), "-I" MYSCAN_INCLUDE, "-I" CUDA_INCLUDE "/cccl",
                                 "-I" CUDA_INCLUDE};
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "source.cu", 0, nullptr, nullptr) == NVRTC_SUCCESS);
  for (const std::string& name : instances) nvrtcAddNameExpression(program, name.c_str());
  const nvrtcResult result = nvrtcCompileProgram(program, std::size(options), options);

  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  INFO(log);
  REQUIRE(result == NVRTC_SUCCESS);
  REQUIRE(log.find("warning") == std::string::npos);

  nvrtcGetCUBINSize(program, &size);
  std::string code(size, '\0');
  nvrtcGetCUBIN(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

const char* const user_kernel = R"(
#include <myscan/block_scan.hpp>

extern "C" __global__ void positions(int* counts) {
  __shared__ myscan::block_scan_storage<int> storage;
  myscan::block_exclusive_scan(storage, counts[threadIdx.x], 0, cuda::std::plus<>{});
  myscan::warp_inclusive_scan(counts[blockDim.x + threadIdx.x], cuda::std::plus<>{}, myscan::init(1));
}
)";

const char* const jobs = R"(
using namespace myscan::detail;
using mode = scan_mode<float, float, scan_kind::exclusive>;
using keys = device::by_keys<int, const int*, cuda::std::equal_to<>>;
using sum = cuda::std::plus<>;
using keyed = device::scan_job<mode, const float*, float*, sum, init_value<float>, keys, none>;
using plain = device::scan_job<mode, const float*, float*, sum, init_iterator<float*>, device::single_segment, float*>;
using runs = device::run_test<cuda::std::equal_to<>, cuda::std::true_type>;
using encoding = device::select_job<int, const int*, runs, int*, device::run_lengths<int*, int>, int*>;
using counted = device::counted_segments<keys, int*>;
using summing = scan_mode<float, float, scan_kind::inclusive>;
using totalling = device::scan_job<summing, const float*, float*, sum, none, counted, none>;
using reduction = device::reduction_job<totalling, device::held_keys<int, int*>>;
using storing = device::reduction_job<totalling, device::stored_keys<int, const int*, int*>>;
using pair = cuda::std::pair<long, long>;
using offsets = device::by_offsets<device::ordered_offsets<const int*, false>>;
)";

const std::vector<std::string> engine_kernels = {
    "device::tile_kernel<device::scan_agent<keyed, tuned_for::latency>>",
    "device::tile_kernel<device::scan_agent<plain, tuned_for::throughput>>",
    "device::tile_kernel<device::axis::column_agent<plain, tuned_for::latency>>",
    "device::axis::rows_kernel<plain>",
    "device::axis::column_walk_kernel<plain>",
    "device::tile_kernel<device::select_agent<encoding, tuned_for::throughput>>",
    "device::tile_kernel<device::reduce_agent<reduction, tuned_for::latency>>",
    "device::tile_kernel<device::reduce_agent<storing, tuned_for::latency>>",
    "device::objects::scan_items<keyed>",
    "device::offset_flags_kernel<float, cuda::std::plus<>, 896, true, offsets, none, float*>",
    "device::key_flags_kernel<pair, const pair*, cuda::std::equal_to<>>",
    "device::copy_init_kernel<float, init_iterator<float*>>"};

}  // namespace

TEST_CASE("all device code compiles under NVRTC") {
  std::string source;
  const std::regex device_code("myscan/detail/(device|scan|objects|segments|axis|select)/(?!dispatch|overlap).*hpp");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(MYSCAN_INCLUDE)) {
    const std::string header = entry.path().lexically_relative(MYSCAN_INCLUDE).string();
    if (std::regex_match(header, device_code)) source += "#include <" + header + ">\n";
  }
  const std::string code = compile(source + user_kernel + jobs, 90, engine_kernels);
  for (const char* kernel : {"positions", "tile_kernel", "column_agent", "rows_kernel", "select_agent", "reduce_agent",
                             "stored_keys", "scan_items", "offset_flags_kernel"}) {
    CAPTURE(kernel);
    REQUIRE(code.find(kernel) != std::string::npos);
  }
}

TEST_CASE("warp and block scans work in a kernel that is compiled at run time") {
  cudaDeviceProp gpu{};
  if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) SKIP("there is no GPU");
  const std::string code = compile(user_kernel, 10 * gpu.major + gpu.minor);
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  REQUIRE(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0) == cudaSuccess);
  REQUIRE(cudaLibraryGetKernel(&kernel, library, "positions") == cudaSuccess);

  constexpr int threads = 200;
  std::vector<int> counts(2 * threads, 2);
  const std::size_t bytes = counts.size() * sizeof(int);
  void* data = nullptr;
  void* arguments[] = {static_cast<void*>(&data)};
  REQUIRE(cudaMalloc(&data, bytes) == cudaSuccess);
  REQUIRE(cudaMemcpy(data, counts.data(), bytes, cudaMemcpyDefault) == cudaSuccess);
  REQUIRE(cudaLaunchKernel(kernel, 1, threads, arguments, 0, nullptr) == cudaSuccess);
  REQUIRE(cudaMemcpy(counts.data(), data, bytes, cudaMemcpyDefault) == cudaSuccess);
  for (int t = 0; t < threads; ++t) {
    REQUIRE(counts[t] == 2 * t);
    REQUIRE(counts[threads + t] == 3 + 2 * (t % 32));
  }
  cudaFree(data);
  cudaLibraryUnload(library);
}

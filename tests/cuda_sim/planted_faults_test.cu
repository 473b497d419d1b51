#include <cufftXt.h>
#include <gtest/gtest.h>

#include "kernels/cuda/runtime/driver.h"

#include <bit>
#include <functional>
#include <numeric>
#include <thread>
#include <vector>

extern "C" void* __wrap_wick_cufft_function(const char* name);

// Plain CUDA programs, each right and then with a fault, to show that the simulation tells them apart.

namespace wick::sim {
namespace {

constexpr int kCount = 64;
using Floats = std::vector<float>;

Floats ascending() {
  Floats values(kCount);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

class DeviceArray {
 public:
  explicit DeviceArray(const Floats& values = ascending()) : count_(values.size()) {
    EXPECT_EQ(cudaMalloc(&data, count_ * sizeof(float)), cudaSuccess);
    EXPECT_EQ(cudaMemcpyAsync(data, values.data(), count_ * sizeof(float), cudaMemcpyHostToDevice), cudaSuccess);
    cudaDeviceSynchronize();
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data); }

  Floats read(cudaStream_t stream = nullptr) const {
    Floats values(count_);
    EXPECT_EQ(cudaMemcpyAsync(values.data(), data, count_ * sizeof(float), cudaMemcpyDeviceToHost, stream),
              cudaSuccess);
    cudaStreamSynchronize(stream);
    return values;
  }

  float* data = nullptr;

 private:
  size_t count_;
};

template <class... Parameters, class... Arguments>
cudaError_t start(void (*kernel)(Parameters...), dim3 grid, dim3 block, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class... Parameters, class... Arguments>
void run(void (*kernel)(Parameters...), int threads, const Arguments&... arguments) {
  ASSERT_EQ(start(kernel, 1, threads, arguments...), cudaSuccess);
  cudaDeviceSynchronize();
}

__global__ void negate(float* values) { values[threadIdx.x] = -values[threadIdx.x]; }

struct Wrapped {
  int padded;
  float* values;
};

__global__ void negate_wrapped(Wrapped wrapped) { negate(wrapped.values); }

/// Every thread gets what `writer` holds.
__global__ void broadcast(float* values, unsigned writer, bool has_barrier) {
  __shared__ float shared;
  if (threadIdx.x == writer) shared = values[writer];
  if (has_barrier) __syncthreads();
  values[threadIdx.x] = shared;
}

__global__ void add_neighbour(float* values, unsigned active) {
  if (threadIdx.x >= active) return;
  const unsigned other = __shfl_xor_sync(~0U, static_cast<unsigned>(values[threadIdx.x]), 1);
  values[threadIdx.x] += static_cast<float>(other);
}

__global__ void wait_in_half_a_block() {
  if (threadIdx.x < blockDim.x / 2) __syncthreads();
}

TEST(PlantedFault, AMissingBarrierGivesWrongValuesInOneOrderOfThreadsOrTheOther) {
  float value = 0;
  const auto is_right = [&value](unsigned writer, bool has_barrier) {
    Floats values(kCount);
    values[writer] = ++value;
    const DeviceArray array(values);
    run(broadcast, kCount, array.data, writer, has_barrier);
    return array.read() == Floats(kCount, value);
  };
  for (const unsigned writer : {0, kCount - 1}) {
    EXPECT_TRUE(is_right(writer, true) && is_right(writer, true));
    EXPECT_FALSE(is_right(writer, false) && is_right(writer, false));
  }
}

TEST(PlantedFaultDeathTest, ABarrierOrAShuffleThatSomeThreadsMiss) {
  const DeviceArray array;
  run(add_neighbour, kCount, array.data, kCount);
  EXPECT_EQ(array.read()[kCount - 1], (2 * kCount) - 1);
  EXPECT_DEATH(run(add_neighbour, kCount, array.data, kCount - 2), "deadlock: 0 threads wait at a barrier and 30 at a");
  EXPECT_DEATH(run(wait_in_half_a_block, kCount), "deadlock: 32 threads wait at a barrier");
}

TEST(PlantedFaultDeathTest, AnOverrun) {
  const DeviceArray array;
  run(negate, kCount, array.data);
  EXPECT_EQ(array.read().back(), -kCount);
  EXPECT_DEATH(run(negate, kCount + 1, array.data), "overran an allocation of 256 bytes|use-after-poison");
  Floats host(kCount + 1);
  EXPECT_DEATH(cudaMemcpyAsync(host.data(), array.data, host.size() * sizeof(float), cudaMemcpyDeviceToHost),
               "a copy overruns an allocation of 256 bytes");
}

TEST(PlantedFaultDeathTest, AHostPointerInAKernel) {
  Floats host = ascending();
  const DeviceArray array;
  run(negate_wrapped, kCount, Wrapped{1, array.data});
  EXPECT_EQ(array.read().front(), -1);
  EXPECT_DEATH(run(negate, kCount, host.data()), "a kernel was given the host pointer");
  EXPECT_DEATH(run(negate_wrapped, kCount, Wrapped{1, host.data()}), "");
}

TEST(PlantedFaultDeathTest, ADevicePointerOnTheHost) {
  const DeviceArray array;
  EXPECT_DEATH(std::printf("%f", *array.data), "");
}

TEST(PlantedFaultDeathTest, MemoryThatIsFreedOrOnAnotherDevice) {
  float* freed = DeviceArray().data;
  EXPECT_DEATH(run(negate, kCount, freed), "freed or was never allocated");
  const DeviceArray array;
  cudaSetDevice(1);
  EXPECT_DEATH(run(negate, kCount, array.data), "on device 1 was given memory of device 0");
  EXPECT_DEATH(run(negate_wrapped, kCount, Wrapped{1, array.data}), "");
  cudaSetDevice(0);
}

TEST(PlantedFault, AMissingSynchronisationReadsStaleMemory) {
  const DeviceArray array;
  Floats host(kCount);
  cudaMemcpyAsync(host.data(), array.data, kCount * sizeof(float), cudaMemcpyDeviceToHost);
  EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
  EXPECT_EQ(host, Floats(kCount));
  cudaStreamSynchronize(nullptr);
  EXPECT_EQ(host, ascending());
}

TEST(PlantedFault, AMissingWaitBetweenStreamsReadsStaleMemory) {
  const DeviceArray array;
  cudaStream_t side = nullptr;
  cudaEvent_t negated = nullptr;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&negated, cudaEventDisableTiming);
  start(negate, 1, kCount, array.data);
  cudaEventRecord(negated, nullptr);
  EXPECT_EQ(array.read(side).front(), 1);
  cudaStreamWaitEvent(side, negated, 0);
  EXPECT_EQ(array.read(side).front(), -1);
  cudaEventDestroy(negated);
}

TEST(PlantedFault, ALaunchBeyondTheLimitsIsRefused) {
  const DeviceArray array;
  EXPECT_EQ(start(negate, 0, kCount, array.data), cudaErrorInvalidConfiguration);
  EXPECT_EQ(start(negate, dim3(1, 65536), kCount, array.data), cudaErrorInvalidConfiguration);
  EXPECT_EQ(start(negate, 1, dim3(64, 32), array.data), cudaErrorInvalidConfiguration);
}

TEST(PlantedFault, ACaptureThatWaitsOrAllocatesIsSpoilt) {
  const DeviceArray array;
  cudaStream_t side = nullptr;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaGraph_t graph = nullptr;
  const auto capture = [&](const std::function<void()>& also) {
    cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal);
    const cudaLaunchConfig_t config{1, kCount, 0, side, nullptr, 0};
    cudaLaunchKernelEx(&config, negate, array.data);
    also();
    return cudaStreamEndCapture(side, &graph);
  };
  void* block = nullptr;
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  EXPECT_EQ(capture([&] { cudaStreamSynchronize(side); }), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(capture([&] { cudaStreamQuery(side); }), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(capture([] { cudaDeviceSynchronize(); }), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(capture([&] { cudaMalloc(&block, 1); }), cudaErrorStreamCaptureInvalidated);

  ASSERT_EQ(capture([] {}), cudaSuccess);
  EXPECT_EQ(array.read(side).front(), 1);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, side);
  EXPECT_EQ(array.read(side).front(), -1);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

TEST(PlantedFault, AnotherThreadsWaitForTheDeviceSpoilsEvenARelaxedCapture) {
  cudaStream_t side = nullptr;
  cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  cudaStreamBeginCapture(side, cudaStreamCaptureModeRelaxed);
  std::jthread([] { EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported); }).join();
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(side, &graph), cudaErrorStreamCaptureInvalidated);
}

#define WICK_STAND_IN(name) reinterpret_cast<decltype(&(name))>(__wrap_wick_cufft_function(#name))

TEST(PlantedFaultDeathTest, APlanThatIsDestroyedBeforeItsWorkHasRun) {
  const DeviceArray signal({1, 0, 2, 0});
  const auto transform = [&signal](bool waits) {
    cufftHandle plan = 0;
    long long length = 2;
    size_t workspace = 0;
    const DeviceArray spectrum({0, 0, 0, 0});
    WICK_STAND_IN(cufftCreate)(&plan);
    WICK_STAND_IN(cufftMakePlanMany64)(plan, 1, &length, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1, &workspace);
    WICK_STAND_IN(cufftXtExec)(plan, signal.data, spectrum.data, CUFFT_FORWARD);
    if (waits) cudaDeviceSynchronize();
    WICK_STAND_IN(cufftDestroy)(plan);
    return spectrum.read()[0];
  };
  EXPECT_EQ(transform(true), 3);
  EXPECT_DEATH(transform(false), "a cuFFT plan was destroyed before");
}

TEST(PlantedFaultDeathTest, MemoryThatIsNotYetAccessibleOrNoLongerMapped) {
  constexpr size_t kPage = size_t{2} << 20;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr address = 0;
  CUmemGenericAllocationHandle memory = 0;
  ASSERT_EQ(WICK_DRIVER_FUNCTION(cuMemAddressReserve)(&address, 2 * kPage, 0, 0, 0), CUDA_SUCCESS);
  EXPECT_EQ(WICK_DRIVER_FUNCTION(cuMemCreate)(&memory, kPage / 2, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  ASSERT_EQ(WICK_DRIVER_FUNCTION(cuMemCreate)(&memory, kPage, &properties, 0), CUDA_SUCCESS);
  ASSERT_EQ(WICK_DRIVER_FUNCTION(cuMemMap)(address, kPage, 0, memory, 0), CUDA_SUCCESS);
  WICK_DRIVER_FUNCTION(cuMemRelease)(memory);
  float* const last = std::bit_cast<float*>(address + kPage) - kCount;
  EXPECT_DEATH(run(negate, kCount, last), "freed or was never allocated");
  ASSERT_EQ(WICK_DRIVER_FUNCTION(cuMemSetAccess)(address, kPage, &access, 1), CUDA_SUCCESS);
  run(negate, kCount, last);
  EXPECT_DEATH(run(negate, kCount + 1, last), "");
  const auto unmap_early = [&] {
    start(negate, 1, kCount, last);
    WICK_DRIVER_FUNCTION(cuMemUnmap)(address, kPage);
    cudaDeviceSynchronize();
  };
  EXPECT_DEATH(unmap_early(), "");
  EXPECT_EQ(WICK_DRIVER_FUNCTION(cuMemUnmap)(address, kPage), CUDA_SUCCESS);
  EXPECT_EQ(WICK_DRIVER_FUNCTION(cuMemAddressFree)(address, 2 * kPage), CUDA_SUCCESS);
}

}  // namespace
}  // namespace wick::sim

#include <array>
#include <cstdint>
#include <mutex>
#include <string>

#include "runtime/cuda_check.hpp"
#include "runtime/device.hpp"
#include "uniq/detail/device.hpp"
#include "uniq/errors.hpp"

namespace uniq {
namespace {

std::string cuda_version(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

GpuInfo unavailable(const std::string& reason) {
  cudaGetLastError();
  return {.reason = reason};
}

GpuInfo probe() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  // The runtime reports a missing driver and an old one with the same code.
  if (status == cudaErrorInsufficientDriver && driver != 0) {
    return unavailable("the NVIDIA driver supports CUDA " + cuda_version(driver) +
                       ", but this build needs " + cuda_version(CUDART_VERSION) +
                       "; update the driver");
  }
  if (status == cudaErrorInsufficientDriver) {
    return unavailable("no GPU: there is no NVIDIA driver");
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && devices == 0)) {
    return unavailable("no GPU: the NVIDIA driver finds no device");
  }

  int device = 0;
  cudaDeviceProp properties{};
  cudaError_t failure = status;
  if (failure == cudaSuccess) failure = cudaGetDevice(&device);
  if (failure == cudaSuccess) failure = cudaGetDeviceProperties(&properties, device);
  if (failure != cudaSuccess) {
    return unavailable(std::string("CUDA does not start: ") + cudaGetErrorString(failure));
  }
  if (10 * properties.major + properties.minor < UNIQ_LEAST_ARCHITECTURE) {
    return unavailable(std::string(properties.name) + " is older than architecture " +
                       std::to_string(UNIQ_LEAST_ARCHITECTURE) +
                       ", the least in this build; see CMAKE_CUDA_ARCHITECTURES");
  }
  return {.available = true,
          .name = properties.name,
          .driver = "CUDA " + cuda_version(driver),
          .memory_bytes = properties.totalGlobalMem};
}

/// cudaMalloc and cudaFree can take longer than a whole call, so freed blocks are kept for reuse,
/// up to the card's memory divided by this number. CUDA releases them when another allocation in
/// the process needs the memory.
constexpr std::size_t kept_share = 8;

/// A device's memory pool, which lives as long as the process. Both members are null on a device
/// without memory pools.
struct Heap {
  cudaMemPool_t pool = nullptr;
  cudaStream_t stream = nullptr;  ///< Only for allocating and freeing.
};

Heap make_heap(int device) {
  constexpr const char* what = "making a memory pool";
  Heap heap;
  int supported = 0;
  gpu::check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device), what);
  if (supported == 0) return heap;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  std::uint64_t kept = gpu_info().memory_bytes / kept_share;
  gpu::check(cudaMemPoolCreate(&heap.pool, &properties), what);
  gpu::check(cudaMemPoolSetAttribute(heap.pool, cudaMemPoolAttrReleaseThreshold, &kept), what);
  gpu::check(cudaStreamCreateWithFlags(&heap.stream, cudaStreamNonBlocking), what);
  return heap;
}

Heap heap_of(int device) {
  constexpr std::size_t max_devices = 256;
  static std::array<std::once_flag, max_devices> made;
  static std::array<Heap, max_devices> heaps;
  std::call_once(made.at(device), [&] { heaps.at(device) = make_heap(device); });
  return heaps.at(device);
}

}  // namespace

const GpuInfo& gpu_info() {
  static const GpuInfo info = probe();
  return info;
}

void gpu::check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string message = std::string(what) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw DeviceError(message);
}

void* detail::device_allocate(std::size_t bytes) {
  if (!gpu_info().available) throw Unavailable(gpu_info().reason);
  void* data = nullptr;
  int device = 0;
  gpu::check(cudaGetDevice(&device), "finding the current device");
  const Heap heap = heap_of(device);
  const cudaError_t status = heap.pool != nullptr
                                 ? cudaMallocFromPoolAsync(&data, bytes, heap.pool, heap.stream)
                                 : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  gpu::check(status, "allocating device memory");
  if (heap.pool != nullptr) device_synchronize({heap.stream});  // Now any stream may use it.
  return data;
}

void detail::device_free(void* data) {
  // The calls below fail during a graph capture, and once CUDA has shut down or lost the context.
  // Their errors are cleared, or the next call would report them as its own.
  const auto succeeds = [](cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();
    return status == cudaSuccess;
  };
  int current = 0;
  cudaPointerAttributes owner{};
  if (!succeeds(cudaGetDevice(&current)) || !succeeds(cudaPointerGetAttributes(&owner, data))) {
    return;
  }
  if (owner.device != current) succeeds(cudaSetDevice(owner.device));
  if (const Heap heap = heap_of(owner.device); heap.pool != nullptr) {
    succeeds(cudaDeviceSynchronize());
    succeeds(cudaFreeAsync(data, heap.stream));
  } else {
    succeeds(cudaFree(data));
  }
  if (owner.device != current) succeeds(cudaSetDevice(current));
}

void detail::device_copy(void* to, Memory to_memory, const void* from, Memory from_memory,
                         std::size_t bytes, Stream stream) {
  cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
  if (from_memory == Memory::host) kind = cudaMemcpyHostToDevice;
  if (to_memory == Memory::host) kind = cudaMemcpyDeviceToHost;
  gpu::check(cudaMemcpyAsync(to, from, bytes, kind, gpu::native(stream)), "copying");
  device_synchronize(stream);
}

void detail::device_clear(void* data, std::size_t bytes, Stream stream) {
  gpu::check(cudaMemsetAsync(data, 0, bytes, gpu::native(stream)), "clearing");
}

void detail::device_check_clean() {
  gpu::check(cudaGetLastError(), "a CUDA call before this one left an error");
}

void detail::device_synchronize(Stream stream) {
  gpu::check(cudaStreamSynchronize(gpu::native(stream)), "running on the device");
}

bool detail::device_is_capturing(Stream stream) {
  cudaStreamCaptureStatus status{};
  gpu::check(cudaStreamIsCapturing(gpu::native(stream), &status), "asking about the stream");
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace uniq

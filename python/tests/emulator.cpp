// A second module in the file of the emulated `_core`, from which doubles/cupy.py builds its GPU.
#include "emulator.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>

#include <bit>
#include <vector>

#include "uniq/memory.hpp"

namespace {

namespace nb = nanobind;

/// The same elements, labelled as lying on another device. The emulator's memory is the host's.
nb::ndarray<nb::array_api> relabel(const nb::ndarray<>& array, int device_type, int device) {
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  const nb::capsule owner(new nb::ndarray<>(array),
                          [](void* kept) noexcept { delete static_cast<nb::ndarray<>*>(kept); });
  return {array.data(),       shape.size(),  shape.data(), owner,
          array.stride_ptr(), array.dtype(), device_type,  device};
}

nb::ndarray<nb::numpy, std::uint8_t> allocate(std::size_t bytes) {
  auto* memory = new uniq::Allocation(uniq::Memory::device, bytes + 1);
  const nb::capsule owner(memory,
                          [](void* kept) noexcept { delete static_cast<uniq::Allocation*>(kept); });
  return {reinterpret_cast<std::uint8_t*>(memory->data()), {bytes}, owner};
}

}  // namespace

NB_MODULE(_emulator, module) {
  module.def("relabel", relabel);
  module.def("allocate", allocate);
  module.def("allocated_bytes", uniq::emulator::allocated_bytes);
  module.def("new_stream", [] {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return std::bit_cast<std::uintptr_t>(stream);
  });
  module.def("submit", [](std::uintptr_t stream, const std::function<void()>& work) {
    uniq::emulator::submit(std::bit_cast<cudaStream_t>(stream), work);
  });
  module.def("synchronize", [](std::uintptr_t stream) {
    cudaStreamSynchronize(std::bit_cast<cudaStream_t>(stream));
  });
}

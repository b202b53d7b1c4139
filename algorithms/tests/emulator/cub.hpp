// Takes the place of cuda/device/cub.hpp. It refuses what CUB 3 would get wrong in silence, and
// spoils whatever CUB may overwrite. So it tests our use of CUB, not CUB.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include "emulator.hpp"
#include "uniq/memory.hpp"

namespace uniq::emulator {

struct Range {
  template <class T>
  Range(const T* data, std::size_t count)
      : begin(reinterpret_cast<const std::byte*>(data)), bytes(count * sizeof(T)) {}

  const std::byte* begin;
  std::size_t bytes;
};

inline const char* check_ranges(const DeviceAccess& device, std::initializer_list<Range> ranges) {
  for (const Range& range : ranges) {
    if (range.bytes == 0) continue;
    if (!device.holds(range.begin, range.bytes)) return "a range is not within device memory";
    for (const Range& other : ranges) {
      if (&other != &range && other.bytes > 0 && range.begin < other.begin + other.bytes &&
          other.begin < range.begin + range.bytes) {
        return "two ranges overlap";
      }
    }
  }
  return nullptr;
}

/// Null storage asks for the size, which depends on the call's `work`. `run` is given the storage.
template <class Run>
const char* with_storage(void* storage, std::size_t& bytes, std::size_t work, Run run) {
  const std::size_t needed = 256 + work / 8;
  if (storage == nullptr) {
    bytes = needed;
    return nullptr;
  }
  const DeviceAccess device;
  if (bytes < needed || !device.holds(storage, needed)) return "the temporary storage is too small";
  std::memset(storage, 0xef, needed);
  return run(device, Range(static_cast<std::byte*>(storage), needed));
}

}  // namespace uniq::emulator

// NOLINTBEGIN(readability-identifier-naming): the names are CUB's.
namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}
  T* Current() const { return d_buffers.at(selector); }
  T* Alternate() const { return d_buffers.at(selector ^ 1); }

  std::array<T*, 2> d_buffers;
  int selector = 0;
};

struct DeviceRadixSort {
  template <class Key, class Value>
  static const char* SortPairs(void* storage, std::size_t& bytes, DoubleBuffer<Key>& keys,
                               DoubleBuffer<Value>& values, int size, int begin_bit, int end_bit,
                               uniq::Stream /*stream*/) {
    return sort(storage, bytes, keys, values, size, size, begin_bit, end_bit);
  }

  template <class Key>
  static const char* SortKeys(void* storage, std::size_t& bytes, DoubleBuffer<Key>& keys, int size,
                              int begin_bit, int end_bit, uniq::Stream /*stream*/) {
    DoubleBuffer<char> none(nullptr, nullptr);
    return sort(storage, bytes, keys, none, size, 0, begin_bit, end_bit);
  }

 private:
  template <class Key, class Value>
  static const char* sort(void* storage, std::size_t& bytes, DoubleBuffer<Key>& keys,
                          DoubleBuffer<Value>& values, std::size_t size, std::size_t value_count,
                          int begin_bit, int end_bit) {
    static_assert(std::is_unsigned_v<Key>, "CUB orders zeros and NaNs in its own way");
    if (begin_bit < 0 || begin_bit >= end_bit || end_bit > int{8 * sizeof(Key)}) {
      return "the bit range is empty or wider than the key";
    }
    const auto run = [&](const auto& device, uniq::emulator::Range temporary) {
      const char* broken = check_ranges(device, {temporary,
                                                 {keys.Current(), size},
                                                 {keys.Alternate(), size},
                                                 {values.Current(), value_count},
                                                 {values.Alternate(), value_count}});
      if (broken != nullptr) return broken;
      std::vector<std::size_t> order(size);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::uint64_t{keys.Current()[i]} << (64 - end_bit) >> (64 - end_bit + begin_bit);
      });
      // CUB may leave the result in either buffer.
      const int landing = static_cast<int>((size + uniq::emulator::settings().seed) % 2);
      permute(keys, order, landing);
      if (value_count > 0) permute(values, order, landing);
      return broken;
    };
    const std::size_t work = size * (end_bit - begin_bit) / 8 + value_count * sizeof(Value);
    return uniq::emulator::with_storage(storage, bytes, work, run);
  }

  template <class T>
  static void permute(DoubleBuffer<T>& buffer, const std::vector<std::size_t>& order, int landing) {
    const std::vector<T> before(buffer.Current(), buffer.Current() + order.size());
    buffer.selector = landing;
    for (std::size_t i = 0; i < order.size(); ++i) buffer.Current()[i] = before[order[i]];
    std::fill_n(buffer.Alternate(), order.size(), T{0x5c});
  }
};

struct DeviceRunLengthEncode {
  template <class Key, class Count, class Size>
  static const char* Encode(void* storage, std::size_t& bytes, const Key* in, Key* run_keys,
                            Count* lengths, Count* runs, Size size, uniq::Stream /*stream*/) {
    static_assert(std::is_same_v<Size, int>, "CUB narrows the count to an int in silence");
    static_assert(std::is_unsigned_v<Key>,
                  "CUB compares with ==, which parts NaNs and joins zeros");
    const auto run = [&](const auto& device, uniq::emulator::Range temporary) {
      const auto count = static_cast<std::size_t>(size);
      if (const char* broken = check_ranges(device, {{in, count}})) return broken;
      std::vector<std::size_t> starts;
      for (std::size_t i = 0; i < count; ++i) {
        if (i == 0 || in[i] != in[i - 1]) starts.push_back(i);
      }
      const std::size_t found = starts.size();
      starts.push_back(count);
      const char* broken = check_ranges(
          device, {temporary, {in, count}, {run_keys, found}, {lengths, found}, {runs, 1}});
      if (broken != nullptr) return broken;
      for (std::size_t i = 0; i < found; ++i) {
        run_keys[i] = in[starts[i]];
        lengths[i] = static_cast<Count>(starts[i + 1] - starts[i]);
      }
      *runs = static_cast<Count>(found);
      return broken;
    };
    return uniq::emulator::with_storage(storage, bytes, size * sizeof(Key), run);
  }
};

struct DeviceScan {
  /// One type for both sides, since CUB adds in the input's type.
  template <class T>
  static const char* ExclusiveSum(void* storage, std::size_t& bytes, const T* in, T* out, int size,
                                  uniq::Stream /*stream*/) {
    const auto run = [&](const auto& device, uniq::emulator::Range temporary) {
      const auto count = static_cast<std::size_t>(size);
      const char* broken =
          check_ranges(device, {temporary, {in, count}, {out, in == out ? 0 : count}});
      if (broken != nullptr) return broken;
      T sum = 0;
      for (std::size_t i = 0; i < count; ++i) out[i] = std::exchange(sum, sum + in[i]);
      return broken;
    };
    return uniq::emulator::with_storage(storage, bytes, size * sizeof(T), run);
  }
};

}  // namespace cub
// NOLINTEND(readability-identifier-naming)

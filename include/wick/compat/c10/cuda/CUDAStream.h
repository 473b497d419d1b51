#pragma once

#include <ATen/ATen.h>

// LibTorch's names for the streams, guards and allocator of <wick/cuda.h>.

struct CUstream_st;

// NOLINTBEGIN(readability-identifier-naming): LibTorch's spellings

namespace wick::cuda {

class CUDAStream : public Stream {
 public:
  CUDAStream(Stream stream) : Stream(stream) {}

  /// The `cudaStream_t`.
  CUstream_st* stream() const { return static_cast<CUstream_st*>(handle()); }
  operator CUstream_st*() const { return stream(); }
  Stream unwrap() const { return *this; }
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex device = -1) { return current_stream(device); }
inline CUDAStream getDefaultCUDAStream(DeviceIndex device = -1) { return default_stream(device); }
/// All of Wick's streams have one priority.
inline CUDAStream getStreamFromPool(bool /*is_high_priority*/ = false, DeviceIndex device = -1) {
  return Stream(device);
}
inline void setCurrentCUDAStream(Stream stream) { set_stream(stream); }
inline void device_synchronize() { synchronize(); }
inline size_t getNumGPUs() { return device_count(); }

using CUDAGuard = DeviceGuard;
using CUDAStreamGuard = StreamGuard;

class OptionalCUDAGuard {
 public:
  explicit OptionalCUDAGuard(optional<Device> device = nullopt) {
    if (device) set_device(*device);
  }
  explicit OptionalCUDAGuard(DeviceIndex index) { set_index(index); }

  void set_device(Device device) {
    guard_.reset();
    guard_.emplace(device);
  }
  void set_index(DeviceIndex index) { set_device({kCUDA, index}); }
  void reset() { guard_.reset(); }

 private:
  optional<DeviceGuard> guard_;
};

class CUDAEvent : public Event {
 public:
  /// `flags` are those of `cudaEventCreateWithFlags`.
  explicit CUDAEvent(unsigned flags = kDisableTiming) : Event((flags & kDisableTiming) == 0) {}

  void block(Stream stream) const { wait(stream); }

 private:
  static constexpr unsigned kDisableTiming = 2;
};

namespace CUDACachingAllocator {

enum struct StatType : uint8_t { AGGREGATE };

struct Stat {
  int64_t current;
  int64_t peak;
};

struct DeviceStats {
  std::array<Stat, 1> allocated_bytes;
  std::array<Stat, 1> reserved_bytes;
  int64_t num_alloc_retries;
  int64_t num_device_alloc;
};

inline void emptyCache() { empty_cache(); }
inline void resetPeakStats(DeviceIndex device) { reset_peak_memory_stats(device); }

inline DeviceStats getDeviceStats(DeviceIndex device) {
  const MemoryStats stats = memory_stats(device);
  const auto both = [](size_t now, size_t most) {
    return std::array{Stat{static_cast<int64_t>(now), static_cast<int64_t>(most)}};
  };
  return {both(stats.allocated, stats.max_allocated), both(stats.reserved, stats.max_reserved), stats.retries,
          stats.driver_allocations};
}

}  // namespace CUDACachingAllocator
}  // namespace wick::cuda

// NOLINTEND(readability-identifier-naming)

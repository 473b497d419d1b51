// Times the loading and the mapping of a safetensors file of 400 MB beside the reading of it. All find it in the page
// cache, which is the best case for reading.

#include <wick/wick.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace {

template <class Work>
double median_milliseconds(const Work& work) {
  std::array<double, 7> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() {
  const std::string path = std::filesystem::temp_directory_path() / wick::str("wick-", wick::Generator(0).seed());
  wick::StateDict weights;
  for (int i = 0; i < 400; ++i) weights.insert(wick::str("layers.", i, ".weight"), wick::rand({500, 500}));
  wick::io::save(weights, path);

  std::vector<char> buffer(std::filesystem::file_size(path));
  const double reading =
      median_milliseconds([&] { std::ifstream(path, std::ios::binary).read(buffer.data(), std::ssize(buffer)); });
  const double loading = median_milliseconds([&] {
    wick::io::load(path);
    // A program that loads its model once has no freed memory to reuse.
    wick::cpu::empty_cache();
  });
  const double mapping = median_milliseconds([&] { wick::io::map(path); });
  const double using_all = median_milliseconds([&] {
    for (const auto& weight : wick::io::map(path)) weight->sum();
  });
  std::filesystem::remove(path);

  std::printf("read into a buffer: %.2f ms\n", reading);
  std::printf("io::load: %.2f ms, %.3f of that\n", loading, loading / reading);
  std::printf("io::map: %.2f ms, %.3f of that\n", mapping, mapping / reading);
  std::printf("io::map, and a sum of every tensor: %.2f ms, %.3f of that\n", using_all, using_all / reading);
}

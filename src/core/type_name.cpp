#include "src/core/type_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>

namespace wick {

const std::string& type_name(const std::type_info& type) {
  static std::mutex mutex;
  // Never destroyed, since a static module may ask for its name at exit.
  static auto& names = *new std::map<std::string, std::string>;

  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = names.try_emplace(type.name());
  if (is_new) {
    const std::unique_ptr<char, void (*)(void*)> readable(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                          std::free);
    entry->second = readable ? readable.get() : type.name();
    // LibTorch programs find layers by comparing `Module::name` with names such as "torch::nn::Conv2dImpl".
    constexpr std::string_view kLayers = "wick::nn::";
    if (entry->second.starts_with(kLayers)) entry->second.replace(0, kLayers.size(), "torch::nn::");
  }
  return entry->second;
}

}  // namespace wick

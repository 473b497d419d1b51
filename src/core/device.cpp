#include <wick/core/device.h>

#include "src/core/check.h"
#include "src/core/device_hooks.h"

#include <charconv>

namespace wick {
namespace {

constexpr std::array kDeviceTypeNames{"cpu", "cuda", "privateuse1", "privateuse2", "meta",   "mps",
                                      "xpu", "hip",  "xla",         "hpu",         "vulkan", "metal"};
static_assert(kDeviceTypeNames.size() == static_cast<size_t>(kMetal) + 1);

std::string name_of(DeviceType type) {
  if (static_cast<size_t>(type) >= kDeviceTypeNames.size()) return "unknown";
  std::string chosen = type == kPrivateUse1 || type == kPrivateUse2 ? backend_name(type) : "";
  if (chosen.empty()) chosen = kDeviceTypeNames[static_cast<size_t>(type)];
  return chosen;
}

DeviceType parse_type(std::string_view text) {
  const std::string_view name = text.substr(0, text.find(':'));
  for (size_t type = 0; type < kDeviceTypeNames.size(); ++type) {
    if (name == name_of(static_cast<DeviceType>(type))) return static_cast<DeviceType>(type);
  }
  fail("Device", R"(there is no device type "{}"; write "cpu", "cuda" or "cuda:1")", name);
}

DeviceIndex parse_index(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return -1;
  DeviceIndex index = -1;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + colon + 1, end, index);
  check(parsed.ec == std::errc() && parsed.ptr == end && index >= 0, "Device",
        R"("{}" does not end in an index from 0 to 127; write one as in "cuda:1")", text);
  return index;
}

}  // namespace

Device::Device(const std::string& name) : Device(parse_type(name), parse_index(name)) {}

std::string Device::str() const {
  return has_index() ? fmt::format("{}:{}", name_of(type_), static_cast<int>(index_)) : name_of(type_);
}

std::string describe(Device device) { return device.str(); }

std::ostream& operator<<(std::ostream& out, DeviceType type) { return out << name_of(type); }
std::ostream& operator<<(std::ostream& out, Device device) { return out << device.str(); }

}  // namespace wick

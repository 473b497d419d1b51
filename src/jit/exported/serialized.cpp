#include "src/jit/exported/serialized.h"

#include "src/io/errors.h"
#include "src/jit/limits.h"

#include <algorithm>
#include <cmath>

namespace wick::jit {
namespace {

/// By their codes, which differ from ATen's.
constexpr std::array kExportedDtypes{
    ScalarType::Undefined, kByte,         kChar,          kShort, kInt,     kLong, kHalf, kFloat, kDouble,
    ScalarType::Undefined, kComplexFloat, kComplexDouble, kBool,  kBFloat16};

/// JSON lacks the numbers that are not finite, so those are strings.
double real_from(const Json& number) {
  if (!number.is_string()) return number.get<double>();
  const std::string& name = string_in(number);
  return name == "Infinity" ? HUGE_VAL : name == "-Infinity" ? -HUGE_VAL : std::nan("");
}

MemoryFormat memory_format_from(const Json& code) {
  constexpr std::array kFormats{MemoryFormat::Contiguous, MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d,
                                MemoryFormat::Preserve};
  return ArrayRef(kFormats.data(), kFormats.size()).at(code.get<size_t>() - 1);
}

const Json::object_t::value_type& only_member(const Json& object) {
  io::require_well_formed(object.is_object() && object.size() == 1, "its graph has an argument of no known form");
  return *object.get_ref<const Json::object_t&>().begin();
}

/// Older versions write those numbers bare, as Python does. This quotes them.
std::string with_quoted_infinities(std::string_view text) {
  std::string quoted;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    size_t length = is_in_string && text[i] == '\\' ? 2 : 1;
    for (const std::string_view word : {"Infinity", "-Infinity", "NaN"}) {
      if (!is_in_string && text.substr(i).starts_with(word)) length = word.size();
    }
    const std::string_view quote = length > 2 ? "\"" : "";
    quoted.append(quote).append(text.substr(i, length)).append(quote);
    is_in_string ^= text[i] == '"';
    i += length - 1;
  }
  return quoted;
}

}  // namespace

Json parse_json(std::string_view text) {
  io::require_within("graph's size in bytes", text.size(), kMaxCodeBytes);
  // The parser and the destructor do not recurse, and the readers count their own depth.
  Json parsed = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return parsed.is_discarded() ? Json::parse(with_quoted_infinities(text)) : std::move(parsed);
}

const std::string& string_in(const Json& value) { return value.get_ref<const std::string&>(); }
const Json::array_t& array_in(const Json& value) { return value.get_ref<const Json::array_t&>(); }

const Json& optional_member(const Json& object, const char* key) {
  static const auto* const nothing = new Json(Json::value_t::array);
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? *nothing : *found;
}

Alternative::Alternative(const Json& object) : tag(only_member(object).first), value(only_member(object).second) {}

IValue literal_from(const Alternative& argument) {
  const auto& [tag, value] = argument;
  if (tag == "as_none") return {};
  if (tag == "as_bool") return value.get<bool>();
  if (tag == "as_int") return value.get<int64_t>();
  if (tag == "as_float") return real_from(value);
  if (tag == "as_complex") return std::complex(real_from(value.at("real")), real_from(value.at("imag")));
  if (tag == "as_string" || tag == "as_operator") return string_in(value);
  if (tag == "as_scalar_type") return exported_dtype(value);
  if (tag == "as_device") return exported_device(value);
  if (tag == "as_memory_format") return memory_format_from(value);
  require(
      tag == "as_layout" && value.get<int>() == kStridedCode,
      "its graph has an argument of the kind {}, which Wick lacks; export the model without sparse tensors or custom "
      "classes",
      io::excerpt(tag));
  return kStrided;
}

ScalarType exported_dtype(const Json& code) {
  const auto position = code.get<size_t>();
  require(position < kExportedDtypes.size() && kExportedDtypes[position] != ScalarType::Undefined,
          "it uses a dtype that Wick lacks, such as a float of 8 bits; export the model before it is quantized");
  return kExportedDtypes[position];
}

int exported_code(ScalarType dtype) { return std::ranges::find(kExportedDtypes, dtype) - kExportedDtypes.begin(); }

Device exported_device(const Json& device) {
  const Json& index = optional_member(device, "index");
  return {Device(string_in(device.at("type"))).type(), index.is_number() ? index.get<DeviceIndex>() : DeviceIndex{-1}};
}

}  // namespace wick::jit

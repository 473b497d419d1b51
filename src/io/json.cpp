#include "src/io/json.h"

#include "src/io/errors.h"
#include "src/io/limits.h"

#include <nlohmann/json.hpp>

namespace wick::io::json {
namespace {

class Walker final : public nlohmann::json::json_sax_t {
 public:
  explicit Walker(FunctionRef<void(Path, const Value&)> visit) : visit_(visit) {}

  bool null() override { return report(Other()); }
  bool boolean(bool /*value*/) override { return report(Other()); }
  bool number_integer(int64_t /*negative*/) override { return report(Other()); }
  bool number_unsigned(uint64_t count) override { return report(count); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return report(Other()); }
  bool string(std::string& text) override { return report(std::string_view(text)); }
  bool binary(binary_t& /*bytes*/) override { return report(Other()); }
  bool start_object(size_t /*size*/) override { return enter(Object()); }
  bool start_array(size_t /*size*/) override { return enter(Array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& text) override {
    path_.back() = text;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) override {
    reject_as_damaged("its JSON is invalid or truncated at byte {}", position);
  }

 private:
  bool report(const Value& value) {
    visit_(path_, value);
    return true;
  }

  bool enter(const Value& container) {
    require_within("nesting", path_.size() + 1, kMaxNesting);
    report(container);
    path_.emplace_back();
    return true;
  }

  bool leave() {
    path_.pop_back();
    return true;
  }

  FunctionRef<void(Path, const Value&)> visit_;
  std::vector<std::string> path_;
};

}  // namespace

void walk(std::string_view text, FunctionRef<void(Path, const Value&)> visit) {
  require_within("header's size in bytes", text.size(), kMaxHeaderBytes);
  Walker walker(visit);
  nlohmann::json::sax_parse(text, &walker);
}

std::string string(const std::string& text) {
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    reject("{} is not UTF-8; use text that is", excerpt(text));
  }
}

std::string valid_utf8(std::string_view text) {
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string valid;
  walk(quoted, [&valid](Path /*path*/, const Value& value) { valid = std::get<std::string_view>(value); });
  return valid;
}

}  // namespace wick::io::json

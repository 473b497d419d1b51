#include "src/train/settings.h"

#include "src/io/plain_values.h"

#include <fmt/core.h>

#include <sstream>

namespace wick::train {
namespace {

std::string bytes_of(const serialize::OutputArchive& archive) {
  std::ostringstream stream;
  archive.save_to(stream);
  return std::move(stream).str();
}

}  // namespace

serialize::InputArchive reopened(const serialize::OutputArchive& archive) {
  const std::string bytes = bytes_of(archive);
  serialize::InputArchive input;
  input.load_from(bytes.data(), bytes.size());
  return input;
}

Settings read_settings(const serialize::InputArchive& archive) {
  Settings settings;
  for (const std::string& key : archive.keys()) archive.read(key, settings.insert(key, {}));
  return settings;
}

serialize::OutputArchive archive_of(const Settings& settings) {
  serialize::OutputArchive archive;
  for (const auto& setting : settings) archive.write(setting.key(), *setting);
  return archive;
}

std::string value_text(const Settings& settings, const std::string& key) {
  const IValue* value = settings.find(key);
  if (value == nullptr || value->isNone()) return "none";
  if (value->isTensor() || value->isTensorList()) {
    return fmt::format("a tensor of hash {:x}", std::hash<std::string>()(bytes_of(archive_of({{key, *value}}))));
  }
  const std::string with_kind = io::spell_value(*value);
  return with_kind.substr(with_kind.find(':') + 1);
}

std::vector<std::string> differing_keys(const Settings& before, const Settings& now) {
  std::vector<std::string> keys;
  for (const std::string& key : before.keys()) {
    if (value_text(before, key) != value_text(now, key)) keys.push_back(key);
  }
  for (const std::string& key : now.keys()) {
    if (!before.contains(key)) keys.push_back(key);
  }
  return keys;
}

std::string describe_change(const std::string& subject, const std::string& key, const Settings& before,
                            const Settings& now) {
  return fmt::format("{} has changed from {} to {}", subject, value_text(before, key), value_text(now, key));
}

}  // namespace wick::train

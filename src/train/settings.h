#pragma once

#include <wick/io/archive.h>

// The state that an object saves in an archive, as values that can be compared and edited.

namespace wick::train {

using Settings = OrderedDict<std::string, IValue>;

/// Saves an archive to memory, and opens that for reading.
serialize::InputArchive reopened(const serialize::OutputArchive& archive);

Settings read_settings(const serialize::InputArchive& archive);
serialize::OutputArchive archive_of(const Settings& settings);

/// A value as messages show it, or "none" if there is none. Two values count as equal if their texts are.
std::string value_text(const Settings& settings, const std::string& key);

/// The keys whose values differ, including those that only one side has.
std::vector<std::string> differing_keys(const Settings& before, const Settings& now);

/// Such as "lr has changed from 0.1 to 0.01", where `subject` is "lr".
std::string describe_change(const std::string& subject, const std::string& key, const Settings& before,
                            const Settings& now);

}  // namespace wick::train

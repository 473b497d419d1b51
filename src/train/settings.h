#pragma once

#include <wick/io/archive.h>

// What objects save, as values that can be compared.

namespace wick::train {

using Settings = OrderedDict<std::string, IValue>;

/// What a reader of the saved archive would find.
serialize::InputArchive reopened(const serialize::OutputArchive& archive);

Settings read_settings(const serialize::InputArchive& archive);
serialize::OutputArchive archive_of(const Settings& settings);

/// A value as messages show it, or "none" if there is none. Values are equal if these are.
std::string value_text(const Settings& settings, const std::string& key);

/// Those of either whose values differ.
std::vector<std::string> differing_keys(const Settings& before, const Settings& now);

/// Such as "lr has changed from 0.1 to 0.01", where `subject` is "lr".
std::string describe_change(const std::string& subject, const std::string& key, const Settings& before,
                            const Settings& now);

}  // namespace wick::train

#include <wick/train/history.h>

#include "src/core/check.h"
#include "src/io/errors.h"
#include "src/io/text.h"
#include "src/train/curves.h"

#include <algorithm>
#include <cmath>

namespace wick {
namespace {

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::vector<std::string> History::names() const {
  std::vector<std::string> all;
  for (const Scores& scores : epochs) {
    for (const auto& score : scores) {
      if (std::ranges::count(all, score.key()) == 0) all.push_back(score.key());
    }
  }
  return all;
}

std::vector<double> History::operator[](const std::string& name) const {
  const std::vector<std::string> known = names();
  check(epochs.empty() || std::ranges::count(known, name) > 0, "History",
        "it has no '{}', but {}; ask for one of those", name, io::sample_of(known));
  std::vector<double> values(epochs.size());
  std::ranges::transform(epochs, values.begin(),
                         [&name](const Scores& scores) { return scores.contains(name) ? scores[name] : NAN; });
  return values;
}

std::string History::csv() const {
  const std::vector<std::string> columns = names();
  std::string text = "epoch";
  for (const std::string& name : columns) text += ',' + csv_field(name);
  for (size_t i = 0; i < epochs.size(); ++i) {
    text += fmt::format("\n{}", i + 1);
    for (const std::string& name : columns)
      text += epochs[i].contains(name) ? fmt::format(",{}", epochs[i][name]) : ",";
  }
  return text + '\n';
}

std::string History::svg(const std::string& name) const {
  std::vector<train::Curve> curves{{name, (*this)[name]}};
  if (std::ranges::count(names(), "val_" + name) > 0) curves.push_back({"val_" + name, (*this)["val_" + name]});
  return train::draw_curves(curves);
}

void History::save_csv(const std::string& path) const { io::save_text("save_csv", path, csv()); }
void History::save_svg(const std::string& path, const std::string& name) const {
  io::save_text("save_svg", path, svg(name));
}

}  // namespace wick

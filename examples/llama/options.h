#pragma once

#include <CLI/CLI.hpp>

#include "examples/llama/weights.h"

// The part of the command line that generate_text and fine_tune share.

namespace llama {

struct ModelFlags {
  std::filesystem::path folder;
  Precision precision;
  std::string device = "cpu";
};

inline void add_model_options(CLI::App& app, ModelFlags& flags) {
  app.option_defaults()->always_capture_default();
  app.add_option("model", flags.folder, "The model's folder, such as the smollm2 from scripts/get-models")->required();
  app.add_option("--bits", flags.precision.bits, "The bits of a weight; 8 and 4 are quantised")
      ->check(CLI::IsMember({32, 16, 8, 4}));
  app.add_option("--device", flags.device, "Where to run: cpu, cuda or cuda:N");
}

/// Accepts a finite number in a range. CLI11's own checks let NaN through, and print their bounds in full.
inline CLI::Validator between(double least, double most, const std::string& description) {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return std::isfinite(value) && value >= least && value <= most ? "" : text + " is not " + description;
  };
  return {check, ""};
}

inline CLI::Validator at_least(int least) { return between(least, HUGE_VAL, wick::str(least, " or more")); }

}  // namespace llama

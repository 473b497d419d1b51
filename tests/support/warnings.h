#pragma once

#include <wick/core/warning.h>

#include <string>
#include <vector>

namespace wick::test {

/// Collects this thread's warnings while it lives, including once-only warnings that the process has already given.
struct CollectedWarnings : WarningHandler {
  void process(const Warning& warning) override { messages.push_back(warning.msg()); }

  std::vector<std::string> messages;
  WarningUtils::WarningHandlerGuard guard{this};
  WarningUtils::WarnAlways always;
};

}  // namespace wick::test

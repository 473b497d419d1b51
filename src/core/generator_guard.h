#pragma once

#include <wick/core/generator.h>

namespace wick {

/// While it lives, `generator` takes the place of the default generator on this thread, even for existing handles to
/// the default one.
class DefaultGeneratorGuard {
 public:
  explicit DefaultGeneratorGuard(Generator generator);
  DefaultGeneratorGuard(const DefaultGeneratorGuard&) = delete;
  DefaultGeneratorGuard& operator=(const DefaultGeneratorGuard&) = delete;
  ~DefaultGeneratorGuard();

 private:
  Generator generator_;
  const Generator* outer_;
};

}  // namespace wick

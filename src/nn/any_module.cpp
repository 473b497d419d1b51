#include <wick/nn/any_module.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

namespace wick {

void detail::throw_wrong_value_type(const std::type_info& held, const std::type_info& wanted) {
  fail("forward", "a value is of type {} where {} is wanted; the types must match exactly", type_name(held),
       type_name(wanted));
}

void detail::throw_wrong_argument_count(const nn::Module& module, size_t given) {
  fail("forward", "{} cannot be called with {} arguments; pass those that its forward takes", module.name(), given);
}

void detail::throw_wrong_module_type(const nn::Module& held, const std::type_info& wanted) {
  fail("Module", "the module is a {}, not a {}; ask for its own type", type_name(typeid(held)), type_name(wanted));
}

namespace nn {

std::shared_ptr<Module> AnyModule::ptr() const {
  check(!is_empty(), "AnyModule", "it is empty; assign it a module first");
  return module_;
}

const std::type_info& AnyModule::type_info() const {
  const Module& module = *ptr();
  return typeid(module);
}

AnyValue AnyModule::call(AnyValue* values, size_t count) const { return forward_(*ptr(), values, count); }

AnyModule AnyModule::clone(optional<Device> device) const {
  if (is_empty()) return {};
  AnyModule copy = *this;
  copy.module_ = module_->clone(device);
  check(copy.type_info() == type_info(), "clone", "{} inherits a clone() that makes a {}; override clone()",
        type_name(type_info()), type_name(copy.type_info()));
  return copy;
}

}  // namespace nn
}  // namespace wick

#include "src/jit/code.h"

#include "src/io/errors.h"
#include "src/jit/limits.h"

#include <algorithm>

namespace wick::jit {

void fold_integer_list(Expression& list) {
  const auto is_integer = [](const Expression& each) { return each.constant.isInt(); };
  if (list.kind != Expression::Kind::List || !std::ranges::all_of(list.operands, is_integer)) return;
  Dims integers;
  for (const Expression& each : list.operands) integers.push_back(each.constant.toInt());
  list = constant(integers);
}

Expression Program::named_operator(const std::string& name, std::string_view overload) {
  Expression call{.kind = Expression::Kind::Operator, .name = name, .op = Operator(name, overload)};
  if (name.starts_with("quantized") || name.starts_with("quantize_per"))
    reject("it is a quantized model, which calls {}; export the model before it is quantized", io::excerpt(name));
  if (!call.op.exists()) missing_operators.insert(qualified_name(name));
  return call;
}

void Program::count_expression() { io::require_within("number of expressions", ++expressions_, kMaxExpressions); }

}  // namespace wick::jit

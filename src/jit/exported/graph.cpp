#include "src/jit/exported/graph.h"

#include "src/io/errors.h"
#include "src/io/limits.h"
#include "src/jit/nesting.h"
#include "src/jit/types.h"

#include <algorithm>

namespace wick::jit {
namespace {

constexpr std::string_view kOperatorPrefix = "torch.ops.";

bool is_higher_order(std::string_view target) { return target.starts_with("torch.ops.higher_order."); }

/// The `kind` of a node's input that is given by keyword.
constexpr int kKeywordKind = 2;

/// A decomposition asks each max pooling for its indices, which take longer than the maxima and break a compiled graph.
void drop_unread_indices(Statement& statement) {
  constexpr std::string_view kSuffix = "_with_indices";
  Expression& call = statement.value;
  if (!call.name.starts_with("max_pool") || !call.name.ends_with(kSuffix) || statement.targets.size() != 2) return;
  if (std::ranges::count(statement.released, statement.targets[1]) == 0) return;
  call.name.resize(call.name.size() - kSuffix.size());
  call.op = Operator(call.name);
  statement.kind = Statement::Kind::Assign;
  statement.targets.pop_back();
}

}  // namespace

Slot GraphReader::add_input(const Json& argument, bool is_token) {
  Block unpacking;
  const Slot slot = define(argument, unpacking);
  io::require_well_formed(unpacking.empty(), "an input of its graph is a list");
  const Alternative input(argument);
  if (input.tag != "as_tensor" || is_token) return slot;
  const Device device = exported_device(graph_.at("tensor_values").at(string_in(input.value.at("name"))).at("device"));
  if (std::ranges::count(anchors_, device, &std::pair<Device, Slot>::first) == 0) anchors_.emplace_back(device, slot);
  return slot;
}

void GraphReader::read_nodes() {
  const Json::array_t& nodes = array_in(graph_.at("nodes"));
  has_writes_ = depth_ > 0 || std::ranges::any_of(nodes, [](const Json& node) {
                  const std::string& target = string_in(node.at("target"));
                  return target.find("_.") != std::string::npos || is_higher_order(target);
                });
  for (const Json& node : nodes) read_node(node);
}

void GraphReader::read_node(const Json& node) {
  std::string target = string_in(node.at("target"));
  ArrayRef<Json> inputs(array_in(node.at("inputs")).data(), node.at("inputs").size());
  ArrayRef<Json> outputs(array_in(node.at("outputs")).data(), node.at("outputs").size());
  Block later;
  if (target == "torch.ops.higher_order.with_effects") {
    // It wraps an operator, and passes a token along to keep the order that the nodes have anyway.
    target = string_in(inputs.at(1).at("arg").at("as_operator"));
    inputs = inputs.slice(2);
    define(outputs.at(0), later);
    outputs = outputs.slice(1);
  }
  Statement statement{.value = call_of(target)};
  Expression& call = statement.value;
  for (const Json& input : inputs) {
    // Older files do not say how an argument was given, and leave out any that has its default.
    const Json& kind = optional_member(input, "kind");
    const bool has_name = target.starts_with(kOperatorPrefix) && !string_in(input.at("name")).empty();
    if (!call.keywords.empty() ||
        (has_name && (kind.is_number() ? kind.get<int>() == kKeywordKind : !call.operands.empty())))
      call.keywords.push_back(string_in(input.at("name")));
    fold_integer_list(call.operands.emplace_back(value_of(input.at("arg"))));
  }

  for (const Json& output : outputs) statement.targets.push_back(define(output, later));
  const bool is_single = outputs.size() == 1;
  const std::string first_kind = outputs.empty() ? "" : Alternative(outputs[0]).tag;
  if (outputs.size() > 1 ||
      (is_single && is_higher_order(target) && first_kind != "as_tensors" && first_kind != "as_none"))
    statement.kind = Statement::Kind::Unpack;

  later.insert(later.begin(), std::move(statement));
  for (Statement& each : later) {
    each.place = function_.node_names.size();
    function_.body.push_back(std::move(each));
  }
  const Json* name = &optional_member(node, "name");
  if (!name->is_string() && first_kind == "as_tensor") name = &Alternative(outputs[0]).value.at("name");
  function_.node_names.push_back(name->is_string() ? string_in(*name) : target);
}

Expression GraphReader::call_of(std::string_view target) {
  const size_t last_dot = target.rfind('.');
  if (!target.starts_with(kOperatorPrefix)) {
    // Python's arithmetic on sizes, such as _operator.add and torch.sym_max.
    const std::string name(target.substr(last_dot + 1));
    return program_.named_operator(Operator(name).exists() ? name : "python::" + name);
  }
  // A namespace, a name and, but for higher-order operators, an overload.
  const std::string_view path = target.substr(kOperatorPrefix.size());
  const std::string_view space = path.substr(0, path.find('.'));
  const std::string_view rest = path.substr(std::min(space.size() + 1, path.size()));
  const std::string name(rest.substr(0, rest.find('.')));
  const std::string_view overload = rest.substr(std::min(name.size() + 1, rest.size()));
  if (space != "aten") return program_.named_operator(fmt::format("{}::{}", space, name));
  // A decomposition views whatever had suitable strides at the export. Where nothing is written, a copy does as well.
  if (name == "view" && overload == "default" && !has_writes_) return applied("_unsafe_view");
  return program_.named_operator(name, overload);
}

Expression GraphReader::value_of(const Json& argument) {
  const Nesting nesting(depth_, io::kMaxNesting, "its graphs");
  program_.count_expression();
  const Alternative given(argument);
  const std::string& tag = given.tag;
  const auto recurse = [this](const Json& inner) { return value_of(inner); };
  const auto tensor = [this](const Json& named) { return named_value(named.at("name")); };
  if (tag == "as_tensor") return given.value.is_string() ? named_value(given.value) : tensor(given.value);
  if (tag == "as_name") return named_value(given.value);
  if (tag == "as_tensors") return list_of(given.value, tensor);
  if (tag == "as_nested_tensors") return list_of(given.value, [&](const Json& row) { return list_of(row, tensor); });
  if (tag.starts_with("as_sym_") || tag.starts_with("as_optional_"))
    return tag.ends_with('s') ? list_of(given.value, recurse) : value_of(given.value);
  if (tag == "as_device") return device_of(given.value);
  if (tag == "as_graph") return nested_graph(given.value.at("graph"));
  if (tag != "as_ints" && tag != "as_floats" && tag != "as_bools" && tag != "as_strings")
    return constant(literal_from(given));
  const std::string element_tag = tag.substr(0, tag.size() - 1);
  return list_of(given.value, [&](const Json& each) { return constant(literal_from({element_tag, each})); });
}

Expression GraphReader::named_value(const Json& name) {
  const auto found = slots_.find(string_in(name));
  if (found == slots_.end())
    io::reject_as_damaged("its graph reads {}, which has no value", io::excerpt(string_in(name)));
  return variable(found->second);
}

Expression GraphReader::list_of(const Json& elements, FunctionRef<Expression(const Json&)> element) {
  Expression list{.kind = Expression::Kind::List};
  for (const Json& each : array_in(elements)) {
    program_.count_expression();
    list.operands.push_back(element(each));
  }
  return list;
}

/// A graph follows its inputs to the device that they have been moved to.
Expression GraphReader::device_of(const Json& device) {
  const Device named = exported_device(device);
  for (const auto& [saved, slot] : anchors_) {
    if (saved == named || (saved.type() == named.type() && !named.has_index()))
      return applied("prim::device", variable(slot));
  }
  return constant(named);
}

Expression GraphReader::nested_graph(const Json& graph) {
  const std::string name = fmt::format("graph_{}", program_.functions.size());
  Function& function = program_.functions.emplace(name, Function{&program_, name}).first->second;
  GraphReader reader(graph, function, program_, depth_);
  for (const Json& input : array_in(graph.at("inputs")))
    function.parameters.push_back({std::to_string(reader.add_input(input)), type_named("Any")});
  reader.read_nodes();
  Expression results =
      reader.list_of(graph.at("outputs"), [&reader](const Json& each) { return reader.value_of(each); });
  results.kind = Expression::Kind::Tuple;
  reader.finish(std::move(results));
  return composed(Expression::Kind::Global, name);
}

Slot GraphReader::define(const Json& argument, Block& later) {
  program_.count_expression();
  const auto& [tag, value] = Alternative(argument);
  if (tag == "as_tensor") return define_name(value.at("name"));
  if (tag.starts_with("as_sym_") && value.contains("as_name")) return define_name(value.at("as_name"));
  const Slot slot = function_.slot_count++;
  if (tag != "as_tensors") return slot;
  Statement& unpacking = later.emplace_back(Statement{.kind = Statement::Kind::Unpack, .value = variable(slot)});
  for (const Json& each : array_in(value)) unpacking.targets.push_back(define_name(each.at("name")));
  return slot;
}

Slot GraphReader::define_name(const Json& name) { return slots_[string_in(name)] = function_.slot_count++; }

void GraphReader::append(Statement statement) {
  statement.place = UINT32_MAX;
  function_.body.push_back(std::move(statement));
}

void GraphReader::finish(Expression result) {
  append({.kind = Statement::Kind::Return, .value = std::move(result)});
  find_last_uses(function_);
  for (Statement& statement : function_.body) drop_unread_indices(statement);
}

}  // namespace wick::jit

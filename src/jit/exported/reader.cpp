#include "src/io/errors.h"
#include "src/jit/exported/exported_file.h"
#include "src/jit/exported/graph.h"
#include "src/jit/exported/inputs.h"
#include "src/jit/exported/tree.h"
#include "src/jit/exported/weights.h"
#include "src/jit/limits.h"
#include "src/jit/object.h"
#include "src/jit/types.h"

#include <algorithm>
#include <map>

namespace wick::jit {
namespace {

/// The graph's member up to PyTorch 2.7.
const std::string kOlderGraph = "serialized_exported_program.json";

std::vector<std::string> model_names(const io::Zip& zip, const std::string& folder) {
  const std::string start = folder + "models/";
  constexpr std::string_view kEnd = ".json";
  std::vector<std::string> names;
  for (const auto& member : zip) {
    const std::string& path = member.key();
    if (path.starts_with(start) && path.ends_with(kEnd))
      names.push_back(path.substr(start.size(), path.size() - start.size() - kEnd.size()));
  }
  return names;
}

void require_known_schema(const Json& exported) {
  constexpr int kOldest = 7;
  constexpr int kNewest = 8;
  const Json& version = exported.at("schema_version");
  const int major = version.is_object() ? version.at("major").get<int>() : 0;
  require(major >= kOldest && major <= kNewest,
          "its schema has version {}, and Wick reads {} to {}; export the model with a PyTorch from 2.5 to 2.14", major,
          kOldest, kNewest);
}

size_t count_attributes(const Module& root) {
  size_t count = 0;
  for (const Module& module : root.modules()) count += module._ivalue()->attributes.size();
  return count;
}

/// Builds the tree of modules that the dotted names imply, and a `forward` for its root.
class ExportedReader {
 public:
  ExportedReader(const Json& exported, Program& program)
      : exported_(exported),
        graph_(exported.at("graph_module").at("graph")),
        program_(program),
        root_class_(add_class("ExportedProgram")),
        submodule_class_(add_class("Module")),
        root_(new_module(root_class_)),
        forward_(root_class_.methods.insert("forward", {&program, "forward"})),
        reader_(graph_, forward_, program, depth_) {}

  Module read(const OrderedDict<std::string, Tensor>& state, const OrderedDict<std::string, Tensor>& constants) {
    const Json& signature = exported_.at("graph_module").at("signature");
    const Json::array_t& specs = array_in(signature.at("input_specs"));
    const Json::array_t& inputs = array_in(graph_.at("inputs"));
    io::require_well_formed(specs.size() == inputs.size(), "its signature does not match its graph");
    add_submodules();

    forward_.slot_count = 1;
    std::vector<const Json*> user_inputs;
    const auto is_users = [](const Json& spec) {
      return spec.contains("user_input") || spec.contains("constant_input");
    };
    for (size_t i = 0; i < specs.size(); ++i) {
      if (is_users(specs[i])) reader_.add_input(*user_inputs.emplace_back(&inputs[i]));
    }
    for (size_t i = 0; i < specs.size(); ++i) {
      if (specs[i].contains("token")) {
        reader_.add_input(inputs[i], /*is_token=*/true);
      } else if (!is_users(specs[i])) {
        add_weight_input(Alternative(specs[i]), inputs[i], state, constants);
      }
    }
    // `save` must find those that the graph does not take too.
    for (const auto* tensors : {&state, &constants}) {
      for (const auto& tensor : *tensors)
        add_tensor(tensor.key(), *tensor, tensor->requires_grad() ? Role::Parameter : Role::Constant);
    }
    read_inputs(exported_, user_inputs, root_, forward_, program_);
    reader_.read_nodes();
    read_outputs(array_in(signature.at("output_specs")));
    return root_;
  }

 private:
  Class& add_class(const std::string& name) {
    Class& type = program_.classes.emplace(name, Class{&program_, name, Class::Kind::Module}).first->second;
    type.fields.insert("training", {type_named("bool")});
    return type;
  }

  static ObjectPtr new_module(const Class& type) {
    auto module = std::make_shared<ivalue::Object>(type);
    module->attribute("training").value = false;
    return module;
  }

  ObjectPtr module_at(ArrayRef<std::string> path) {
    ObjectPtr module = root_;
    for (const std::string& name : path) {
      program_.count_expression();
      if (!module->attributes.contains(name))
        module->attributes.insert(name, {{type_named("__torch__.Module")}, new_module(submodule_class_)});
      module = module->get(name).toObject();
    }
    return module;
  }

  void add_submodules() {
    for (const Json& call : array_in(exported_.at("graph_module").at("module_call_graph"))) {
      // A module's second call is NAME@1.
      const std::string& name = string_in(call.at("fqn"));
      if (!name.empty() && name.find('@') == std::string::npos) module_at(split_name(name));
    }
  }

  void add_tensor(const std::string& name, const Tensor& tensor, Role role) {
    const std::vector<std::string> path = split_name(name);
    const ObjectPtr owner = module_at({path.data(), path.size() - 1});
    if (!owner->attributes.contains(path.back()))
      owner->attributes.insert(path.back(), {{type_named("Tensor"), role}, tensor});
  }

  Expression attribute_named(const std::string& name) {
    Expression value = variable(0);
    for (const std::string& part : split_name(name)) {
      program_.count_expression();
      value = composed(Expression::Kind::Attribute, part, std::move(value));
    }
    return value;
  }

  /// The same, for the statements that start `forward`. It fetches each module on the way once, into a variable.
  Expression attribute_through_variables(const std::string& name) {
    const std::vector<std::string> path = split_name(name);
    Slot owner = 0;
    for (const std::string& part : ArrayRef<std::string>(path.data(), path.size() - 1)) {
      const auto [known, is_new] = module_slots_.try_emplace({owner, part}, forward_.slot_count);
      if (is_new) {
        program_.count_expression();
        reader_.append({.targets = {forward_.slot_count++},
                        .value = composed(Expression::Kind::Attribute, part, variable(owner))});
      }
      owner = known->second;
    }
    program_.count_expression();
    return composed(Expression::Kind::Attribute, path.back(), variable(owner));
  }

  void add_weight_input(const Alternative& spec, const Json& input, const OrderedDict<std::string, Tensor>& state,
                        const OrderedDict<std::string, Tensor>& constants) {
    require(spec.tag == "parameter" || spec.tag == "buffer" || spec.tag == "tensor_constant",
            "its graph has an input of the kind {}, which Wick lacks; export the model without custom classes",
            io::excerpt(spec.tag));
    const std::string& name = string_in(spec.value.at(spec.tag + "_name"));
    const Tensor* tensor = state.contains(name) ? state.find(name) : constants.find(name);
    if (tensor == nullptr) io::reject_as_damaged("it lacks the tensor {}", io::excerpt(name));
    add_tensor(name, *tensor,
               spec.tag == "parameter" ? Role::Parameter
               : spec.tag == "buffer"  ? Role::Buffer
                                       : Role::Constant);
    Expression value = attribute_through_variables(name);
    reader_.append({.targets = {reader_.add_input(input)}, .value = std::move(value)});
  }

  /// A graph without writes returns the new values of the buffers and the inputs that the model wrote to.
  void write_back(const Alternative& spec, Expression value) {
    Expression target;
    if (spec.tag == "user_input_mutation") {
      target = reader_.named_value(spec.value.at("user_input_name"));
    } else if (spec.tag == "buffer_mutation") {
      target = attribute_named(string_in(spec.value.at("buffer_name")));
    } else {
      require(spec.tag == "parameter_mutation",
              "its graph has an output of the kind {}, which Wick lacks; export only the forward pass",
              io::excerpt(spec.tag));
      target = applied("detach", attribute_named(string_in(spec.value.at("parameter_name"))));
      value = applied("detach", std::move(value));
    }
    reader_.append({.value = applied("copy_", std::move(target), std::move(value))});
  }

  void read_outputs(const Json::array_t& specs) {
    const Json::array_t& outputs = array_in(graph_.at("outputs"));
    io::require_well_formed(specs.size() == outputs.size(), "its signature does not match its graph");
    std::vector<const Json*> results;
    for (size_t i = 0; i < specs.size(); ++i) {
      if (specs[i].contains("user_output")) {
        results.push_back(&outputs[i]);
      } else if (!specs[i].contains("token")) {
        write_back(Alternative(specs[i]), reader_.value_of(outputs[i]));
      }
    }
    size_t next = 0;
    auto [value, type] = nested(read_tree(call_signature(exported_).at("out_spec")), results, next);
    forward_.result = type;
    reader_.finish(std::move(value));
  }

  /// The expression that puts the graph's results into their containers, and its type.
  std::pair<Expression, TypePtr> nested(const Tree& tree, ArrayRef<const Json*> results, size_t& next) {
    if (tree.kind == Tree::Kind::Leaf) {
      io::require_well_formed(next < results.size(), "its signature does not match its graph");
      const Json& result = *results[next++];
      return {reader_.value_of(result), exported_type(result, graph_, program_)};
    }
    using enum Expression::Kind;
    Expression container{.kind = tree.kind == Tree::Kind::Dict ? Dict : tree.kind == Tree::Kind::List ? List : Tuple};
    std::vector<TypePtr> types;
    for (size_t i = 0; i < tree.children.size(); ++i) {
      program_.count_expression();
      auto [value, type] = nested(tree.children[i], results, next);
      if (tree.kind == Tree::Kind::Dict) container.operands.push_back(constant(tree.keys[i]));
      container.operands.push_back(std::move(value));
      types.push_back(type);
    }
    return {std::move(container), container_type(tree, std::move(types))};
  }

  const Json& exported_;
  const Json& graph_;
  Program& program_;
  Class& root_class_;
  const Class& submodule_class_;
  ObjectPtr root_;
  Function& forward_;
  uint64_t depth_ = 0;
  GraphReader reader_;
  /// The variable of each module, by that of its owner and its name there.
  std::map<std::pair<Slot, std::string>, Slot> module_slots_;
};

}  // namespace

optional<std::string> find_exported_program(const io::Zip& zip) {
  if (zip.contains(kOlderGraph)) return "";
  for (const auto& member : zip) {
    const std::string folder = member.key().substr(0, member.key().find('/') + 1);
    if (member.key().substr(folder.size()) == "archive_format")
      return model_names(zip, folder).empty() ? nullopt : optional(folder);
  }
  return nullopt;
}

Module read_exported(const io::Zip& zip, const std::string& folder, optional<Device> device) {
  const bool is_older = zip.contains(kOlderGraph);
  const std::vector<std::string> models = is_older ? std::vector<std::string>(1) : model_names(zip, folder);
  require(models.size() == 1, "it packages the models {}; save each with torch.export.save", io::sample_of(models));
  const std::string graph_member = is_older ? kOlderGraph : "models/" + models[0] + ".json";

  const auto program = std::make_shared<Program>();
  if (is_older) program->folders = {"", "extra_files/"};
  for (const std::string& name :
       {graph_member, "data/sample_inputs/" + models[0] + ".pt", std::string("serialized_example_inputs.pt"),
        std::string("archive_format"), std::string("archive_version"), std::string("version"),
        std::string(".data/version")}) {
    const io::ByteRangePtr* member = zip.find(folder + name);
    if (member == nullptr) continue;
    if (name == graph_member) io::require_within("graph's size in bytes", (*member)->size, kMaxCodeBytes);
    program->kept_members[name] = (*member)->bytes();
  }
  try {
    const Json exported = parse_json(program->kept_members[graph_member]);
    require_known_schema(exported);
    WeightSet state(zip, folder, is_older ? "serialized_state_dict" : "data/weights/" + models[0], "weights", device);
    WeightSet constants(zip, folder, is_older ? "serialized_constants" : "data/constants/" + models[0], "constants",
                        device);
    const Module root = ExportedReader(exported, *program).read(state.take_tensors(), constants.take_tensors());
    program->write = [state, constants, count = count_attributes(root)](const Module& module, io::ZipWriter& writer) {
      require(module.find_method("forward").has_value(), "a part of an exported program has no graph; save the whole");
      require(count_attributes(module) == count,
              "it has been given new attributes, which its graph has no place for; save them apart");
      state.write(module, writer);
      constants.write(module, writer);
    };
    return root;
  } catch (const Json::exception& error) {
    io::reject_as_damaged("its JSON is not that of an exported program ({})", io::excerpt(error.what()));
  }
}

}  // namespace wick::jit

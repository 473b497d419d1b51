#include "src/io/pickle/conversion.h"

#include "src/io/limits.h"

#include <unordered_set>

namespace wick::io::pickle {
namespace {

/// The text of a dict's key within a dotted name. A key that is neither text nor a number gives its position.
std::string spell_key(Object& key, size_t position) {
  if (const auto* text = key.get_if<Text>()) return std::string(text->bytes);
  if (const auto* integer = key.get_if<int64_t>()) return std::to_string(*integer);
  if (const auto* real = key.get_if<double>()) return fmt::format("{}", *real);
  if (const auto* flag = key.get_if<bool>()) return *flag ? "True" : "False";
  return fmt::format("#{}", position);
}

optional<IValue> as_numbers(const Objects& items) {
  std::vector<int64_t> integers;
  std::vector<double> reals;
  for (Object* item : items) {
    if (const auto* integer = item->get_if<int64_t>()) {
      integers.push_back(*integer);
      reals.push_back(static_cast<double>(*integer));
    } else if (const auto* real = item->get_if<double>()) {
      reals.push_back(*real);
    } else {
      return nullopt;
    }
  }
  return integers.size() == reals.size() ? IValue(integers) : IValue(reals);
}

bool is_container(Object& object) {
  return object.get_if<Mapping>() != nullptr || object.get_if<Sequence>() != nullptr ||
         object.get_if<Instance*>() != nullptr;
}

Entry leaf_for(Object& object) {
  if (const auto* tensor = object.get_if<StoredTensorPtr>()) return {*tensor};
  if (const auto* unreadable = object.get_if<Unreadable>()) return {*unreadable};
  if (const auto* array = object.get_if<OtherArray>()) return {*array};
  if (const auto* flag = object.get_if<bool>()) return {IValue(*flag)};
  if (const auto* integer = object.get_if<int64_t>()) return {IValue(*integer)};
  if (const auto* real = object.get_if<double>()) return {IValue(*real)};
  const auto* text = object.get_if<Text>();
  return {text == nullptr || text->is_binary ? IValue() : IValue(std::string(text->bytes))};
}

Mapping* mapping_in(Object* object) { return object == nullptr ? nullptr : object->get_if<Mapping>(); }

/// The value of a key that is text, or null.
Object* value_at(const Mapping& mapping, std::string_view key) {
  for (size_t i = 0; i < mapping.items.size(); i += 2) {
    const auto* text = mapping.items[i]->get_if<Text>();
    if (text != nullptr && text->bytes == key) return mapping.items[i + 1];
  }
  return nullptr;
}

bool is_script_class(const Global& type) { return type.module == "__torch__" || type.module.starts_with("__torch__."); }

/// Whether objects of this class are only their attributes, so that they can be treated as dicts.
bool is_record(const Global& type) {
  return is_script_class(type) || (type.module == "argparse" && type.name == "Namespace") ||
         (type.module == "types" && type.name == "SimpleNamespace");
}

class Converter {
 public:
  explicit Converter(ScriptState script_state) : script_state_(script_state) {}

  Contents convert(Object& root) && {
    if (is_container(root)) {
      root.entry = contents_.add({&contents_.root()});
      pending_.emplace_back(&root, &contents_.root());
    } else {
      contents_.root().assign({{kSingleTensorKey, entry_for(root)}});
    }
    while (!pending_.empty()) {
      const auto [object, group] = pending_.back();
      pending_.pop_back();
      if (auto* const* instance = object->get_if<Instance*>()) {
        add_instance(**instance, *group);
      } else if (const auto* mapping = object->get_if<Mapping>()) {
        add_pairs(*mapping);
      } else {
        add_items(object->as<Sequence>());
      }
      group->assign(std::exchange(members_, {}));
    }
    return std::move(contents_);
  }

 private:
  using IsState = FunctionRef<bool(const std::string& name, Object& value)>;

  const Entry* entry_for(Object& object) {
    if (object.entry != nullptr) return object.entry;
    if (!is_container(object)) return object.entry = contents_.add(leaf_for(object));
    if (const auto* sequence = object.get_if<Sequence>()) {
      if (optional<IValue> numbers = as_numbers(sequence->items)) return object.entry = contents_.add({*numbers});
    }
    Group& group = contents_.add_group();
    pending_.emplace_back(&object, &group);
    return object.entry = contents_.add({&group});
  }

  /// Many objects can share one name or one dict of attributes, so each use is counted.
  void count(uint64_t objects, uint64_t name_bytes) {
    require_within("number of pickled objects", objects_ += objects, kMaxPickledObjects);
    require_within("size of keys in bytes", name_bytes_ += name_bytes, kMaxHeaderBytes);
  }

  void add(std::string name, Object& value, bool is_state = true) {
    count(1, name.size());
    members_.push_back({std::move(name), entry_for(value), is_state});
  }

  void add_items(const Sequence& sequence) {
    for (size_t i = 0; i < sequence.items.size(); ++i) add(std::to_string(i), *sequence.items[i]);
  }

  void add_pairs(const Mapping& mapping, IsState is_state) {
    const Objects& items = mapping.items;
    for (size_t i = 0; i < items.size(); i += 2) {
      const std::string name = spell_key(*items[i], i / 2);
      add(name, *items[i + 1], is_state(name, *items[i + 1]));
    }
  }

  void add_pairs(const Mapping& mapping) {
    add_pairs(mapping, [](const std::string& /*name*/, Object& /*value*/) { return true; });
  }

  void add_instance(const Instance& instance, Group& group) {
    count(instance.arguments.size(), instance.type.module.size() + instance.type.name.size());
    if (!is_record(instance.type)) {
      group.class_name = excerpt(fmt::format("{}.{}", instance.type.module, instance.type.name));
    }
    // A graph module of torch.fx passes its attributes as an argument.
    const bool has_argument = instance.state == nullptr && !instance.arguments.empty();
    const Mapping* attributes = mapping_in(has_argument ? instance.arguments[0] : instance.state);
    if (attributes != nullptr && has_argument) count(attributes->items.size() / 2, 0);
    if (attributes != nullptr && add_module(*attributes)) return;

    const Names* declared = is_script_class(instance.type) ? script_state_(instance.type) : nullptr;
    if (attributes != nullptr && declared != nullptr) {
      return add_pairs(*attributes, [declared](const std::string& name, Object& value) {
        return declared->contains(name) || value.get_if<Instance*>() != nullptr;
      });
    }
    add_pairs(instance.pairs);
    add_items(instance.items);
    if (instance.state != nullptr) add_state(*instance.state);
    add_arguments(instance.arguments);
  }

  /// If these are the attributes of a torch.nn.Module, adds them as its state dict has them and returns true.
  bool add_module(const Mapping& attributes) {
    const Mapping* parameters = mapping_in(value_at(attributes, "_parameters"));
    const Mapping* buffers = mapping_in(value_at(attributes, "_buffers"));
    const Mapping* children = mapping_in(value_at(attributes, "_modules"));
    if (parameters == nullptr || buffers == nullptr || children == nullptr) return false;

    std::unordered_set<std::string> transient;
    Object* listed = value_at(attributes, "_non_persistent_buffers_set");
    if (const auto* names = listed == nullptr ? nullptr : listed->get_if<Sequence>()) {
      for (Object* name : names->items) count(1, transient.insert(spell_key(*name, 0)).first->size());
    }
    add_pairs(*parameters);
    add_pairs(*buffers, [&](const std::string& name, Object& /*value*/) { return !transient.contains(name); });
    add_pairs(*children);
    // A quantized layer keeps its weights in this attribute, and they must not be left out in silence.
    add_pairs(attributes, [](const std::string& name, Object& /*value*/) { return name == "_packed_params"; });
    return true;
  }

  /// A state is a dict of attributes, a pair of that and a dict of slots, or whatever the class has chosen.
  void add_state(Object& state) {
    if (const Mapping* attributes = mapping_in(&state)) return add_pairs(*attributes);
    const auto* pair = state.get_if<Sequence>();
    const Mapping* slots = pair != nullptr && pair->items.size() == 2 ? mapping_in(pair->items[1]) : nullptr;
    const Mapping* attributes = slots == nullptr ? nullptr : mapping_in(pair->items[0]);
    if (slots == nullptr || (attributes == nullptr && pair->items[0]->get_if<None>() == nullptr)) {
      return add("state", state);
    }
    if (attributes != nullptr) add_pairs(*attributes);
    add_pairs(*slots);
  }

  /// Adds constructor arguments by position, as for a named tuple, except those that already have a name. A single dict
  /// argument is added under its own keys.
  void add_arguments(const Objects& arguments) {
    if (arguments.empty()) return;
    if (const Mapping* lone = arguments.size() == 1 ? mapping_in(arguments[0]) : nullptr) return add_pairs(*lone);
    std::unordered_set<const Entry*> named;
    for (const Group::Member& member : members_) named.insert(member.entry);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!named.contains(arguments[i]->entry)) add(std::to_string(i), *arguments[i]);
    }
  }

  ScriptState script_state_;
  Contents contents_;
  /// The groups that have no members yet. This work list replaces recursion, since a chain of objects can be long.
  std::vector<std::pair<Object*, Group*>> pending_;
  /// The members of the group that is being filled.
  std::vector<Group::Member> members_;
  uint64_t objects_ = 0;
  uint64_t name_bytes_ = 0;
};

}  // namespace

Contents to_contents(Object& root, ScriptState script_state) { return Converter(script_state).convert(root); }

}  // namespace wick::io::pickle

// Runs any model that Python has saved with torch.export.save or torch.jit.save, on inputs from .npy files.

#include <wick/wick.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>

namespace run_model {
namespace {

using wick::IValue;

struct Flags {
  std::string model;
  std::vector<std::string> inputs;
  std::filesystem::path folder = ".";
  std::string method = "forward";
  std::string device = "cpu";
  bool describes = false;
  bool compiles = false;
  int timed_calls = 0;
};

void describe(const wick::jit::Module& module) {
  for (const wick::jit::Method& method : module.get_methods()) std::cout << method.getSchema() << '\n';
  int64_t count = 0;
  for (const wick::Tensor& parameter : module.parameters()) count += parameter.numel();
  std::cout << count << " parameters\n";
  for (const std::string& name : wick::jit::missing_operators(module))
    std::cout << "Wick lacks " << name << ", which matters only if a call reaches it\n";
}

/// Takes the inputs from the command line in order, as many for each parameter as its type has leaves.
class InputReader {
 public:
  InputReader(const std::vector<std::string>& words, wick::Device device) : words_(words), device_(device) {}

  bool is_done() const { return next_ == words_.size(); }

  IValue read(const wick::jit::Type& type) {
    if (type.name == "Optional") return read(*type.elements[0]);
    if (type.name == "Tuple" || type.name == "List" || type.name == "Dict") return read_container(type);
    WICK_CHECK(!is_done(), "an input of the type ", type.str(), " is missing; --describe lists them");
    const std::string& word = words_[next_++];
    const bool is_number = type.name == "int" || type.name == "float" || type.name == "bool";
    if (type.name == "str") return word;
    if (is_number && !word.ends_with(".npy")) return number_from(word, type.name);
    const wick::Tensor array = wick::io::load_npy(word);
    return is_number ? IValue(array.item()) : IValue(array.to(device_));
  }

 private:
  IValue read_container(const wick::jit::Type& type) {
    WICK_CHECK(type.name != "Dict" || type.keys.size() == type.elements.size(),
               "the model takes a dict whose keys its file does not give; call it from a program of your own");
    std::vector<IValue> elements;
    elements.reserve(type.elements.size());
    for (const wick::jit::TypePtr& element : type.elements) elements.push_back(read(*element));
    if (type.name == "Tuple") return wick::ivalue::Tuple::create(std::move(elements));
    // A list of TorchScript has any length, and takes all that remain.
    for (size_t before = SIZE_MAX; type.keys.empty() && !is_done() && !elements.empty() && before != next_;) {
      before = next_;
      elements.push_back(read(*type.elements[0]));
    }
    if (type.name == "List") return elements;
    const wick::GenericDict dict;
    for (size_t i = 0; i < elements.size(); ++i) dict.insert(type.keys[i], elements[i]);
    return dict;
  }

  static IValue number_from(const std::string& word, const std::string& type) {
    const auto parsed = [&](auto number) {
      WICK_CHECK(CLI::detail::lexical_cast(word, number), word, " is no ", type, "; give a number or a .npy file");
      return IValue(number);
    };
    return type == "int" ? parsed(int64_t{}) : type == "float" ? parsed(0.0) : parsed(false);
  }

  const std::vector<std::string>& words_;
  wick::Device device_;
  size_t next_ = 0;
};

wick::jit::Stack read_inputs(const Flags& flags, const wick::jit::Schema& schema) {
  InputReader reader(flags.inputs, flags.device);
  wick::jit::Stack inputs;
  for (size_t i = 1; i < schema.arguments().size() && !reader.is_done(); ++i)
    inputs.push_back(reader.read(*schema.arguments()[i].type()));
  WICK_CHECK(reader.is_done(), flags.inputs.size(), " inputs are too many for ", schema);
  return inputs;
}

/// Writes each tensor and each number as output_N.npy, and prints which part of the result it is.
void write_outputs(const IValue& value, const std::string& part, const Flags& flags, int& count) {
  if (value.isGenericDict()) {
    for (const auto& entry : value.toGenericDict())
      write_outputs(entry.value(), wick::str(part, '[', entry.key(), ']'), flags, count);
  } else if (value.isTuple() || value.isList()) {
    const std::vector<IValue> elements = value.isList() ? value.toList().vec() : value.toTupleRef().elements().vec();
    for (size_t i = 0; i < elements.size(); ++i) write_outputs(elements[i], wick::str(part, '[', i, ']'), flags, count);
  } else if (value.isScalar() || (value.isTensor() && value.toTensor().defined())) {
    wick::Tensor array =
        value.isTensor() ? value.toTensor() : wick::scalar_tensor(value.toScalar(), value.toScalar().type());
    // NumPy has no bfloat16.
    if (array.scalar_type() == wick::kBFloat16) array = array.to(wick::kFloat);
    const std::string path = flags.folder / wick::str("output_", count++, ".npy");
    wick::io::save_npy(array, path);
    std::cout << path << ": " << part << ", " << IValue(array.contiguous()) << '\n';
  } else {
    std::cout << part << " is " << value << '\n';
  }
}

void print_time(const wick::jit::Method& method, const wick::jit::Stack& inputs, const Flags& flags) {
  std::vector<double> times(flags.timed_calls);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    method(inputs);
    if (wick::Device(flags.device).is_cuda()) wick::cuda::synchronize();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::cout << "The median of " << times.size() << " calls is " << times[times.size() / 2] << " ms.\n";
}

void run(const Flags& flags) {
  const wick::NoGradGuard no_grad;
  wick::jit::Module module = wick::jit::load(flags.model, wick::Device(flags.device));
  if (flags.describes) return describe(module);
  module.eval();
  if (flags.compiles) module = wick::compile(module);
  const wick::jit::Method method = module.get_method(flags.method);
  const wick::jit::Stack inputs = read_inputs(flags, method.getSchema());
  const IValue result = method(inputs);
  std::filesystem::create_directories(flags.folder);
  int count = 0;
  write_outputs(result, "result", flags, count);
  if (flags.timed_calls > 0) print_time(method, inputs, flags);
}

}  // namespace
}  // namespace run_model

int main(int argc, char** argv) {
  try {
    run_model::Flags flags;
    CLI::App app("Runs a TorchScript or a .pt2 model, and writes its outputs as .npy files.", "run_model");
    app.add_option("model", flags.model, "A file from torch.export.save or torch.jit.save")->required();
    app.add_option("inputs", flags.inputs, "A .npy file for each tensor, in order. Numbers and strings may be bare");
    app.add_option("-o,--output", flags.folder, "The folder for output_0.npy and so on")->capture_default_str();
    app.add_flag("--describe", flags.describes, "Print the inputs and outputs of each method, and run nothing");
    app.add_option("--time", flags.timed_calls, "Also time this many calls")->check(CLI::Range(1, 1'000'000));
    app.add_flag("--compile", flags.compiles, "Run it through wick::compile");
    app.add_option("--method", flags.method, "The method to call")->capture_default_str();
    app.add_option("--device", flags.device, "Where to run: cpu, cuda or cuda:N")->capture_default_str();
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    run_model::run(flags);
  } catch (const std::exception& error) {
    std::cerr << "run_model: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

# LibTorch has many headers that programs name one by one. Each becomes a file that includes one of the few under
# include/wick/compat. Sets `wick_libtorch_headers` to their folder.

set(wick_libtorch_headers ${wick_generated_dir}/libtorch)

# wick_forward_headers(FOLDER TO HEADER NAMES NAME...)
function(wick_forward_headers folder)
  cmake_parse_arguments(forward "" TO NAMES ${ARGN})
  foreach(name IN LISTS forward_NAMES)
    file(CONFIGURE OUTPUT ${wick_libtorch_headers}/${folder}/${name}.h CONTENT "#include <${forward_TO}>\n")
  endforeach()
endfunction()

set(wick_layer_families activation adaptive batchnorm conv distance dropout embedding fold instancenorm linear loss
                        normalization padding pixelshuffle pooling rnn transformer transformercoder transformerlayer
                        upsampling vision)
wick_forward_headers(torch TO torch/torch.h NAMES
  all arg autograd cuda data enum expanding_array fft linalg mps nn optim ordered_dict serialize special types utils
  serialize/archive serialize/input-archive serialize/output-archive serialize/tensor
  csrc/api/include/torch/torch csrc/api/include/torch/all csrc/api/include/torch/nn csrc/api/include/torch/types
  csrc/api/include/torch/version csrc/autograd/autograd csrc/autograd/custom_function csrc/autograd/function
  csrc/autograd/grad_mode csrc/autograd/variable csrc/autograd/generated/variable_factories csrc/api/include/torch/jit jit)
wick_forward_headers(torch/csrc/jit TO torch/torch.h NAMES
  api/method api/module api/object codegen/fuser/interface passes/freeze_module passes/tensorexpr_fuser
  python/update_graph_executor_opt runtime/graph_executor runtime/jit_exception runtime/profiling_graph_executor_impl
  serialization/import serialization/pickle)
wick_forward_headers(torch/data TO torch/torch.h NAMES
  dataloader dataloader_options datasets example iterator samplers transforms
  dataloader/base dataloader/stateful dataloader/stateless
  datasets/base datasets/chunk datasets/map datasets/mnist datasets/shared datasets/stateful datasets/tensor
  samplers/base samplers/custom_batch_request samplers/distributed samplers/random samplers/sequential samplers/serialize
  samplers/stream transforms/base transforms/collate transforms/lambda transforms/stack transforms/tensor)
wick_forward_headers(torch/nn TO torch/torch.h NAMES
  cloneable functional init module modules options pimpl utils utils/clip_grad utils/convert_parameters utils/rnn
  modules/common modules/container/any modules/container/functional modules/container/moduledict
  modules/container/modulelist modules/container/named_any modules/container/parameterdict
  modules/container/parameterlist modules/container/sequential)
foreach(kind functional modules options)
  wick_forward_headers(torch/nn/${kind} TO torch/torch.h NAMES ${wick_layer_families})
endforeach()
wick_forward_headers(torch/optim TO torch/torch.h NAMES
  adagrad adam adamw lbfgs optimizer rmsprop serialize sgd
  schedulers/lr_scheduler schedulers/reduce_on_plateau_scheduler schedulers/step_lr)

wick_forward_headers(ATen TO ATen/ATen.h NAMES
  Context DLConvertor Device DeviceGuard Dispatch Functions NativeFunctions Parallel ScalarType Tensor TensorIndexing
  TensorOperators TensorOptions TensorUtils Utils core/Dict core/Formatting core/Generator core/List core/Reduction
  core/Scalar core/Tensor core/TensorAccessor core/TensorBody core/grad_mode core/ivalue core/jit_type core/stack)
wick_forward_headers(c10 TO ATen/ATen.h NAMES
  core/DefaultDtype core/Device core/DeviceGuard core/DeviceType core/GradMode core/InferenceMode core/Layout
  core/MemoryFormat core/Scalar core/ScalarType core/Storage core/SymInt core/TensorOptions macros/Export macros/Macros
  util/ArrayRef util/BFloat16 util/Exception util/Half util/Logging util/Optional util/OptionalArrayRef util/SmallVector
  util/StringUtil util/complex util/intrusive_ptr util/irange util/typeid)
wick_forward_headers(c10/cuda TO c10/cuda/CUDAStream.h NAMES CUDACachingAllocator CUDAFunctions CUDAGuard)
wick_forward_headers(ATen/cuda TO c10/cuda/CUDAStream.h NAMES CUDAContext CUDAEvent)

// Changes to recorded launches, and their queries.
#include "api/command_buffer_calls.h"
#include "api/entry.h"
#include "api/kernel_argument_calls.h"
#include "api/range.h"
#include "api/reply.h"
#include "core/queue/command_buffer.h"

namespace trefoil::khr {
namespace {

void requireUpdatable(const RecordedLaunch &launch, const cl_mutable_dispatch_config_khr &config) {
  const auto allow = [&](bool isChanged, cl_mutable_dispatch_fields_khr field, const char *name) {
    require(!isChanged || (launch.properties().updatableFields & field), CL_INVALID_OPERATION,
            "the launch was recorded without CL_MUTABLE_DISPATCH_{}_KHR", name);
  };
  allow(config.global_work_offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, "GLOBAL_OFFSET");
  allow(config.global_work_size, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, "GLOBAL_SIZE");
  allow(config.local_work_size, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR, "LOCAL_SIZE");
  allow(config.num_args || config.num_svm_args, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, "ARGUMENTS");
  allow(config.num_exec_infos, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, "EXEC_INFO");
}

NdRange changedRange(const NdRange &range, const cl_mutable_dispatch_config_khr &config) {
  require(config.work_dim == 0 || config.work_dim == range.dimensions, CL_INVALID_OPERATION,
          "work_dim is {}, but the launch was recorded with {}", config.work_dim, range.dimensions);
  const size_t *local = range.localSize ? range.localSize->data() : nullptr;
  return checkedRange(range.dimensions,
                      config.global_work_offset ? config.global_work_offset
                                                : range.globalOffset.data(),
                      config.global_work_size ? config.global_work_size : range.globalSize.data(),
                      config.local_work_size ? config.local_work_size : local);
}

void applyConfig(const cl_mutable_dispatch_config_khr &config, CommandBuffer::Update &update) {
  auto &launch = unwrap<RecordedLaunch>(config.command);
  LaunchSetup &setup = update.edit(launch);
  requireUpdatable(launch, config);
  setup.range = changedRange(setup.range, config);
  const Kernel &kernel = launch.kernel();
  for (const auto &argument : optionalList(config.arg_list, config.num_args, "arg_list"))
    setArgument(kernel, setup.arguments, argument.arg_index, argument.arg_size, argument.arg_value);
  for (const auto &argument :
       optionalList(config.arg_svm_list, config.num_svm_args, "arg_svm_list"))
    setPointerArgument(kernel, setup.arguments, argument.arg_index, argument.arg_value);
  for (const auto &info :
       optionalList(config.exec_info_list, config.num_exec_infos, "exec_info_list"))
    checkExecInfo(kernel, info.param_name, info.param_value_size, info.param_value);
}

void describe(const RecordedLaunch &launch, cl_mutable_command_info_khr param, Reply reply) {
  const CommandBuffer &buffer = launch.buffer();
  const NdRange range = buffer.rangeOf(launch);
  const auto replyWithSizes = [&](const Size3 &sizes) {
    reply.withList<size_t>({sizes.data(), range.dimensions});
  };
  switch (param) {
  case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
    return reply.with<cl_command_queue>(buffer.queue().handle());
  case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
    return reply.with<cl_command_buffer_khr>(buffer.handle());
  case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
    return reply.with<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
  case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
    return reply.withList<cl_command_properties_khr>(launch.properties().list);
  case CL_MUTABLE_DISPATCH_KERNEL_KHR: return reply.with<cl_kernel>(launch.kernel().handle());
  case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.with<cl_uint>(range.dimensions);
  case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return replyWithSizes(range.globalOffset);
  case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return replyWithSizes(range.globalSize);
  case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
    return replyWithSizes(range.localSize.value_or(Size3{}));
  default: failUnknownQuery(param);
  }
}

} // namespace

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr buffer, cl_uint count,
                                  const cl_command_buffer_update_type_khr *types,
                                  const void **configs) {
  return apiCall(__func__, buffer, [&] {
    CommandBuffer::Update update(unwrap<CommandBuffer>(buffer));
    optionalList(types, count, "config_types");
    optionalList(configs, count, "configs");
    for (cl_uint index = 0; index < count; ++index) {
      require(types[index] == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR, CL_INVALID_VALUE,
              "config_types[{}] is {}; pass CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR (0)",
              index, types[index]);
      requirePointer(configs[index], "an element of configs");
      applyConfig(*static_cast<const cl_mutable_dispatch_config_khr *>(configs[index]), update);
    }
    update.commit();
  });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_mutable_command_info_khr param,
                                  size_t capacity, void *value, size_t *size) {
  return apiCall(__func__, command, [&] {
    describe(unwrap<RecordedLaunch>(command), param, {capacity, value, size});
  });
}

} // namespace trefoil::khr

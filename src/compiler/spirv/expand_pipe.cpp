// Pipe instructions, as the calls that Clang emits. Their operands are in the same order.
#include "compiler/spirv/bypassed.h"

namespace trefoil::compiler::spirv {
namespace {

using namespace llvm;

enum class Result : std::uint8_t { None, Number, Reservation };

struct PipeFunction {
  spv::Op opcode;
  StringLiteral name;
  Result result;
  /// A letter for each operand after the pipe: reservation, integer or pointer.
  StringLiteral operands;
  bool hasScope = false;
};

constexpr PipeFunction kFunctions[] = {
    {spv::OpReadPipe, "read_pipe_2", Result::Number, "pii"},
    {spv::OpWritePipe, "write_pipe_2", Result::Number, "pii"},
    {spv::OpReservedReadPipe, "read_pipe_4", Result::Number, "ripii"},
    {spv::OpReservedWritePipe, "write_pipe_4", Result::Number, "ripii"},
    {spv::OpReserveReadPipePackets, "reserve_read_pipe", Result::Reservation, "iii"},
    {spv::OpReserveWritePipePackets, "reserve_write_pipe", Result::Reservation, "iii"},
    {spv::OpCommitReadPipe, "commit_read_pipe", Result::None, "rii"},
    {spv::OpCommitWritePipe, "commit_write_pipe", Result::None, "rii"},
    {spv::OpGroupReserveReadPipePackets, "reserve_read_pipe", Result::Reservation, "iii", true},
    {spv::OpGroupReserveWritePipePackets, "reserve_write_pipe", Result::Reservation, "iii", true},
    {spv::OpGroupCommitReadPipe, "commit_read_pipe", Result::None, "rii", true},
    {spv::OpGroupCommitWritePipe, "commit_write_pipe", Result::None, "rii", true},
    {spv::OpGetNumPipePackets, "get_pipe_num_packets", Result::Number, "ii"},
    {spv::OpGetMaxPipePackets, "get_pipe_max_packets", Result::Number, "ii"},
};

Value *callPipeFunction(Bypassed &at, const PipeFunction &function) {
  unsigned next = function.hasScope ? 1 : 0;
  SmallVector<Value *> arguments = {at.handle(next, "Pipe")};
  for (char kind : function.operands) {
    ++next;
    arguments.push_back(kind == 'r'   ? at.handle(next, "ReserveId")
                        : kind == 'p' ? at.pointer(next)
                                      : at.integer(next));
  }
  std::string name = "__";
  if (function.hasScope)
    name += at.constant(0) == spv::ScopeSubgroup ? "sub_group_" : "work_group_";
  name += function.name;
  const bool isWritable = cast<TargetExtType>(arguments[0]->getType())->getIntParameter(0) != 0;
  if (function.name.starts_with("get_")) name += isWritable ? "_wo" : "_ro";
  Type *result = function.result == Result::None ? at.getVoidTy() : at.getInt32Ty();
  if (function.result == Result::Reservation)
    result = TargetExtType::get(at.getContext(), "spirv.ReserveId");
  return at.callBuiltin(name, result, arguments);
}

} // namespace

Value *expandPipe(Bypassed &at) {
  if (at.opcode == spv::OpIsValidReserveId)
    return at.callBuiltin(mangled("is_valid_reserve_id", "13ocl_reserveid"), at.getInt1Ty(),
                          at.handle(0, "ReserveId"));
  const auto *function = std::ranges::find(kFunctions, at.opcode, &PipeFunction::opcode);
  return function == std::end(kFunctions) ? nullptr : callPipeFunction(at, *function);
}

} // namespace trefoil::compiler::spirv

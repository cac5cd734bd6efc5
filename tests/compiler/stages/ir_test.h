// A fixture for tests that give one stage a small piece of LLVM IR.
#pragma once

#include "compiler/ir/optimizer.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace trefoil::compiler {

class IrTest : public ::testing::Test {
protected:
  /// `body` follows a start of the entry block that defines the ids %x, %y and %lid. Parameters are
  /// the buffers %in and %out, and the integer %n.
  llvm::Function &parse(const std::string &body) {
    llvm::SMDiagnostic problem;
    module = llvm::parseAssemblyString(R"(
      declare i64 @__trefoil_global_id(i32)
      declare i64 @__trefoil_local_id(i32)
      declare void @__trefoil_barrier()
      declare i32 @__trefoil_lanes_reduce(i32, i32, i32)
      declare i32 @__trefoil_lanes_shuffle(i32, i32)
      define void @kernel(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
      entry:
        %x = call i64 @__trefoil_global_id(i32 0)
        %y = call i64 @__trefoil_global_id(i32 1)
        %lid = call i64 @__trefoil_local_id(i32 0)
      )" + body + "}",
                                       problem, context);
    if (!module) throw std::invalid_argument(problem.getMessage().str());
    module->setTargetTriple(machine->getTargetTriple());
    module->setDataLayout(machine->createDataLayout());
    annotatePrimitives(*module);
    kernel = module->getFunction("kernel");
    optimizer.normalizeControlFlow(*kernel);
    return *kernel;
  }

  template <typename T = llvm::Instruction> T *named(llvm::StringRef name) const {
    return llvm::cast<T>(kernel->getValueSymbolTable()->lookup(name));
  }

  /// Checks the function, promotes its variables, drops dead code, and prints it.
  std::string textOf(llvm::Function &function) {
    EXPECT_FALSE(llvm::verifyFunction(function, &llvm::errs()));
    optimizer.run(function, "mem2reg,instsimplify,adce");
    std::string text;
    llvm::raw_string_ostream(text) << function;
    return text;
  }

  static Target targetWithMasks() {
    Target target = Target::describe("");
    target.vectorBits = 512;
    target.vectorRegisters = 32;
    target.hasMaskRegisters = target.hasMaskedLoads = target.hasGathers = true;
    return target;
  }

  Target target = targetWithMasks();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function *kernel = nullptr;
  std::unique_ptr<llvm::TargetMachine> machine = target.createMachine(llvm::CodeGenOptLevel::None);
  Optimizer optimizer{*machine};
};

} // namespace trefoil::compiler

#include "gpu-backends/emulator/jit/llvm/generator.h"

#include "gpu-backends/emulator/jit/llvm/emitter.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

namespace leeway::emulator::jit {
namespace {

llvm::Expected<MachineCode> generate(const Kernel& kernel) {
    auto target = llvm::orc::JITTargetMachineBuilder::detectHost();
    if (!target)
        return target.takeError();
    target->setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
    target->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
    auto jit = llvm::orc::LLJITBuilder()
                   .setJITTargetMachineBuilder(std::move(*target))
                   .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                   .create();
    if (!jit)
        return jit.takeError();

    // The plan has done what LLVM's own passes would, so only its code generator runs.
    auto context = std::make_unique<llvm::LLVMContext>();
    context->setDiscardValueNames(true);
    auto module = std::make_unique<llvm::Module>("kernel", *context);
    module->setDataLayout((*jit)->getDataLayout());
    const std::string name = emitKernel(kernel, *module)->getName().str();
    if (llvm::Error error = (*jit)->addIRModule({std::move(module), std::move(context)}))
        return error;
    auto address = (*jit)->lookup(name);
    if (!address)
        return address.takeError();
    return MachineCode{address->toPtr<Entry>(), std::move(*jit)};
}

} // namespace

MachineCode generateWithLlvm(const Kernel& kernel) {
    static const bool hasTarget = !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
    return hasTarget ? llvm::expectedToOptional(generate(kernel)).value_or(MachineCode()) : MachineCode();
}

} // namespace leeway::emulator::jit

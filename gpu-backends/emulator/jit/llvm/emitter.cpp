#include "gpu-backends/emulator/jit/llvm/emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <utility>

namespace leeway::emulator::jit {

Emitter::Emitter(llvm::Function& function)
    : IRBuilder(function.getContext()), function(function), frame(function.getArg(0)), registers(function.getArg(1)) {}

llvm::Type* Emitter::typeOf(Number type, int lanes) {
    llvm::Type* one = type == Number::F32   ? getFloatTy()
                      : type == Number::F64 ? getDoubleTy()
                                            : getIntNTy(widthOf(type));
    return lanes == 1 ? one : llvm::FixedVectorType::get(one, lanes);
}

llvm::Value* Emitter::load(llvm::Type* type, llvm::Value* base, std::int64_t bytes) {
    return CreateAlignedLoad(type, at(base, bytes), llvm::Align(1));
}

llvm::StoreInst* Emitter::store(llvm::Value* value, llvm::Value* base, std::int64_t bytes) {
    return CreateAlignedStore(value, at(base, bytes), llvm::Align(1));
}

void Emitter::addTo(llvm::Value* addend, llvm::Value* base, std::int64_t bytes) {
    store(CreateAdd(load(addend->getType(), base, bytes), addend), base, bytes);
}

llvm::Constant* Emitter::vectorOf(Number type, std::span<const std::uint64_t> lanes) {
    llvm::SmallVector<llvm::Constant*, warpSize> elements;
    for (const std::uint64_t bits : lanes)
        elements.push_back(getIntN(widthOf(type), bits));
    return llvm::ConstantVector::get(elements);
}

llvm::BasicBlock* Emitter::exitFor(Exit exit, std::uint32_t index) {
    llvm::BasicBlock* block = newBlock();
    llvm::ReturnInst::Create(getContext(), getInt32(statusOf(exit, index)), block);
    return block;
}

void Emitter::require(llvm::Value* condition, llvm::BasicBlock* otherwise) {
    llvm::BasicBlock* next = newBlock();
    CreateCondBr(condition, next, otherwise, llvm::MDBuilder(getContext()).createLikelyBranchWeights());
    SetInsertPoint(next);
}

llvm::Value* Emitter::apply(Primitive primitive, llvm::Type* type, std::span<llvm::Value* const> operands) {
    namespace intrinsic = llvm::Intrinsic;
    using enum Primitive;
    llvm::Value* a = operands.front();
    llvm::Value* b = operands.back();
    const bool ofFloats = a->getType()->isFPOrFPVectorTy();
    const bool toFloat = type->isFPOrFPVectorTy();
    const auto call = [&](intrinsic::ID which) {
        return CreateIntrinsic(which, {type}, llvm::ArrayRef(operands.data(), operands.size()));
    };
    switch (primitive) {
    case Reinterpret: return CreateBitCast(a, type);
    case FromSigned: return toFloat ? CreateSIToFP(a, type) : CreateSExtOrTrunc(a, type);
    case FromUnsigned: return toFloat ? CreateUIToFP(a, type) : CreateZExtOrTrunc(a, type);
    // Meanings convert a NaN or a number out of range only to throw the result away, or to cover it with ones.
    case ToSigned: return CreateFreeze(CreateFPToSI(a, type));
    case ToUnsigned: return CreateFreeze(CreateFPToUI(a, type));
    case Resize: return CreateFPCast(a, type);
    case Negate: return CreateFNeg(a);
    case Abs: return call(intrinsic::fabs);
    case SquareRoot: return call(intrinsic::sqrt);
    case Rint: return call(intrinsic::rint);
    case Trunc: return call(intrinsic::trunc);
    case Floor: return call(intrinsic::floor);
    case Ceil: return call(intrinsic::ceil);
    case CountOnes: return call(intrinsic::ctpop);
    case FromHalf:
        return CreateFPExt(
            CreateBitCast(CreateTrunc(a, type->getWithNewType(getInt16Ty())), type->getWithNewType(getHalfTy())), type);
    case ToHalf:
        return CreateZExt(
            CreateBitCast(CreateFPTrunc(a, type->getWithNewType(getHalfTy())), type->getWithNewType(getInt16Ty())),
            type);
    case Add: return ofFloats ? CreateFAdd(a, b) : CreateAdd(a, b);
    case Subtract: return ofFloats ? CreateFSub(a, b) : CreateSub(a, b);
    case Multiply: return ofFloats ? CreateFMul(a, b) : CreateMul(a, b);
    case Divide: return CreateFDiv(a, b);
    case And: return CreateAnd(a, b);
    case Or: return CreateOr(a, b);
    case Xor: return CreateXor(a, b);
    case ShiftLeft: return CreateShl(a, b);
    case ShiftSigned: return CreateAShr(a, b);
    case ShiftUnsigned: return CreateLShr(a, b);
    case CopySign: return call(intrinsic::copysign);
    case MinSigned: return call(intrinsic::smin);
    case MinUnsigned: return call(intrinsic::umin);
    case MaxSigned: return call(intrinsic::smax);
    case MaxUnsigned: return call(intrinsic::umax);
    case Equal: return ofFloats ? CreateFCmpOEQ(a, b) : CreateICmpEQ(a, b);
    case Less: return ofFloats ? CreateFCmpOLT(a, b) : CreateICmpSLT(a, b);
    case LessUnsigned: return CreateICmpULT(a, b);
    case LessOrEqual: return CreateFCmpOLE(a, b);
    case LessOrGreater: return CreateFCmpONE(a, b);
    case Unordered: return CreateFCmpUNO(a, b);
    case Fma: return call(intrinsic::fma);
    default: assert(primitive == Pick); return CreateSelect(a, operands[1], b);
    }
}

} // namespace leeway::emulator::jit

#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>

namespace leeway::emulator {

void decodeByFamily(Decoding& d) {
    // `add` and its like are in three families, and the type chooses.
    const Type type = d.nextType().value_or(Type::B32);
    if (type == Type::B128)
        return decodeQuadword(d);
    const Rules arithmetic = type == Type::F32 || type == Type::F64      ? floatRules()
                             : type >= Type::F16 && type <= Type::BF16x2 ? halfRules()
                                                                         : integerRules();
    for (const Rules family :
         {arithmetic, bitRules(), compareRules(), convertRules(), moveRules(), loadStoreRules(), atomicRules(),
          asyncRules(), warpRules(), systemRules(), textureRules(), videoRules(), matrixRules()})
        if (const auto rule = std::ranges::find(family, d.mnemonic(), &Rule::mnemonic); rule != family.end())
            return rule->decode(d);
    throw Unsupported{};
}

} // namespace leeway::emulator

#pragma once

#include "gpu-backends/emulator/decode/decoding.h"

namespace leeway::emulator {

/// How one mnemonic becomes ops.
struct Rule {
    std::string_view mnemonic;
    void (*decode)(Decoding& d);
};
using Rules = std::span<const Rule>;

[[nodiscard]] Rules integerRules();
[[nodiscard]] Rules bitRules();
[[nodiscard]] Rules floatRules();
[[nodiscard]] Rules halfRules();
[[nodiscard]] Rules compareRules();
[[nodiscard]] Rules convertRules();
[[nodiscard]] Rules moveRules();
[[nodiscard]] Rules loadStoreRules();
[[nodiscard]] Rules atomicRules();
[[nodiscard]] Rules asyncRules();
[[nodiscard]] Rules warpRules();
[[nodiscard]] Rules systemRules();
[[nodiscard]] Rules textureRules();
[[nodiscard]] Rules videoRules();
[[nodiscard]] Rules matrixRules();

/// Any instruction but a jump or a call.
void decodeByFamily(Decoding& d);

/// Any instruction of the type `.b128`.
void decodeQuadword(Decoding& d);

/// A call of a function that the driver provides.
void decodeSystemCall(Decoding& d, const std::string& name, const Call& call);

/// One access, of an element of `bits` bits for each of the values.
Op& emitTransfer(Builder& ops, bool isLoad, int bits, const Address& address, std::span<const Slot> values);
/// These move as many bytes as the slot is wide.
void emitLoad(Builder& ops, const Address& address, Slot to);
void emitStore(Builder& ops, const Address& address, Slot from);

} // namespace leeway::emulator

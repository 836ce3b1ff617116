#pragma once

// Seeded matrices of the tensor cores' types, and their product on the CPU.

#include "tests/emulator/running.h"

#include <random>

namespace leeway::testing {

/// A type as PTX names it.
struct ElementType {
    std::string name;

    [[nodiscard]] int bits() const {
        return name.starts_with('e') ? 8 : std::stoi(name.substr(name.find_first_of("13468")));
    }

    /// Small enough for every sum to be exact, so that the order of the terms does not matter.
    [[nodiscard]] int anyValue(std::mt19937& random) const {
        return name == "b1" ? random() % 2 : name[0] == 'u' ? random() % 16 : static_cast<int>(random() % 15) - 7;
    }

    [[nodiscard]] std::uint64_t encode(int value) const {
        std::uint64_t word = 0;
        if (const auto type = scalarTypeNamed(name == "tf32"   ? "f32"
                                              : name[0] == 'e' ? "f16"
                                                               : name);
            type && isFloat(*type))
            storeScalar(*type, name == "e4m3" ? value / 256.0 : value, reinterpret_cast<std::byte*>(&word));
        else
            word = value & ((1LL << bits()) - 1);
        // An e5m2 is the top of an f16. An e4m3 lacks the top bit of its exponent.
        return name == "e5m2" ? word >> 8 : name == "e4m3" ? (word >> 8 & 0x80) | (word >> 7 & 0x7F) : word;
    }

    /// Writes element `index` of an array of them.
    void put(std::vector<std::uint8_t>& array, std::size_t index, int value) const {
        const std::size_t size = bits();
        const std::uint64_t word = encode(value) << index * size % 8;
        for (std::size_t byte = 0; 8 * byte < size; ++byte)
            array.at(index * size / 8 + byte) |= word >> 8 * byte;
    }
};

using IntMatrix = std::vector<std::vector<int>>;

inline IntMatrix randomMatrix(int rows, int columns, const ElementType& type, std::mt19937& random) {
    IntMatrix matrix(rows, std::vector<int>(columns));
    for (auto& row : matrix)
        for (int& value : row)
            value = type.anyValue(random);
    return matrix;
}

inline IntMatrix multiplyAdd(const IntMatrix& a, const IntMatrix& b, IntMatrix c, bool isXor = false) {
    for (std::size_t i = 0; i < c.size(); ++i)
        for (std::size_t j = 0; j < c[i].size(); ++j)
            for (std::size_t k = 0; k < b.size(); ++k)
                c[i][j] += isXor ? a[i][k] ^ b[k][j] : a[i][k] * b[k][j];
    return c;
}

/// `{a0, a1, ...}`
inline std::string registerList(char letter, int count) {
    std::string text;
    for (int i = 0; i < count; ++i)
        text += (i ? ", " : "{") + (letter + std::to_string(i));
    return text + "}";
}

/// One warp of a kernel with the pointers pa, pb, pc and pd, and the registers a0 to d7.
inline Job matrixJob(const std::string& body, const std::array<std::vector<std::uint8_t>, 4>& data, bool wide = false) {
    Job job{ptxCode(std::string(".entry k(.param .u64 A, .param .u64 B, .param .u64 C, .param .u64 D) { .reg ") +
                    (wide ? ".f64" : ".b32") +
                    " a<8>, b<8>, c<8>, d<8>; .reg .b64 pa, pb, pc, pd, w; .reg .b32 t, s, v; .reg .pred p;"
                    "ld.param.u64 pa, [A]; ld.param.u64 pb, [B]; ld.param.u64 pc, [C]; ld.param.u64 pd, [D];"
                    "mov.u32 t, %laneid;\n" +
                    body + "}")};
    addLaunch(job, "k", {}, {32},
              {addBuffer(job, "a", data[0]), addBuffer(job, "b", data[1]), addBuffer(job, "c", data[2]),
               addBuffer(job, "d", data[3])});
    return job;
}

} // namespace leeway::testing

#include "core/job/scalar.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>

namespace leeway {
namespace {

using enum ScalarType;

std::uint16_t bitsOf(ScalarType type, double value) {
    std::uint16_t bits = 0;
    storeScalar(type, value, reinterpret_cast<std::byte*>(&bits));
    return bits;
}

double valueOf(ScalarType type, std::uint16_t bits) {
    return loadScalar(type, reinterpret_cast<const std::byte*>(&bits));
}

TEST(Scalar, HalvesHaveTheEncodingsOfIeee754) {
    for (const auto& [value, bits] : {std::pair{0.0, 0x0000},
                                      {-0.0, 0x8000},
                                      {1.0, 0x3c00},
                                      {-2.0, 0xc000},
                                      {65504.0, 0x7bff},
                                      {0x1p-14, 0x0400},
                                      {0x1p-24, 0x0001},
                                      {0.333251953125, 0x3555},
                                      {HUGE_VAL, 0x7c00}}) {
        EXPECT_EQ(bitsOf(F16, value), bits) << value;
        EXPECT_EQ(valueOf(F16, bits), value);
    }
    EXPECT_TRUE(std::isnan(valueOf(F16, bitsOf(F16, NAN))));
    EXPECT_EQ(bitsOf(F16, 1e300), 0x7c00);
}

TEST(Scalar, ABfloatIsTheTopOfAFloat) {
    for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
        const double expected = std::bit_cast<float>(bits << 16);
        if (std::isnan(expected))
            ASSERT_TRUE(std::isnan(valueOf(BF16, bits))) << bits;
        else
            ASSERT_EQ(valueOf(BF16, bits), expected) << bits;
    }
}

TEST(Scalar, SixteenBitFloatsRoundOnceToNearestEven) {
    for (const auto& [type, largest] : {std::pair{F16, 0x7bff}, {BF16, 0x7f7f}}) {
        for (int bits = 0; bits < largest; ++bits) {
            const double tie = (valueOf(type, bits) + valueOf(type, bits + 1)) / 2;
            ASSERT_EQ(bitsOf(type, std::nextafter(tie, 0)), bits);
            ASSERT_EQ(bitsOf(type, tie), bits + bits % 2);
            ASSERT_EQ(bitsOf(type, std::nextafter(tie, HUGE_VAL)), bits + 1);
        }
    }
}

TEST(Scalar, AnIntegerMustBeWholeAndInRange) {
    EXPECT_TRUE(fits(I32, 0.1 * 3 * 10));
    EXPECT_FALSE(fits(I32, 3.000001));
    EXPECT_TRUE(fits(I8, -128));
    EXPECT_FALSE(fits(I8, 128));
    EXPECT_FALSE(fits(U16, -1));
    EXPECT_TRUE(fits(I64, -0x1p63));
    EXPECT_FALSE(fits(I64, 0x1p63));
    EXPECT_FALSE(fits(U64, 0x1p64));
    EXPECT_FALSE(fits(U64, NAN));
    EXPECT_FALSE(fits(I32, HUGE_VAL));
    EXPECT_EQ(bitsOf(I16, -2.9999999999), 0xfffd);
}

TEST(Scalar, AFloatMayNotOverflow) {
    EXPECT_TRUE(fits(F16, 65519));
    EXPECT_FALSE(fits(F16, 65520));
    EXPECT_FALSE(fits(F32, 1e39));
    EXPECT_TRUE(fits(F32, HUGE_VAL));
    EXPECT_TRUE(fits(BF16, NAN));
}

TEST(Scalar, TypesAreFoundByName) {
    EXPECT_EQ(scalarTypeNamed("bf16"), BF16);
    EXPECT_EQ(scalarTypeNamed("u64"), U64);
    EXPECT_EQ(scalarTypeNamed("float"), std::nullopt);
}

} // namespace
} // namespace leeway

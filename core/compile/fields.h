#pragma once

#include <type_traits>

/// Lets cereal send a struct between processes. The binding fails to compile if a field is left out.
#define LEEWAY_FIELDS(Type, ...)                                                                                       \
    template <typename Archive>                                                                                        \
    void serialize(Archive& archive, std::type_identity_t<Type>& value) {                                              \
        auto& [__VA_ARGS__] = value;                                                                                   \
        archive(__VA_ARGS__);                                                                                          \
    }

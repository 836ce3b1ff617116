#pragma once

namespace leeway {

/// The statements and expressions of the model's functions.
struct Syntax {
    int nodes = 0;
};

} // namespace leeway

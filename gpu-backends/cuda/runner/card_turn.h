#pragma once

#include "core/support/error.h"

#include <functional>

namespace leeway::cuda {

/// Sole use of a card among the runners of all the users of a machine. It is a lock on a file that all can read, in
/// `$LEEWAY_LOCK_DIR` or /tmp, so it ends with its process, however that ends.
class CardTurn {
public:
    /// Waits for as long as it takes, and calls `onWait` first if it must. `card` is a PCI address.
    [[nodiscard]] static Result<CardTurn> take(const std::string& card, const std::function<void()>& onWait);
    CardTurn(CardTurn&& other) noexcept;
    CardTurn& operator=(CardTurn&&) = delete;
    ~CardTurn();

private:
    explicit CardTurn(int file) : m_file(file) {}
    int m_file = -1;
};

} // namespace leeway::cuda

#pragma once

#include "core/explore/explorer.h"
#include "core/explore/registers/holders.h"
#include "views/state/results.h"

#include <deque>

namespace leeway::views {

class Workbench;
struct Selected;

using SharedRegisters = std::shared_ptr<const KernelRegisters>;

/// Who holds the registers of the variants on show. It is worked out only once a view asks, and after the results.
class HeldRegisters : public QObject {
    Q_OBJECT
public:
    /// The one that all views of a workbench share.
    [[nodiscard]] static HeldRegisters& of(Workbench& workbench);

    /// Of the chosen kernel. Null until it is known; `changed` then follows.
    [[nodiscard]] SharedRegisters in(const SharedVariant& variant);
    /// Why `in` gave null for a variant that has code, as a sentence.
    [[nodiscard]] QString absence(const SharedVariant& variant) const;

signals:
    void changed();

private:
    using Kernels = std::vector<KernelRegisters>;
    struct Entry {
        std::size_t key = 0;
        Result<std::shared_ptr<const Kernels>> kernels;
    };

    explicit HeldRegisters(Workbench& workbench);
    [[nodiscard]] const Entry* find(const Variant& variant) const;
    void askForNext();

    Workbench& m_workbench;
    std::deque<Entry> m_known; ///< The last one used comes first.
    std::optional<std::size_t> m_asked;
    bool m_isWanted = false;
};

/// Whether a tenure's register is selected, or a PTX register that it holds.
[[nodiscard]] bool selects(const Selected& selected, const HeldCode::Tenure& tenure);
/// What a click on a holder selects: its site, or else its name and its line.
[[nodiscard]] Selected selectionOf(const Holder& holder, const Inventory& inventory);

/// `SASS`, or `PTX` without nvdisasm.
[[nodiscard]] QString levelName(const KernelRegisters& kernel, const HeldCode& code);

} // namespace leeway::views

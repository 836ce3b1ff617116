#pragma once

#include "core/explore/explorer.h"

#include <QObject>

namespace leeway {
struct Holder;
}

namespace leeway::views {

/// What is lit up in every view: lines of the unpatched source, and what they were picked through.
struct Selected {
    std::vector<Location> lines; ///< The first is the one to scroll to. Columns are ignored.
    std::string siteId;
    std::string holderName; ///< Of a holder of registers that is no site. It is on the first line.
    int ptxLine = 0;        ///< Of one instruction, which stands for the machine code made from it too.
    std::string registerName;
    std::vector<int> registerWrites; ///< They tell apart the uses of a machine register, or of inline assembly's.

    [[nodiscard]] static Selected of(const Site& site);
    [[nodiscard]] bool covers(const Location& where) const;
    [[nodiscard]] bool covers(const KernelAnalysis::Instruction& instruction) const;
    [[nodiscard]] bool is(const Holder& holder) const;
    [[nodiscard]] bool isRegister(const std::string& name, const std::vector<int>& writes) const;
    bool operator==(const Selected&) const = default;
};

/// The one selection that all views share, with its history.
class Selection : public QObject {
    Q_OBJECT
public:
    [[nodiscard]] const Selected& current() const { return m_history[m_position]; }
    [[nodiscard]] bool canGoBack() const { return m_position > 0; }
    [[nodiscard]] bool canGoForward() const { return m_position + 1 < m_history.size(); }

    void select(Selected selected);
    void goBack();
    void goForward();
    void reset();

signals:
    void changed();

private:
    std::vector<Selected> m_history{Selected{}};
    std::size_t m_position = 0;
};

/// What a click on a word of a source line means: the variable of that name, a site that starts there, or the line.
[[nodiscard]] Selected selectedAt(const Inventory& inventory, const Location& where, std::string_view word);

} // namespace leeway::views

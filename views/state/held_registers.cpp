#include "views/state/held_registers.h"

#include "core/explore/registers/find_holders.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"

namespace leeway::views {

namespace {

constexpr std::size_t mostVariantsKept = 8;

std::size_t keyOfCode(const Variant& variant) {
    return qHashMulti(0, QByteArrayView(variant.ptx.text()), QByteArrayView(variant.figures.device));
}

} // namespace

HeldRegisters& HeldRegisters::of(Workbench& workbench) {
    auto* existing = workbench.findChild<HeldRegisters*>();
    return existing ? *existing : *new HeldRegisters(workbench);
}

HeldRegisters::HeldRegisters(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
    connect(&workbench, &Workbench::opened, this, [this] { m_known.clear(); });
    connect(&workbench.results(), &Results::stateChanged, this, [this] {
        if (!m_asked && !m_workbench.results().isStale() && std::exchange(m_isWanted, false))
            emit changed();
    });
}

const HeldRegisters::Entry* HeldRegisters::find(const Variant& variant) const {
    const auto entry = std::ranges::find(m_known, keyOfCode(variant), &Entry::key);
    return entry == m_known.end() ? nullptr : &*entry;
}

SharedRegisters HeldRegisters::in(const SharedVariant& variant) {
    if (!variant || !variant->analyses)
        return nullptr;
    const auto entry = std::ranges::find(m_known, keyOfCode(*variant), &Entry::key);
    if (entry == m_known.end()) {
        m_isWanted = true;
        askForNext();
        return nullptr;
    }
    std::rotate(m_known.begin(), entry, std::next(entry));
    if (const auto& kernels = m_known.front().kernels)
        for (const KernelRegisters& kernel : **kernels)
            if (kernel.name == m_workbench.results().kernel())
                return {*kernels, &kernel};
    return nullptr;
}

QString HeldRegisters::absence(const SharedVariant& variant) const {
    const Entry* entry = find(*variant);
    if (entry && !entry->kernels)
        return sentence(entry->kernels.error().message);
    return m_workbench.isStopped() ? "Stopped. Run (F5) goes on." : "Reading the machine code…";
}

/// The side on show goes first. Its answer makes the views ask again, for the other side if they want it.
void HeldRegisters::askForNext() {
    const Results& results = m_workbench.results();
    // Stale results may be another card's, or another source's.
    if (results.isStale())
        return;
    const SharedVariant& variant = !find(*results.onSide())  ? results.onSide()
                                   : !find(*results.exact()) ? results.exact()
                                                             : results.variant();
    const std::size_t key = keyOfCode(*variant);
    if (std::exchange(m_asked, key) == key)
        return;
    m_workbench.ask<Kernels>(
        this,
        [plan = variant->plan](Explorer& explorer, const Control& control) {
            return findHolders(explorer, plan, {.stop = control.stop});
        },
        [this, key](Result<Kernels> kernels) {
            m_asked.reset();
            if (!kernels && kernels.error().kind == ErrorKind::Cancelled)
                return;
            m_known.push_front({key, std::move(kernels).map([](Kernels&& all) {
                                    return std::make_shared<const Kernels>(std::move(all));
                                })});
            if (m_known.size() > mostVariantsKept)
                m_known.pop_back();
            m_isWanted = false;
            emit changed();
        });
}

bool selects(const Selected& selected, const HeldCode::Tenure& tenure) {
    return selected.isRegister(tenure.reg, tenure.writes) ||
           std::ranges::count(tenure.ptxRegisters, selected.registerName) > 0;
}

Selected selectionOf(const Holder& holder, const Inventory& inventory) {
    for (const auto& offered : inventory.sites)
        if (offered.site.id == holder.site)
            return Selected::of(offered.site);
    return holder.where.line > 0 ? Selected{.lines = {holder.where}, .holderName = holder.name} : Selected{};
}

QString levelName(const KernelRegisters& kernel, const HeldCode& code) {
    return &code == &kernel.ptx ? "PTX" : "SASS";
}

} // namespace leeway::views

#include "views/state/notes.h"

#include "views/state/step.h"
#include "views/state/workbench.h"

namespace leeway::views {

namespace {

class NotesStep : public QUndoCommand {
public:
    NotesStep(Document& document, std::optional<Plan> plan, std::string before, std::string after)
        : QUndoCommand("Notes"), m_document(document), m_plan(std::move(plan)), m_before(std::move(before)),
          m_after(std::move(after)) {}

    void redo() override { write(m_after); }
    void undo() override { write(m_before); }
    [[nodiscard]] int id() const override { return 1; }
    bool mergeWith(const QUndoCommand* other) override {
        const auto& next = static_cast<const NotesStep&>(*other);
        if (next.m_plan == m_plan)
            m_after = next.m_after;
        return next.m_plan == m_plan;
    }

private:
    void write(const std::string& notes) {
        if (m_plan)
            m_document.setNotes(*m_plan, notes);
        else
            m_document.setNotes(notes);
    }

    Document& m_document;
    std::optional<Plan> m_plan;
    std::string m_before;
    std::string m_after;
};

} // namespace

void writeNotes(Workbench& workbench, const std::optional<Plan>& plan, const std::string& notes) {
    Document& document = workbench.document();
    const Variant* listed = plan ? document.find(*plan) : nullptr;
    if (plan && !listed)
        return;
    if (const std::string& before = listed ? listed->notes : document.exploration().notes; before != notes)
        workbench.history().push(new NotesStep(document, plan, before, notes));
}

Result<void> renameVariant(Workbench& workbench, const Plan& plan, const std::string& name) {
    Document& document = workbench.document();
    const Variant* listed = document.find(plan);
    if (!listed || listed->name == name)
        return {};
    const std::string before = listed->name;
    LEEWAY_TRY(document.rename(plan, name));
    // A name that another variant has taken since stays with that one.
    const auto naming = [&](const std::string& each) {
        return [&document, plan, each] { std::ignore = document.rename(plan, each); };
    };
    workbench.history().push(new Step("Rename", naming(name), naming(before)));
    return {};
}

} // namespace leeway::views

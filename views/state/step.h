#pragma once

#include <QUndoCommand>

#include <functional>

namespace leeway::views {

/// Something that can be undone. It is taken when it is pushed on the history.
class Step : public QUndoCommand {
public:
    Step(const QString& text, std::function<void()> forward, std::function<void()> back)
        : QUndoCommand(text), m_forward(std::move(forward)), m_back(std::move(back)) {}
    void redo() override { m_forward(); }
    void undo() override { m_back(); }

private:
    std::function<void()> m_forward;
    std::function<void()> m_back;
};

} // namespace leeway::views

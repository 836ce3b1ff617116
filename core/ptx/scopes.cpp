#include "core/ptx/scopes.h"

#include <charconv>

namespace leeway::ptx {

void Scopes::close(Function& function) {
    const Scope closed = std::move(m_scopes.back());
    m_scopes.pop_back();
    for (const auto& [name, use] : closed.labels) {
        if (use.placed) {
            for (const std::uint32_t index : use.indices)
                function.labels[index] = function.labels[*use.placed];
        } else if (m_scopes.size() == 1) {
            throw SyntaxError{use.first, "'" + std::string(name) + "' is not declared"};
        } else {
            auto& outer = m_scopes.back().labels.try_emplace(name, LabelUse{use.first}).first->second.indices;
            outer.insert(outer.end(), use.indices.begin(), use.indices.end());
        }
    }
}

void Scopes::declare(const Token& name, Operand meaning) {
    m_scopes.back().names.insert_or_assign(name.text, std::move(meaning));
}

void Scopes::declareRegisters(const Token& name, Type type, std::optional<std::uint64_t> count) {
    if (count)
        m_scopes.back().ranges.insert_or_assign(name.text, RegisterRange{type, *count});
    else
        m_scopes.back().registers.insert_or_assign(name.text, type);
}

std::optional<Type> Scopes::registerType(const Scope& scope, std::string_view name) {
    if (const auto single = scope.registers.find(name); single != scope.registers.end())
        return single->second;
    for (std::size_t split = name.find_last_not_of("0123456789") + 1; split < name.size(); ++split) {
        const auto range = scope.ranges.find(name.substr(0, split));
        std::uint64_t number = UINT64_MAX;
        std::from_chars(name.begin() + split, name.end(), number);
        if (range != scope.ranges.end() && number < range->second.count)
            return range->second.type;
    }
    return {};
}

std::optional<Operand> Scopes::find(std::string_view name, Function* function) {
    for (auto scope = m_scopes.rbegin(); scope != m_scopes.rend(); ++scope) {
        if (const auto known = scope->names.find(name); known != scope->names.end())
            return known->second;
        if (const auto type = registerType(*scope, name); type && function) {
            const auto index = static_cast<std::uint32_t>(function->registers.size());
            function->registers.push_back({std::string(name), *type});
            return scope->names[name] = {.kind = Operand::Kind::Register, .index = index};
        }
    }
    return {};
}

std::uint32_t Scopes::useLabel(const Token& name, Function& function) {
    LabelUse& use = m_scopes.back().labels.try_emplace(name.text, LabelUse{name}).first->second;
    if (use.indices.empty()) {
        use.indices.push_back(static_cast<std::uint32_t>(function.labels.size()));
        function.labels.push_back({std::string(name.text)});
    }
    return use.indices.front();
}

std::uint32_t Scopes::placeLabel(const Token& name, Function& function) {
    const std::uint32_t index = useLabel(name, function);
    LabelUse& use = m_scopes.back().labels.at(name.text);
    if (use.placed)
        throw SyntaxError{name, "the label '" + std::string(name.text) + "' is placed twice"};
    use.placed = index;
    function.labels[index].instruction = static_cast<std::uint32_t>(function.instructions.size());
    return index;
}

} // namespace leeway::ptx

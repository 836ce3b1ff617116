#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

#include <unordered_map>

namespace leeway::ptx {

/// The names in view while a module is parsed. The outermost scope is the module's.
class Scopes {
public:
    void open() { m_scopes.emplace_back(); }
    /// Labels that were used but not placed in the scope are looked for in the one around it.
    void close(Function& function);
    [[nodiscard]] std::size_t depth() const { return m_scopes.size(); }

    void declare(const Token& name, Operand meaning);
    /// `.reg .TYPE name`, or `name<count>`. A register is added to its function when it is first named.
    void declareRegisters(const Token& name, Type type, std::optional<std::uint64_t> count);
    [[nodiscard]] std::optional<Operand> find(std::string_view name, Function* function);

    /// A label may be used before it is placed, so this gives any name an index in the function's labels.
    std::uint32_t useLabel(const Token& name, Function& function);
    std::uint32_t placeLabel(const Token& name, Function& function);

private:
    struct RegisterRange {
        Type type;
        std::uint64_t count;
    };
    struct LabelUse {
        Token first;
        std::vector<std::uint32_t> indices; ///< More than one if inner scopes used it too.
        std::optional<std::uint32_t> placed;
    };
    struct Scope {
        std::unordered_map<std::string_view, Operand> names;
        std::unordered_map<std::string_view, Type> registers;
        std::unordered_map<std::string_view, RegisterRange> ranges;
        std::map<std::string_view, LabelUse> labels;
    };
    static std::optional<Type> registerType(const Scope& scope, std::string_view name);

    std::vector<Scope> m_scopes{1};
};

} // namespace leeway::ptx

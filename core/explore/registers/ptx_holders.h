#pragma once

#include "core/explore/registers/ptx_naming.h"

namespace leeway::registers {

/// Who holds one value, in PTX or in machine code.
struct Claim {
    std::vector<int> holders;
    bool isFloat = false;
    std::optional<int> ptxValue; ///< The one that it is, if that is known.
};

/// The holders of a kernel's PTX values. The machine code's are found from these.
class PtxHolders {
public:
    /// All must outlive this. It adds to `holders`, each one once.
    PtxHolders(const Flow& flow, const ptx::Function& function, const std::string& kernel, const Statements& statements,
               std::vector<Holder>& holders);

    [[nodiscard]] const Flow& flow() const { return m_flow; }
    [[nodiscard]] const ptx::Function& function() const { return m_function; }
    [[nodiscard]] const Claim& claimOf(int value) const { return m_claims[value]; }
    [[nodiscard]] bool isNamed(int value) const { return m_naming.names[value].has_value(); }

    /// A holder without a name, for a value that is made on the way to an instruction's result.
    [[nodiscard]] int partOf(std::optional<int> instruction, Holder::Kind kind);
    [[nodiscard]] std::optional<int> parameter(std::size_t position);
    [[nodiscard]] int add(Holder holder);

private:
    [[nodiscard]] std::optional<NodeId> expressionOf(int instruction) const;
    [[nodiscard]] int unnamed(int node);
    [[nodiscard]] int computedBy(int node) const;
    [[nodiscard]] bool leadsToAddress(int node, int stepsLeft) const;

    const Flow& m_flow;
    const ptx::Function& m_function;
    const std::string& m_kernel;
    const Statements& m_statements;
    std::vector<Holder>& m_holders;
    Naming m_naming;
    std::map<std::tuple<Holder::Kind, std::string, Location>, int> m_known;
    std::vector<Claim> m_claims;
};

} // namespace leeway::registers

#pragma once

#include "plugins/storage/vector/layout.h"
#include "plugins/storage/vector/listing.h"

namespace leeway::packing {

/// Writes a kernel's expressions in the terms of leeway_vector.cuh. What must be worked out for all lanes together,
/// before the expression that needs it, is added to the listing as a statement. A `+=` stands for the value that it
/// assigns.
class Expressions {
public:
    /// The names that the new body declares.
    struct Names {
        std::string active;
        std::string lane;
        std::string pack;
    };

    /// `format` is that of packed arithmetic, if there is any.
    Expressions(const SourceModel& source, const Variation& variation, const Layout& layout, Listing& listing,
                int lanes, std::optional<ScalarType> format);

    /// The value in one lane, in its declared type.
    [[nodiscard]] Code forLane(NodeId id);
    /// The same for an expression that is a place, without reading it.
    [[nodiscard]] Code placeForLane(NodeId id);
    /// The values of all lanes, rounded to 16 bits.
    [[nodiscard]] Code packed(NodeId id);
    /// The values of all lanes, in whichever form loses nothing.
    [[nodiscard]] Code forAllLanes(NodeId id);
    /// The placement and the address, as `read` and `write` take them.
    [[nodiscard]] Code access(NodeId place);
    /// What `where` and `repeat` take: which lanes get the wanted result.
    [[nodiscard]] Code test(NodeId id, bool wanted, bool mayBeLazy);

    /// `active.each(…)` of a value. The type may be empty.
    [[nodiscard]] Code each(const Code& value, const std::string& type = {}) const;
    /// Adds a statement that each active lane runs.
    void run(const Code& statement);
    /// Adds what `body` adds, for the lanes that pass a test.
    void where(const Code& passes, const std::function<void()>& body);

    [[nodiscard]] const Names& names() const { return m_names; }
    /// A parameter that varies goes by another name.
    void rename(NameId parameter, std::string name) { m_renamed[parameter] = std::move(name); }
    [[nodiscard]] std::string nameOf(NameId name) const;

private:
    /// `(negatesProduct ? -a : a) * b + (negatesAddend ? -addend : addend)`, rounded once.
    struct Fusion {
        NodeId a, b, addend;
        bool negatesProduct, negatesAddend;
    };

    [[nodiscard]] bool isArithmetic(NodeId id) const;
    [[nodiscard]] bool isPackedArithmetic(NodeId id) const;
    [[nodiscard]] bool needsMasks(NodeId id) const;
    [[nodiscard]] bool isRewritten(NodeId id) const;
    [[nodiscard]] bool isConditional(NodeId id) const;
    [[nodiscard]] NodeId withoutWidening(NodeId id) const;
    [[nodiscard]] std::optional<Fusion> fusionOf(NodeId id) const;
    void findRewritten(NodeId id, std::vector<NodeId>& found) const;

    Code operand(NodeId id);
    Code packedOperand(NodeId id);
    Code spliced(NodeId id);
    Code spelledOut(NodeId id);
    Code call(NodeId id);
    Code wideArithmetic(NodeId id);
    Code underMasks(NodeId id);
    Code address(NodeId place);
    std::string read(NodeId load);
    std::string keep(const std::string& wanted, const Code& value);
    Code decline(NodeId id, std::string reason);

    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Variation& m_variation;
    const Layout& m_layout;
    Listing& m_listing;
    int m_lanes;
    std::optional<ScalarType> m_format;
    Names m_names;
    std::map<NameId, std::string> m_renamed;
};

/// A number's or a bool's type as code. Empty for any other.
[[nodiscard]] std::string spell(const Syntax::Type& type);

} // namespace leeway::packing

#pragma once

#include "core/source/syntax.h"
#include "core/technique/technique.h"

#include <set>

namespace leeway {

/// The loads of a buffer that kernels only read, with the buffers that swap with it or reach the same parameters.
struct BufferLoads {
    struct Load {
        FunctionId function = 0;
        NodeId node = 0;
        Span span;           ///< The place, or the name `__ldg`.
        bool isCall = false; ///< It is the latter.
        bool isInLambda = false;
        bool mayBeOther = false; ///< Its pointer is also given other memory.
    };
    /// A kernel, and the parameter that is given the buffer. There may be several launches.
    struct Reader {
        FunctionId kernel = 0;
        InstanceId instance = 0;
        std::uint32_t parameter = 0;
        std::vector<const LaunchStep*> launches;
    };

    BufferIndex buffer = 0;
    std::set<BufferIndex> group;
    std::vector<Reader> readers;
    std::vector<Load> loads;
    std::vector<Obstacle> exact; ///< The reads that cannot be changed.
};

/// Or why there are none to change. A kernel that may also write the buffer is left out.
[[nodiscard]] tl::expected<BufferLoads, Obstacle> loadsOf(const Site& buffer, const Facts& facts);

/// Sends a buffer's loads through an object, a *view*, that each kernel makes at its start. Helpers and lambdas get a
/// copy through shared memory. `view(place)` stands for a load, and `view.at(pointer)` for `__ldg`.
class ViewedLoads {
public:
    /// The type is an aggregate.
    ViewedLoads(const Facts& facts, const BufferLoads& loads, std::string type);

    /// The name of the view in a kernel.
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// The view, as code that holds at a load.
    [[nodiscard]] std::string viewAt(const BufferLoads::Load& load) const;
    /// Makes the view in each kernel, from the initialiser for each of the readers, in their order. This also claims
    /// the loads, and tells of those that stay exact.
    void declare(std::span<const std::string> initialisers, Form& form) const;
    /// Adds a statement after that, or at the start of a helper.
    void begin(const BufferLoads::Load& in, std::string statement, Form& form) const;
    void redirect(const BufferLoads::Load& load, const std::string& view, Form& form) const;

private:
    [[nodiscard]] bool isRemote(const BufferLoads::Load& load) const;

    const Facts& m_facts;
    const BufferLoads& m_loads;
    std::string m_type;
    std::string m_name;
};

/// The name of a reader's parameter.
[[nodiscard]] const std::string& pointerOf(const BufferLoads::Reader& reader, const Syntax& syntax);

} // namespace leeway

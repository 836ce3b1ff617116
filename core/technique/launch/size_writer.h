#pragma once

#include "core/source/host_code.h"
#include "core/source/source_model.h"
#include "core/technique/launch/launch_change.h"

#include <utility>

namespace leeway {

/// Spells the sizes of one changed launch as host code. They are worked out in `long long`, so that they are the job's
/// numbers, and a part that is needed twice gets a name.
class LaunchSizeWriter {
public:
    /// `grid` and `block` name the old ones.
    LaunchSizeWriter(const ShapeChange& shape, std::string grid, std::string block, const HostKernel& kernel,
                     const SourceModel& source);

    /// The extent must be one of the shape's.
    [[nodiscard]] std::string sizeOf(const Extent& extent);
    /// The statements that the sizes so far need before them, each once.
    [[nodiscard]] std::vector<std::string> takeDeclarations() { return std::exchange(m_declarations, {}); }

private:
    struct Part {
        Extent extent;
        int uses = 0;
        std::string name;
    };

    void count(const Extent& extent, int uses);
    [[nodiscard]] std::string leafOf(const Extent& extent) const;
    /// In parentheses, unless it binds at least as tightly as `least`: 1 for a sum, and 2 for a product.
    std::string codeOf(const Extent& extent, int least);

    std::string m_grid;
    std::string m_block;
    const HostKernel& m_kernel;
    const SourceModel& m_source;
    std::vector<Part> m_parts;
    std::vector<std::string> m_declarations;
    int m_named = 0;
};

} // namespace leeway

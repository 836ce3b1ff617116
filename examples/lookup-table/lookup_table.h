#pragma once

#include <leeway/plugin.h>

namespace lookup {

/// The technique `lookup-table`: a pure function of one real number reads its result from a table.
[[nodiscard]] std::shared_ptr<const leeway::plugin::Technique> makeLookupTable();

} // namespace lookup

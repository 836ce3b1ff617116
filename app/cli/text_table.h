#pragma once

#include <string>
#include <vector>

namespace leeway::cli {

using Row = std::vector<std::string>;

/// Lines the rows' cells up in columns. A row's last cell may run on past its column.
[[nodiscard]] std::string tabulate(const std::vector<Row>& rows);

} // namespace leeway::cli

#pragma once

#include "core/workload/workload.h"

namespace leeway {

/// The files that initialisers read, those of `[[unseen]]` too, as written.
[[nodiscard]] std::vector<std::filesystem::path> allDataFilesOf(const Workload& workload);

/// The workload reading these copies in place of the data files of their names. They lie in a private folder, under
/// names of Leeway's choosing, for as long as any workload needs them.
[[nodiscard]] Result<Workload> withDataCopies(Workload workload, const std::map<std::string, Blob>& copies);

/// Where a data file is read: its copy, or else the file itself.
[[nodiscard]] std::filesystem::path placeOfData(const Workload& workload, const std::filesystem::path& name);

} // namespace leeway

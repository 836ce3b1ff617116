#pragma once

#include "core/capture/capture.h"
#include "core/capture/program/build.h"
#include "core/capture/workload/drafting.h"

namespace leeway::capture {

/// The workload of one recording, and the files that go with it.
class WorkloadFiles {
public:
    /// Reads the kernels' source. The arguments must outlive the result.
    [[nodiscard]] static Result<WorkloadFiles> open(const Request& request, const BuiltProgram& built,
                                                    const Recording& recording, const Environment& environment,
                                                    const Control& control);

    /// Drafts the workload, of as many launches as one can hold, and fills in the report's figures and warnings.
    [[nodiscard]] Result<Drafted> draft(bool isPart, Report& report) const;
    /// Writes the data, and the source that joins the user's files if one is needed.
    [[nodiscard]] Result<void> writeInputs(const Drafted& drafted) const;
    void removeInputs(const Drafted& drafted) const;

private:
    WorkloadFiles(const Request& request, const Recording& recording);
    [[nodiscard]] std::string headingOf(const History& history, std::span<const std::string> warnings) const;
    [[nodiscard]] bool needsJoining(const Drafted& drafted) const {
        return m_sources.size() > 1 || drafted.setsPointers;
    }
    [[nodiscard]] std::string joinedName() const;
    [[nodiscard]] std::string joinedSource(bool setsPointers) const;

    const Request& m_request;
    const Recording& m_recording;
    std::filesystem::path m_folder;
    std::filesystem::path m_dataFolder; ///< This and the sources are named from the workload's folder.
    std::vector<std::string> m_sources;
    std::vector<std::string> m_options;
    SourceModel m_model;
};

/// Where a captured workload's data goes.
[[nodiscard]] std::filesystem::path dataFolderOf(const std::filesystem::path& workload);

} // namespace leeway::capture

#pragma once

#include "core/capture/workload/history.h"
#include "core/draft/draft.h"

namespace leeway::capture {

/// A workload's buffers and steps, with the files that it reads and what it should give.
struct Drafted {
    struct DataFile {
        std::filesystem::path path; ///< From the workload's folder.
        History::Data data;
        ScalarType type = ScalarType::U8;
        Shape shape;
    };
    struct Expected {
        std::string buffer;
        Content content;
        std::uint64_t sizeBytes = 0; ///< That the content covers.
        bool wasGotBack = false;
    };
    draft::Draft draft;
    std::vector<DataFile> files;
    std::vector<Expected> expected;
    std::size_t stepCount = 0; ///< As written, at any depth.
    bool setsPointers = false;
};

/// Finds the types, shapes and repeats. Nothing is written yet.
[[nodiscard]] Result<Drafted> draftOf(History history, const Recording& recording, const SourceModel& model,
                                      const std::filesystem::path& dataFolder);

[[nodiscard]] Result<void> writeDataFiles(const Drafted& drafted, const Recording& recording,
                                          const std::filesystem::path& workloadFolder);

} // namespace leeway::capture

#include "core/workload/copies/data_copies.h"

#include "core/support/files.h"
#include "core/workload/search/read_search.h"

#include <algorithm>

namespace leeway {

struct DataCopies {
    ScratchFolder folder;
    std::map<std::filesystem::path, std::filesystem::path> places;
};

std::vector<std::filesystem::path> allDataFilesOf(const Workload& workload) {
    const auto document = std::make_shared<WorkloadDocument>(*workload.document);
    for (const UnseenSpec& unseen : document->search->unseen)
        std::ranges::copy(unseen.buffers, std::back_inserter(document->buffers));
    return dataFilesOf({.document = document});
}

Result<Workload> withDataCopies(Workload workload, const std::map<std::string, Blob>& copies) {
    DataCopies laidOut{LEEWAY_TRY(ScratchFolder::create()), {}};
    for (const std::filesystem::path& name : allDataFilesOf(workload)) {
        const auto copy = copies.find(name);
        if (copy == copies.end())
            continue;
        const std::filesystem::path place =
            laidOut.folder.path() / (std::to_string(laidOut.places.size()) + name.extension().string());
        LEEWAY_TRY(writeFile(place, copy->second.text()));
        laidOut.places[name] = place;
    }
    const auto document = std::make_shared<WorkloadDocument>(*workload.document);
    document->dataCopies = std::make_shared<const DataCopies>(std::move(laidOut));
    workload.document = document;
    return workload;
}

std::filesystem::path placeOfData(const Workload& workload, const std::filesystem::path& name) {
    const std::shared_ptr<const DataCopies>& copies = workload.document->dataCopies;
    return copies && copies->places.contains(name) ? copies->places.at(name) : workload.path.parent_path() / name;
}

} // namespace leeway

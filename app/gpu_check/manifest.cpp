#include "app/gpu_check/manifest.h"

#include "core/support/files.h"

#include <nlohmann/json.hpp>

namespace leeway::gpu_check {

namespace {

using nlohmann::json;

constexpr int formatVersion = 1;
constexpr std::array<std::pair<const char*, int KernelResources::*>, 6> resourceKeys{{
    {"registers", &KernelResources::registers},
    {"spill_store_bytes", &KernelResources::spillStoreBytes},
    {"spill_load_bytes", &KernelResources::spillLoadBytes},
    {"stack_bytes", &KernelResources::stackBytes},
    {"static_shared_bytes", &KernelResources::staticSharedBytes},
    {"barriers", &KernelResources::barriers},
}};

} // namespace

Result<void> writeManifest(const std::filesystem::path& folder, const Manifest& manifest) {
    json cases = json::array();
    for (const Case& each : manifest.cases) {
        json kernels = json::object();
        for (const auto& [name, resources] : each.resources)
            for (const auto& [key, member] : resourceKeys)
                kernels[name][key] = resources.*member;
        cases.push_back({{"workload", each.workload},
                         {"plan", each.plan},
                         {"outputs_job", each.outputsJob},
                         {"time_job", each.timeJob},
                         {"kernels", kernels}});
    }
    const json document{
        {"format", formatVersion}, {"card", manifest.card}, {"sample_size", manifest.sampleSize}, {"cases", cases}};
    return writeFile(folder / "cases.json", document.dump(1, ' ', false, json::error_handler_t::replace) + '\n');
}

Result<Manifest> readManifest(const std::filesystem::path& folder) {
    const std::filesystem::path file = folder / "cases.json";
    const std::string text = LEEWAY_TRY(readFile(file));
    try {
        const json document = json::parse(text);
        if (document.at("format") != formatVersion)
            return badInput({file}, "another version of Leeway wrote this file", "pack the folder again");
        Manifest manifest{document.at("card"), document.at("sample_size")};
        for (const json& entry : document.at("cases")) {
            Case each{entry.at("workload"), entry.at("plan"), entry.at("outputs_job"), entry.at("time_job")};
            for (const auto& kernel : entry.at("kernels").items())
                for (const auto& [key, member] : resourceKeys)
                    each.resources[kernel.key()].*member = kernel.value().at(key);
            manifest.cases.push_back(std::move(each));
        }
        return manifest;
    } catch (const json::exception& error) {
        return badInput({file}, std::string("the file is damaged: ") + error.what(), "pack the folder again");
    }
}

} // namespace leeway::gpu_check

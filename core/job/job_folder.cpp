#include "core/job/job_folder.h"

#include "core/job/job_check.h"
#include "core/job/result_fields.h"
#include "core/support/scratch_file.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace leeway {

namespace fs = std::filesystem;
using nlohmann::json;
using namespace job_fields;

namespace {

constexpr std::string_view jobSuffix = ".job.json";
constexpr std::string_view resultSuffix = ".result.json";
constexpr std::string_view gpuFile = "gpu.json";
constexpr std::uintmax_t maxJsonBytes = 256U << 20;
using Action = decltype(Step::action);

/// Turns values into JSON, and collects the blobs that it names.
struct Encoder {
    std::vector<Blob> blobs;
    int format = 1;

    json encode(const Blob& blob) {
        blobs.push_back(blob);
        return blob.hash();
    }

    /// JSON's strings must be UTF-8, and file names and printf's output need not be: all but ASCII goes as bytes.
    json encode(const std::string& text) {
        if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; }))
            return text;
        return std::vector<std::uint8_t>(text.begin(), text.end());
    }

    json encode(const Action& action) {
        json object;
        object[actionKeys[action.index()]] = std::visit([&](const auto& step) { return encode(step); }, action);
        return object;
    }

    template <typename T>
    json encode(const std::optional<T>& value) {
        return value ? encode(*value) : json();
    }

    template <typename T>
    json encode(const std::shared_ptr<const T>& value) {
        return value ? encode(*value) : json();
    }

    template <typename First, typename Second>
    json encode(const std::pair<First, Second>& entry) {
        return json::array({encode(entry.first), encode(entry.second)});
    }

    template <typename T>
    json encode(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            return namesOf(value)[static_cast<std::size_t>(value)];
        } else if constexpr (std::is_floating_point_v<T>) {
            return std::isfinite(value) ? json(value) : json(fmt::format("{}", value));
        } else if constexpr (std::is_integral_v<T>) {
            return value;
        } else if constexpr (std::ranges::range<T>) {
            json list = json::array();
            for (const auto& element : value)
                list.push_back(encode(element));
            return list;
        } else {
            json object = json::object();
            eachField(value, [&]<typename Member>(const char* key, const Member& member, auto... since) {
                json encoded = encode(member);
                if constexpr (sizeof...(since) != 0) {
                    if (encoded == Encoder().encode(Member{}))
                        return;
                    format = std::max(format, since.format...);
                }
                object[key] = std::move(encoded);
            });
            return object;
        }
    }
};

/// Reads values back, and throws `Damage` at the first that is not as the encoder writes it.
class Decoder {
public:
    struct Damage : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    explicit Decoder(fs::path folder) : m_folder(std::move(folder)) {}

    template <typename T>
    void decodeField(const json& object, const char* key, T& value) {
        m_keys.push_back(key);
        require(m_keys.size() < 4 * maxRepeatDepth, "nests too deeply");
        require(object.contains(key), "is missing");
        decode(object[key], value);
        m_keys.pop_back();
    }

private:
    void require(bool condition, std::string_view complaint) const {
        if (!condition)
            throw Damage(fmt::format("'{}' {}", m_keys.back(), complaint));
    }

    void decode(const json& from, Blob& blob) {
        std::string hash;
        decode(from, hash);
        require(hash.size() == 32 && hash.find_first_not_of("0123456789abcdef") == std::string::npos,
                "is not a blob's hash");
        Result<std::string> bytes = readFile(m_folder / "blobs" / hash);
        require(bytes.has_value(), fmt::format("names blobs/{}, which cannot be read", hash));
        blob = Blob(std::move(*bytes));
        require(blob.hash() == hash, fmt::format("names blobs/{}, whose content has changed", hash));
    }

    void decode(const json& from, std::string& text) {
        if (from.is_string()) {
            text = from.get<std::string>();
            return;
        }
        require(from.is_array(), "is not text");
        std::vector<std::uint8_t> bytes;
        decode(from, bytes);
        text.assign(bytes.begin(), bytes.end());
    }

    void decode(const json& from, bool& value) {
        require(from.is_boolean(), "is not true or false");
        value = from.get<bool>();
    }

    void decode(const json& from, double& value) {
        require(from.is_number() || from == "nan" || from == "-nan" || from == "inf" || from == "-inf",
                "is not a number");
        value = from.is_number() ? from.get<double>() : std::stod(from.get<std::string>());
    }

    template <std::size_t Index = 0>
    void decode(const json& from, Action& action) {
        if constexpr (Index == actionKeys.size())
            require(false, "is no known step");
        else if (from.contains(actionKeys[Index]))
            decodeField(from, actionKeys[Index], action.emplace<Index>());
        else
            decode<Index + 1>(from, action);
    }

    template <typename T>
    void decode(const json& from, std::optional<T>& value) {
        if (!from.is_null())
            decode(from, value.emplace());
    }

    template <typename T>
    void decode(const json& from, std::shared_ptr<const T>& value) {
        const auto made = std::make_shared<T>();
        decode(from, *made);
        value = made;
    }

    template <typename T>
    void decode(const json& from, std::vector<T>& list) {
        require(from.is_array(), "is not a list");
        list.clear();
        for (const json& element : from)
            decode(element, list.emplace_back());
    }

    template <typename T, std::size_t Size>
    void decode(const json& from, std::array<T, Size>& list) {
        require(from.is_array() && from.size() == Size, "is not a list of the right length");
        for (std::size_t index = 0; index < Size; ++index)
            decode(from[index], list[index]);
    }

    template <typename T>
    void decode(const json& from, std::map<std::string, T>& entries) {
        require(from.is_array(), "is not a list");
        for (const json& entry : from) {
            require(entry.is_array() && entry.size() == 2, "is not a list of pairs");
            std::string name;
            decode(entry[0], name);
            decode(entry[1], entries[name]);
        }
    }

    template <typename T>
    void decode(const json& from, T& value) {
        if constexpr (std::is_enum_v<T>) {
            std::string name;
            decode(from, name);
            const Names names = namesOf(value);
            const auto found = std::ranges::find(names, name);
            require(found != names.end(), "has an unknown value");
            value = static_cast<T>(found - names.begin());
        } else if constexpr (std::is_integral_v<T>) {
            require(from.is_number_unsigned() ? std::in_range<T>(from.get<std::uint64_t>())
                                              : from.is_number_integer() && std::in_range<T>(from.get<std::int64_t>()),
                    "is not a whole number in range");
            value = from.get<T>();
        } else {
            require(from.is_object(), "is not an object");
            eachField(value, [&](const char* key, auto& member, auto... since) {
                if (sizeof...(since) == 0 || from.contains(key))
                    decodeField(from, key, member);
            });
            if constexpr (std::is_same_v<T, Array>)
                require(isWellFormed(value), "has data that does not match its type and shape");
        }
    }

    fs::path m_folder;
    std::vector<const char*> m_keys;
};

/// The blobs go first, so that a file that exists is complete.
template <typename T>
Result<void> writeDocument(const fs::path& file, const char* key, const T& value) {
    Encoder encoder;
    json document{{key, encoder.encode(value)}};
    document["format"] = encoder.format;
    for (const Blob& blob : encoder.blobs) {
        const fs::path path = file.parent_path() / "blobs" / blob.hash();
        if (std::error_code absent; fs::file_size(path, absent) != blob.size())
            LEEWAY_TRY(writeScratchFile(path, blob.text()));
    }
    return writeScratchFile(file, document.dump() + '\n');
}

template <typename T>
Result<void> writeOutcome(const fs::path& file, const char* key, const Result<T>& outcome) {
    return outcome ? writeDocument(file, key, *outcome) : writeDocument(file, "error", outcome.error());
}

Failure damaged(const fs::path& file, std::string_view cause) {
    return badInput({file}, fmt::format("the file is damaged: {}", cause), "write or copy the folder again");
}

template <typename T>
Result<T> readDocument(const fs::path& file, const char* key) {
    const json document = json::parse(LEEWAY_TRY(readFile(file, maxJsonBytes)), nullptr, false);
    if (document.is_discarded())
        return damaged(file, "it is not JSON");
    try {
        Decoder decoder(file.parent_path());
        int format = 0;
        decoder.decodeField(document, "format", format);
        if (format < 1 || format > jobFormatVersion)
            return badInput(
                {file},
                fmt::format("the file has format {}, but this program reads formats 1 to {}", format, jobFormatVersion),
                "use the same version of Leeway on both machines");
        if (document.contains("error")) {
            Error error;
            decoder.decodeField(document, "error", error);
            return Failure(std::move(error));
        }
        T value;
        decoder.decodeField(document, key, value);
        return value;
    } catch (const Decoder::Damage& damage) {
        return damaged(file, damage.what());
    }
}

} // namespace

Result<void> writeJob(const fs::path& folder, const std::string& name, const Job& job) {
    return writeDocument((folder / name).concat(jobSuffix), "job", job);
}

Result<Job> readJob(const fs::path& folder, const std::string& name) {
    const fs::path file = (folder / name).concat(jobSuffix);
    Job job = LEEWAY_TRY(readDocument<Job>(file, "job"));
    if (Result<void> checked = checkJob(job); !checked) {
        if (checked.error().where.file.empty())
            checked.error().where = {file};
        return Failure(checked.error());
    }
    return job;
}

Result<std::vector<std::string>> listJobs(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        if (const std::string name = entry->path().filename(); name.ends_with(jobSuffix))
            names.push_back(name.substr(0, name.size() - jobSuffix.size()));
    if (error)
        return badInput({folder}, fmt::format("cannot list the folder: {}", error.message()));
    std::ranges::sort(names);
    return names;
}

fs::path resultPath(const fs::path& folder, const std::string& name) {
    return (folder / name).concat(resultSuffix);
}

Result<void> writeResult(const fs::path& folder, const std::string& name, const Result<JobResult>& result) {
    return writeOutcome(resultPath(folder, name), "result", result);
}

Result<JobResult> readResult(const fs::path& folder, const std::string& name) {
    return readDocument<JobResult>(resultPath(folder, name), "result");
}

Result<void> writeGpu(const fs::path& folder, const Result<GpuDescription>& gpu) {
    return writeOutcome(folder / gpuFile, "gpu", gpu);
}

Result<GpuDescription> readGpu(const fs::path& folder) {
    return readDocument<GpuDescription>(folder / gpuFile, "gpu");
}

} // namespace leeway

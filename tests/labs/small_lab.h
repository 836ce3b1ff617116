#pragma once

#include "core/labs/lab.h"
#include "tests/testing.h"

namespace leeway::testing {

/// A lab in a scratch folder, beside the workload `k.toml`.
class SmallLab {
public:
    /// These are the file's first three lines.
    static constexpr const char* head = "format = 1\ntitle = \"Small\"\nworkload = \"k.toml\"\n";

    SmallLab() : m_folder(must(ScratchFolder::create())) {
        must(writeFile(folder() / "k.cu", R"(__global__ void k(float* out) {
    const float third = (threadIdx.x + 1) / 3.0f;
    out[threadIdx.x] = third;
})"));
        must(writeFile(folder() / "k.toml", R"(format = 1
source = "k.cu"
params.n = 32
steps = [{kernel = "k", grid = [1], block = ["n"], args = ["out"]}]
buffers.out = {type = "f32", shape = ["n"], output = true}
)"));
    }

    [[nodiscard]] const std::filesystem::path& folder() const { return m_folder.path(); }
    [[nodiscard]] std::filesystem::path path() const { return folder() / "small.lab.toml"; }

    [[nodiscard]] Result<labs::Lab> read(const std::string& steps, const std::string& top = head) const {
        must(writeFile(path(), top + steps));
        return labs::readLab(path());
    }

private:
    ScratchFolder m_folder;
};

} // namespace leeway::testing

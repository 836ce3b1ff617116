#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace leeway::capture {

/// Looks for scalar arguments that the host may have computed from what it read back: those with a value that no launch
/// had before the host read anything, and that do not just count.
class ScalarWatch {
public:
    void noteReadBack(const std::string& buffer) { m_lastRead = &*m_read.insert(buffer).first; }
    void note(const std::string& kernel, const std::string& argument, double value, std::uint64_t launch);
    /// One for each kernel that has such arguments.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    struct Use {
        double value = 0;
        std::uint64_t launch = 0;
        const std::string* lastRead = nullptr; ///< Null before the first.
    };
    [[nodiscard]] const Use* firstDoubtful(const std::vector<Use>& uses) const;

    std::set<std::string> m_read;
    const std::string* m_lastRead = nullptr;
    std::set<double> m_early{0, 1};
    std::map<std::string, std::map<std::string, std::vector<Use>>> m_uses; ///< By kernel and argument.
};

} // namespace leeway::capture

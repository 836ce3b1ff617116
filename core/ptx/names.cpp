#include "core/ptx/names.h"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace leeway::ptx {

std::string sourceName(const std::string& lowered) {
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        lowered.starts_with("_Z") ? abi::__cxa_demangle(lowered.c_str(), nullptr, nullptr, nullptr) : nullptr,
        &std::free);
    if (!demangled)
        return lowered;
    std::string name = demangled.get();
    if (name.ends_with(')')) {
        for (int depth = 0; !name.empty();) {
            depth += (name.back() == ')') - (name.back() == '(');
            name.pop_back();
            if (depth == 0)
                break;
        }
    }
    return name.starts_with("void ") ? name.substr(5) : name;
}

std::string unqualifiedName(const std::string& lowered) {
    const std::string name = sourceName(lowered);
    const std::size_t scope = name.rfind("::");
    return scope == std::string::npos ? name : name.substr(scope + 2);
}

} // namespace leeway::ptx

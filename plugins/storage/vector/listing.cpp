#include "plugins/storage/vector/listing.h"

namespace leeway::packing {

void Listing::add(const Code& line) {
    if (!m_code.parts.empty())
        m_code += "\n" + std::string(line.parts.empty() ? 0 : 4 * m_depth, ' ');
    m_code += line;
}

void Listing::nest(const Code& opening, const std::function<void()>& body, const Code& closing) {
    add(opening);
    ++m_depth;
    body();
    --m_depth;
    add(closing);
}

std::string Listing::newName(const std::string& wanted) {
    std::string name = freshName(m_source, wanted);
    for (int number = 2; !m_names.insert(name).second; ++number)
        name = freshName(m_source, wanted + std::to_string(number));
    return name;
}

void Listing::decline(Location where, std::string reason) {
    if (!m_obstacle)
        m_obstacle = {std::move(where), std::move(reason)};
}

} // namespace leeway::packing

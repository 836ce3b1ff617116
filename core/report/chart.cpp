#include "core/report/chart.h"

#include "core/display/figure_words.h"

#include <algorithm>
#include <cmath>

namespace leeway::report {

namespace {

constexpr double characterWidth = 7;
constexpr double dotRadius = 4.5;

bool startsCharacter(char byte) {
    return (byte & 0xc0) != 0x80;
}

} // namespace

double widthOf(std::string_view text) {
    return characterWidth * static_cast<double>(std::ranges::count_if(text, startsCharacter));
}

std::string shortened(std::string_view text, std::size_t characters) {
    std::size_t seen = 0;
    const auto end =
        std::ranges::find_if(text, [&](char byte) { return startsCharacter(byte) && ++seen > characters; });
    return std::string(text.begin(), end) + (end == text.end() ? "" : "…");
}

Axis Axis::linear(double from, double to, std::string title) {
    if (const double least = std::max(std::abs(from), std::abs(to)) * 1e-5; to - from <= least) {
        const double margin = least > 0 ? least * 1e3 : 1;
        from -= margin;
        to += margin;
    }
    if (!std::isnormal((to - from) / 10) || to < from)
        return stepped(0, 1, 1, std::move(title));
    const double rough = (to - from) / 6;
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    return stepped(from, to, step, std::move(title));
}

Axis Axis::stepped(double from, double to, double step, std::string title) {
    Axis axis{from, to, {}, std::move(title)};
    const double first = std::ceil(from / step);
    for (int index = 0; (first + index) * step <= to; ++index)
        axis.ticks.push_back({(first + index) * step, words::number((first + index) * step, 7)});
    return axis;
}

Chart::Chart(Axis x, Axis y, Point size) : m_x(std::move(x)), m_y(std::move(y)), m_size(size) {
    double widest = 0;
    for (const AxisTick& tick : m_y.ticks)
        widest = std::max(widest, widthOf(tick.label));
    m_frame = {widest + (m_y.title.empty() ? 12 : 32), 10, size.x - 16, size.y - 44};
}

Point Chart::pixelOf(Point point) const {
    const auto share = [](const Axis& axis, double value) {
        return std::min(1.0, std::max(0.0, (value - axis.from) / (axis.to - axis.from)));
    };
    return {std::lerp(m_frame.left, m_frame.right, share(m_x, point.x)),
            std::lerp(m_frame.bottom, m_frame.top, share(m_y, point.y))};
}

Html Chart::pointsOf(std::span<const Point> points) const {
    Html list;
    for (const Point& point : points)
        list += html("{:.1f},{:.1f} ", pixelOf(point).x, pixelOf(point).y);
    return list;
}

void Chart::line(std::span<const Point> points, const char* style) {
    m_marks += html(R"(<polyline class="line {}" points="{}"/>)", style, pointsOf(points));
}

void Chart::area(std::span<const Point> outline, const char* style) {
    m_marks += html(R"(<polygon class="area {}" points="{}"/>)", style, pointsOf(outline));
}

void Chart::bar(double y, double length, const char* style) {
    const Point end = pixelOf({length, y});
    m_marks += html(R"(<rect class="bar {}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="16"/>)", style, m_frame.left,
                    end.y - 8, end.x - m_frame.left);
}

void Chart::whisker(double y, double from, double to) {
    const Point start = pixelOf({from, y});
    m_marks += html(R"(<path class="whisker" d="M{:.1f} {:.1f}v8m0-4H{:.1f}m0-4v8"/>)", start.x, start.y - 4,
                    pixelOf({to, y}).x);
}

void Chart::dot(Point point, const char* style, std::string_view tip) {
    const auto [x, y] = pixelOf(point);
    m_marks += html(R"(<circle class="dot {}" cx="{:.1f}" cy="{:.1f}" r="{}">{}</circle>)", style, x, y, dotRadius,
                    tip.empty() ? Html() : html("<title>{}</title>", tip));
    m_taken.push_back({x - dotRadius, y - dotRadius, x + dotRadius, y + dotRadius});
}

void Chart::label(Point point, std::string_view text) {
    constexpr double gap = dotRadius + 1;
    constexpr double height = 13;
    const Point at = pixelOf(point);
    for (const double top : {at.y - gap - height, at.y + gap}) {
        for (const bool isRight : {true, false}) {
            const double left = isRight ? at.x + gap : at.x - gap - widthOf(text);
            const Box box{left, top, left + widthOf(text), top + height};
            const auto isCovered = [&](const Box& other) {
                return box.left < other.right && other.left < box.right && box.top < other.bottom &&
                       other.top < box.bottom;
            };
            if (box.left < m_frame.left || box.right > m_size.x || box.top < 0 || box.bottom > m_frame.bottom ||
                std::ranges::any_of(m_taken, isCovered))
                continue;
            m_marks += html(R"(<text class="label" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                            isRight ? box.left : box.right, box.bottom - 2, isRight ? "start" : "end", text);
            m_taken.push_back(box);
            return;
        }
    }
}

void Chart::textAfter(Point point, std::string_view text) {
    const auto [x, y] = pixelOf(point);
    m_marks += html(R"(<text class="label" x="{:.1f}" y="{:.1f}">{}</text>)", x + 8, y + 4, text);
}

Html Chart::axes() const {
    const auto& [left, top, right, bottom] = m_frame;
    Html axes;
    for (const AxisTick& tick : m_x.ticks)
        axes += html(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/>)"
                     R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                     pixelOf({tick.position, 0}).x, top, bottom, bottom + 17, tick.label);
    for (const AxisTick& tick : m_y.ticks) {
        const double y = pixelOf({0, tick.position}).y;
        // An axis without a title lists names, which need no lines.
        if (!m_y.title.empty())
            axes += html(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, y, right);
        axes += html(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left - 7, y + 4, tick.label);
    }
    axes += html(R"(<path class="frame" d="M{} {}V{}H{}"/>)", left, top, bottom, right);
    axes += html(R"(<text class="title" x="{}" y="{}" text-anchor="middle">{}</text>)", (left + right) / 2,
                 m_size.y - 7, m_x.title);
    axes += html(R"svg(<text class="title" transform="translate(13 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                 (top + bottom) / 2, m_y.title);
    return axes;
}

Html Chart::svg(std::string_view description) const {
    return html(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}{}</svg>)", m_size.x, m_size.y,
                description, axes(), m_marks);
}

} // namespace leeway::report

#pragma once

#include "core/display/error_scale.h"
#include "core/report/html.h"

namespace leeway::report {

struct Axis {
    double from = 0;
    double to = 1;
    std::vector<AxisTick> ticks;
    std::string title;

    /// With a few round ticks. A range that is empty or not finite is widened or replaced.
    [[nodiscard]] static Axis linear(double from, double to, std::string title);
    [[nodiscard]] static Axis stepped(double from, double to, double step, std::string title);
};

struct Point {
    double x = 0;
    double y = 0;
};

/// An SVG plot. Points are in the axes' units, and `style` names classes of the page's style sheet.
class Chart {
public:
    /// The size is in CSS pixels.
    Chart(Axis x, Axis y, Point size);

    void line(std::span<const Point> points, const char* style);
    void area(std::span<const Point> outline, const char* style);
    void bar(double y, double length, const char* style);
    void whisker(double y, double from, double to);
    void dot(Point point, const char* style, std::string_view tip = {});
    /// Beside a point, where it covers no dot and no earlier label. It is left out if there is no such place.
    void label(Point point, std::string_view text);
    void textAfter(Point point, std::string_view text);

    [[nodiscard]] Html svg(std::string_view description) const;

private:
    struct Box {
        double left = 0;
        double top = 0;
        double right = 0;
        double bottom = 0;
    };
    [[nodiscard]] Point pixelOf(Point point) const;
    [[nodiscard]] Html pointsOf(std::span<const Point> points) const;
    [[nodiscard]] Html axes() const;

    Axis m_x;
    Axis m_y;
    Point m_size;
    Box m_frame;
    std::vector<Box> m_taken;
    Html m_marks;
};

/// About how wide a text of a chart is, in pixels.
[[nodiscard]] double widthOf(std::string_view text);
/// With an ellipsis if it has more characters.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t characters);

} // namespace leeway::report

#include "views/common/colour_map.h"

#include <opencv2/imgproc.hpp>

#include <numeric>

namespace leeway::views {

const std::array<QRgb, 256>& magma() {
    static const std::array<QRgb, 256> table = [] {
        std::vector<std::uint8_t> ramp(256);
        std::iota(ramp.begin(), ramp.end(), 0);
        cv::Mat mapped;
        cv::applyColorMap(ramp, mapped, cv::COLORMAP_MAGMA);
        std::array<QRgb, 256> result{};
        std::transform(mapped.begin<cv::Vec3b>(), mapped.end<cv::Vec3b>(), result.begin(),
                       [](const cv::Vec3b& bgr) { return qRgb(bgr[2], bgr[1], bgr[0]); });
        return result;
    }();
    return table;
}

} // namespace leeway::views

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace scene {

// Positions are in pixels of the finished picture, from its top left corner.
inline constexpr int width = 768;
inline constexpr int height = 512;
inline constexpr float shoreY = 338;
inline constexpr int oversampling = 3;

/// Linear light.
struct Colour {
    float r = 0;
    float g = 0;
    float b = 0;

    Colour operator+(Colour other) const { return {r + other.r, g + other.g, b + other.b}; }
    Colour operator*(Colour other) const { return {r * other.r, g * other.g, b * other.b}; }
    Colour operator*(float factor) const { return {r * factor, g * factor, b * factor}; }
};

template <typename T>
T mix(T from, T to, float share) {
    return from * (1 - share) + to * share;
}

/// Eases from 0 at `from` to 1 at `to`.
inline float ramp(float from, float to, float value) {
    const float t = std::clamp((value - from) / (to - from), 0.0F, 1.0F);
    return t * t * (3 - 2 * t);
}

inline float fraction(float value) {
    return value - std::floor(value);
}

/// In [0, 1).
inline float hash(int x, int y) {
    std::uint32_t bits = static_cast<std::uint32_t>(x) * 0x8da6b343U + static_cast<std::uint32_t>(y) * 0xd8163841U;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return static_cast<float>((bits ^ bits >> 16) >> 8) * 0x1p-24F;
}

/// One random value for each unit square.
inline float cell(float x, float y) {
    return hash(static_cast<int>(std::floor(x)), static_cast<int>(std::floor(y)));
}

inline float noise(float x, float y) {
    const float u = ramp(0, 1, fraction(x));
    return mix(mix(cell(x, y), cell(x + 1, y), u), mix(cell(x, y + 1), cell(x + 1, y + 1), u), ramp(0, 1, fraction(y)));
}

/// Noise with detail at every scale, about 0.5 on average.
inline float fractal(float x, float y, int octaves) {
    float sum = 0;
    float weight = 0.5F;
    for (int octave = 0; octave < octaves; ++octave, weight /= 2) {
        sum += weight * noise(x, y);
        const float turned = 1.6F * x - 1.2F * y + 7;
        y = 1.2F * x + 1.6F * y + 3;
        x = turned;
    }
    return sum + weight;
}

class Canvas {
public:
    [[nodiscard]] Colour& sample(int column, int row) { return m_samples[row * width * oversampling + column]; }

    /// The sample at a position, or the nearest that there is.
    [[nodiscard]] Colour& at(float x, float y) {
        return sample(std::clamp(static_cast<int>(x * oversampling), 0, width * oversampling - 1),
                      std::clamp(static_cast<int>(y * oversampling), 0, height * oversampling - 1));
    }

    /// Calls `shade(x, y, colour)` for every sample in a rectangle.
    template <typename Shade>
    void paint(float left, float top, float right, float bottom, Shade shade) {
        const auto index = [](float position, int size) {
            return std::clamp(static_cast<int>(std::lround(position * oversampling)), 0, size * oversampling);
        };
        for (int row = index(top, height); row < index(bottom, height); ++row) {
            for (int column = index(left, width); column < index(right, width); ++column)
                shade((column + 0.5F) / oversampling, (row + 0.5F) / oversampling, sample(column, row));
        }
    }

    void fill(float left, float top, float right, float bottom, Colour colour) {
        paint(left, top, right, bottom, [&](float, float, Colour& to) { to = colour; });
    }

private:
    std::vector<Colour> m_samples = std::vector<Colour>(std::size_t{width} * height * oversampling * oversampling);
};

// The layers, from back to front.
void paintSky(Canvas& canvas);
void paintMountains(Canvas& canvas);
void paintTown(Canvas& canvas);
void paintWater(Canvas& canvas);
void paintBoats(Canvas& canvas);

} // namespace scene

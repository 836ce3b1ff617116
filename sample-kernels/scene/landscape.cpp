#include "canvas.h"

namespace scene {

namespace {

constexpr Colour sunlight{2.3F, 1.32F, 0.72F};
constexpr Colour skylight{0.17F, 0.25F, 0.46F};
constexpr float focalLength = 700;

/// The height of the ground at `x` across and `z` ahead, in kilometres.
float ground(float x, float z, int octaves) {
    float u = x * 0.42F + 11.3F;
    float v = z * 0.42F + 4.1F;
    float ridges = 0;
    float weight = 0.55F;
    float last = 1;
    for (int octave = 0; octave < octaves; ++octave, weight *= 0.5F) {
        const float ridge = 1 - std::abs(2 * noise(u, v) - 1);
        ridges += weight * ridge * ridge * last;
        last = 0.35F + 0.65F * ridge;
        const float turned = 1.65F * u - 1.25F * v + 5;
        v = 1.25F * u + 1.65F * v + 9;
        u = turned;
    }
    const auto massif = [&](float atX, float atZ, float radius) {
        return std::exp(-std::hypot(x - atX, z - atZ) / radius);
    };
    const float bulk = 3.1F * massif(-1.1F, 8.3F, 1.7F) + 2.4F * massif(2.3F, 10.5F, 1.7F) +
                       1.3F * massif(-3.2F, 5.8F, 1.3F) + 0.5F * massif(5.8F, 13, 3);
    return ramp(2, 5.5F, z) * (bulk * (0.62F + 0.42F * ridges) + 0.62F * ridges - 0.12F);
}

Colour shadeGround(float x, float z, float altitude) {
    constexpr float step = 0.006F;
    const float slopeX = (ground(x + step, z, 9) - altitude) / step;
    const float slopeZ = (ground(x, z + step, 9) - altitude) / step;
    const float upward = 1 / std::sqrt(1 + slopeX * slopeX + slopeZ * slopeZ);

    // The sun is low on the right, a little behind the viewer.
    constexpr float sunX = 0.9F;
    constexpr float sunY = 0.27F;
    constexpr float sunZ = -0.33F;
    float lit = std::max(0.0F, (sunY - slopeX * sunX - slopeZ * sunZ) * upward);
    for (int probe = 1; probe <= 9 && lit > 0; ++probe) {
        const float reach = 0.05F * static_cast<float>(probe * probe);
        lit *= ramp(-0.06F, 0.02F, (altitude + sunY * reach - ground(x + sunX * reach, z + sunZ * reach, 4)) / reach);
    }

    const float patches = fractal(x * 5, z * 5, 4);
    Colour surface = mix(Colour{0.09F, 0.08F, 0.085F}, Colour{0.3F, 0.21F, 0.16F}, noise(patches * 9, altitude * 26));
    const Colour forest =
        mix(Colour{0.015F, 0.05F, 0.025F}, Colour{0.16F, 0.18F, 0.035F}, noise(x * 130, z * 60) * patches * 1.5F);
    surface = mix(surface, forest, ramp(0.72F, 0.5F, altitude + 0.7F * (patches - 0.5F)) * ramp(0.4F, 0.6F, upward));
    const float snow =
        ramp(0.95F, 1.1F, altitude + 0.9F * (patches - 0.5F)) * ramp(0.5F, 0.6F, upward + 0.05F * altitude);
    surface = mix(surface, Colour{0.88F, 0.88F, 0.92F}, snow);

    const Colour colour = surface * (sunlight * lit + skylight * (0.55F + 0.6F * upward));
    const Colour haze = mix(Colour{0.2F, 0.29F, 0.5F}, Colour{0.8F, 0.52F, 0.42F}, ramp(-0.2F, 0.7F, x / z));
    return mix(haze, colour, std::exp(-std::max(z - 2.5F, 0.0F) * (0.014F + 0.085F * std::exp(-altitude * 2.2F))));
}

} // namespace

void paintSky(Canvas& canvas) {
    canvas.paint(0, 0, width, shoreY, [](float x, float y, Colour& colour) {
        const float up = (shoreY - y) / shoreY;
        const float glow = std::exp(-std::hypot((x - 830) / 420, (y - 270) / 150));
        colour = mix(Colour{0.95F, 0.56F, 0.4F}, Colour{0.2F, 0.4F, 0.72F}, ramp(0.05F, 0.72F, up));
        colour = mix(colour, Colour{0.035F, 0.14F, 0.46F}, ramp(0.45F, 1.25F, up - 0.3F * glow));
        colour = colour + Colour{1.3F, 0.62F, 0.12F} * (glow * glow * 1.6F);

        // A flat layer of cloud, seen in perspective, is brighter on the side that faces the sun.
        const float distance = 1 / (up + 0.12F);
        const float u = (x - width / 2.0F) / 190 * distance + 3.7F;
        const float v = 3.4F * distance + 21;
        const float density = fractal(u, v, 7);
        const float facing = ramp(-0.07F, 0.09F, density - fractal(u + 0.1F, v + 0.12F, 7));
        const Colour cloud = mix(Colour{0.33F, 0.27F, 0.42F}, Colour{1.45F, 0.82F, 0.56F}, facing) * (0.9F + glow);
        colour = mix(colour, cloud, 0.92F * ramp(0.5F, 0.7F, density) * ramp(0.1F, 0.4F, up));
    });
}

/// Walks away from the viewer along each column, painting the ground wherever it rises above all that is nearer.
void paintMountains(Canvas& canvas) {
    for (int column = 0; column < width * oversampling; ++column) {
        const float direction = (static_cast<float>(column) / oversampling - width / 2.0F) / focalLength;
        int painted = static_cast<int>(shoreY) * oversampling;
        for (int step = 0; step < 2400; ++step) {
            const float z = 2 * std::exp(static_cast<float>(step) * 0.0009F);
            const float altitude = ground(direction * z, z, 9);
            const int top = std::max(0, static_cast<int>((shoreY - focalLength * altitude / z) * oversampling));
            if (top >= painted)
                continue;
            const Colour colour = shadeGround(direction * z, z, altitude);
            while (painted > top)
                canvas.sample(column, --painted) = colour;
        }
    }
}

void paintWater(Canvas& canvas) {
    canvas.paint(0, shoreY, width, height, [&](float x, float y, Colour& colour) {
        const float depth = y - shoreY;
        const float nearness = depth / (height - shoreY);
        const float u = (x - width / 2.0F) / (14 + 0.42F * depth);
        const float v = 46 * std::log(depth + 14);
        const float swell = fractal(u, v, 3) - 0.5F;
        const float sway = fractal(u * 0.8F + 40, v * 1.1F, 3) - 0.5F;
        const float mirroredY = shoreY - depth * 1.3F + swell * (3 + 52 * nearness);
        const Colour mirrored = canvas.at(x + sway * (3 + 20 * nearness), std::min(mirroredY, shoreY - 0.5F));
        const float reflectance = mix(0.72F, 0.4F, nearness) * (1 + 0.7F * swell);
        colour = mirrored * Colour{0.85F, 0.96F, 1} * reflectance + Colour{0.002F, 0.024F, 0.04F};
    });
}

} // namespace scene

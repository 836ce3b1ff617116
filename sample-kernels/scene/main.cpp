// Paints the picture that the image filters among the samples work on: leeway-scene harbour.png

#include "canvas.h"

#include <stb/stb_image_write.h>

#include <cstdio>

namespace {

using namespace scene;

/// Does what a camera would: rolls off the highlights, encodes for a display, and adds a sensor's noise.
std::uint8_t expose(float light, float grain) {
    const float rolledOff = light / std::cbrt(1 + light * light * light);
    return static_cast<std::uint8_t>(std::clamp(std::round(255 * std::pow(rolledOff, 1 / 2.1F) + grain), 0.0F, 255.0F));
}

std::vector<std::uint8_t> develop(Canvas& canvas) {
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            Colour sum;
            for (int part = 0; part < oversampling * oversampling; ++part)
                sum =
                    sum + canvas.sample(x * oversampling + part % oversampling, y * oversampling + part / oversampling);
            const Colour light = sum * (1.0F / (oversampling * oversampling));
            const float grain = 5 * (hash(x, y + 1000) + hash(x, y + 2000) + hash(x, y + 3000) - 1.5F);
            pixels.insert(pixels.end(), {expose(light.r, grain), expose(light.g, grain), expose(light.b, grain)});
        }
    }
    return pixels;
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: leeway-scene OUTPUT.png\n", stderr);
        return 2;
    }
    Canvas canvas;
    paintSky(canvas);
    paintMountains(canvas);
    paintTown(canvas);
    paintWater(canvas);
    paintBoats(canvas);
    if (!stbi_write_png(argv[1], width, height, 3, develop(canvas).data(), width * 3)) {
        std::perror(argv[1]);
        return 1;
    }
    return 0;
}

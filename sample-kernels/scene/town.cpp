#include "canvas.h"

namespace scene {

namespace {

constexpr Colour warmLight{1.25F, 1.0F, 0.78F};
constexpr Colour whitePaint{0.95F, 0.86F, 0.76F};
constexpr Colour lamplight{2.2F, 1.25F, 0.35F};
constexpr float quayY = shoreY - 8;

void paintFir(Canvas& canvas, float centre, float foot, float tall, int seed) {
    const Colour needles = mix(Colour{0.02F, 0.07F, 0.035F}, Colour{0.1F, 0.13F, 0.025F}, hash(seed, 1));
    canvas.paint(centre - tall / 3, foot - tall, centre + tall / 3, foot, [&](float x, float y, Colour& colour) {
        const float down = 1 - (foot - y) / tall;
        const float across = (x - centre) / tall;
        const float tier = fraction(down * 9 - std::abs(across) * 5 + hash(seed, 2));
        const float rough = noise(x * 1.3F, y * 1.3F);
        const float reach = down * (0.13F + 0.09F * tier + 0.07F * rough) + 0.004F;
        if (std::abs(across) < reach)
            colour = needles * (0.25F + (0.3F + 2.2F * ramp(-0.4F, 1, across / reach)) * tier * (0.4F + rough));
    });
}

void paintWindow(Canvas& canvas, float centre, float top, bool lit) {
    canvas.paint(centre - 3.6F, top + 0.6F, centre + 2, top + 10,
                 [](float, float, Colour& wall) { wall = wall * 0.5F; });
    canvas.fill(centre - 2.8F, top, centre + 2.8F, top + 9, whitePaint);
    canvas.paint(centre - 2, top + 0.8F, centre + 2, top + 8.2F, [&](float x, float y, Colour& colour) {
        if (std::abs(x - centre) > 0.3F && std::abs(y - top - 3.6F) > 0.3F)
            colour = lit ? lamplight : mix(Colour{0.07F, 0.12F, 0.2F}, Colour{0.008F, 0.012F, 0.025F}, (y - top) / 9);
    });
}

struct House {
    float left;
    float wide;
    int floors;
    Colour paint;
    int seed;

    [[nodiscard]] float centre() const { return left + wide / 2; }
    [[nodiscard]] float eaves() const { return quayY - 4 - 13.0F * static_cast<float>(floors); }
};

Colour boards(const House& house, float x, float y) {
    const float along = house.seed % 3 == 0 ? x / 2.6F : y / 2.4F;
    const float weathering =
        0.72F + 0.2F * cell(along, static_cast<float>(house.seed)) + 0.3F * fractal(x / 5, y / 9, 3);
    return house.paint * warmLight *
           (weathering * (fraction(along) < 0.25F ? 0.6F : 1) * (0.8F + 0.3F * (x - house.left) / house.wide));
}

void paintGable(Canvas& canvas, const House& house) {
    const float apex = house.eaves() - house.wide * 0.6F;
    canvas.paint(house.left - 2, apex - 3, house.left + house.wide + 2, house.eaves() + 1,
                 [&](float x, float y, Colour& colour) {
                     const float below = y - apex - 1.2F * std::abs(x - house.centre());
                     if (below > 1.2F)
                         colour = boards(house, x, y) * (x > house.centre() && below < 5 ? 0.5F : 1);
                     else if (below > -1)
                         colour = whitePaint;
                     else if (below > -2.8F)
                         colour = {0.05F, 0.03F, 0.03F};
                 });
    paintWindow(canvas, house.centre(), house.eaves() - 11, hash(house.seed, 5) < 0.4F);
}

void paintTiledRoof(Canvas& canvas, const House& house) {
    const float ridge = house.eaves() - 17;
    const Colour tiles = hash(house.seed, 6) < 0.65F ? Colour{0.55F, 0.14F, 0.05F} : Colour{0.1F, 0.11F, 0.14F};
    canvas.fill(house.left + 9, ridge - 6, house.left + 13, ridge + 1, {0.2F, 0.07F, 0.04F});
    canvas.fill(house.left + 8.4F, ridge - 7, house.left + 13.6F, ridge - 5.7F, {0.5F, 0.4F, 0.33F});
    canvas.paint(house.left - 2, ridge, house.left + house.wide + 2, house.eaves(),
                 [&](float x, float y, Colour& colour) {
                     if (std::abs(x - house.centre()) < house.wide / 2 + 1.5F - 0.35F * (house.eaves() - y))
                         colour = tiles * ((0.5F + 0.6F * cell(x / 2.3F, y / 2.6F)) *
                                           (0.45F + 0.6F * fraction(x / 2.3F) + 0.4F * fraction(y / 2.6F)));
                 });
    canvas.paint(house.left, house.eaves(), house.left + house.wide, house.eaves() + 2,
                 [](float, float, Colour& wall) { wall = wall * 0.35F; });
}

void paintHouse(Canvas& canvas, const House& house) {
    const float right = house.left + house.wide;
    canvas.paint(house.left, house.eaves(), right, quayY,
                 [&](float x, float y, Colour& colour) { colour = boards(house, x, y); });
    canvas.fill(house.left - 1, house.eaves(), house.left + 0.4F, quayY, {0.02F, 0.015F, 0.02F});
    canvas.fill(right - 2, house.eaves(), right - 1, quayY, whitePaint);
    if (hash(house.seed, 4) < 0.62F)
        paintGable(canvas, house);
    else
        paintTiledRoof(canvas, house);
    const int bays = static_cast<int>(house.wide / 9.5F);
    for (int floor = 0; floor < house.floors; ++floor) {
        for (int bay = 0; bay < bays; ++bay) {
            const float x =
                house.left + house.wide * (static_cast<float>(bay) + 0.7F) / (static_cast<float>(bays) + 0.4F);
            const float y = house.eaves() + 3.5F + 13.0F * static_cast<float>(floor);
            paintWindow(canvas, x, y, hash(house.seed * 8 + bay, floor + 20) < 0.24F);
            if (floor == house.floors - 1 && bay == house.seed % bays)
                canvas.fill(x - 2.2F, y + 3.5F, x + 2.2F, quayY, {0.07F, 0.03F, 0.02F});
        }
    }
}

void paintLighthouse(Canvas& canvas, float centre) {
    constexpr float gallery = quayY - 84;
    constexpr Colour iron{0.025F, 0.025F, 0.035F};
    canvas.paint(centre - 13, gallery - 24, centre + 13, quayY, [&](float x, float y, Colour& colour) {
        const float down = y - gallery;
        const float across = x - centre;
        const float radius = down > 0 ? 7 + down * 0.06F : down > -13 ? 5.2F : (down + 22) * 0.8F;
        if (std::abs(across) < radius) {
            const Colour light = mix(Colour{0.2F, 0.24F, 0.38F}, warmLight * 1.35F, ramp(-0.7F, 0.8F, across / radius));
            const bool red = down < -13 || fraction(down / 33.6F) > 0.5F;
            colour = (red ? Colour{0.62F, 0.035F, 0.025F} : whitePaint) * light * (0.8F + 0.3F * cell(x / 2, y));
            if (down < 0 && down > -13)
                colour = fraction(across / 3.4F + 0.6F) < 0.2F ? iron : lamplight * 1.5F;
            if (down > 0 && std::abs(across - 1) < 1.2F && fraction(down / 33.6F + 0.85F) < 0.15F)
                colour = iron;
        }
        const bool rail = down > -6 && down < 0 && (down < -5.3F || fraction(across / 2.5F + 0.1F) < 0.22F);
        if (std::abs(across) < 10.3F && (rail || (down >= 0 && down < 2)))
            colour = iron;
    });
    canvas.paint(centre - 50, gallery - 58, centre + 50, gallery + 42, [&](float x, float y, Colour& colour) {
        colour = colour + lamplight * (0.5F * std::exp(-std::hypot(x - centre, y - gallery + 8) / 7));
    });
}

void paintQuay(Canvas& canvas, float right) {
    canvas.paint(0, quayY, right, shoreY, [](float x, float y, Colour& colour) {
        const float course = (y - quayY) / 2.7F;
        const float stone = x / 6 + 5 * cell(0, course);
        const float joint = fraction(course) > 0.75F || fraction(stone) < 0.1F ? 0.35F : 1;
        colour = Colour{0.36F, 0.28F, 0.21F} * ((0.5F + cell(stone, course)) * joint * (1 - 0.27F * course));
    });
}

/// `x` runs from −1 at the stern to 1 at the bow, and `y` up from the waterline in the same unit.
bool shadeBoat(float x, float y, Colour hull, Colour jib, Colour& colour) {
    const float deck = 0.2F + 0.07F * x * x + 0.03F * x;
    const float up = (y - 0.42F) / 2.3F;
    const float stay = 0.08F + 0.92F * (2.6F - y) / 2.3F;
    const float leech = 0.03F - (1 - up) * (0.92F + 0.5F * up);
    const float clew = 0.15F + 0.14F * std::sin(3 * up) * (1 - up);
    if (y < 0)
        return false;
    if (y < deck && x > -0.85F - 0.4F * y && x < 0.7F + 1.1F * y)
        colour = y > deck - 0.05F ? whitePaint : hull * ((0.4F + 3.5F * y) * (fraction(y * 20) < 0.25F ? 0.6F : 1));
    else if (y > 0.2F && y < 0.33F && x > -0.45F && x < 0.25F)
        colour = y < 0.29F && fraction(x * 6) < 0.45F ? Colour{0.02F, 0.03F, 0.05F} : whitePaint * 0.8F;
    else if ((y > deck && y < 2.82F && std::abs(x - 0.06F) < 0.018F) ||
             (std::abs(y - 0.41F) < 0.018F && x > -0.93F && x < 0.06F))
        colour = {0.09F, 0.045F, 0.02F};
    else if (up > 0 && up < 1 && x < 0.04F && x > leech)
        colour = mix(warmLight * 1.35F, Colour{0.5F, 0.5F, 0.6F}, ramp(1, -0.2F, x / leech)) *
                 (fraction(up * 8 + x * 0.8F) < 0.05F ? 0.7F : 1);
    else if (y > 0.36F && x < stay && x > clew)
        colour = (fraction(y * 1.9F - x * 0.7F) < 0.5F ? jib : whitePaint) * warmLight *
                 (0.55F + 0.7F * (x - clew) / (stay - clew));
    else if (y > deck && y < 2.7F && (std::abs(x - stay) < 0.007F || std::abs(x - 0.06F + (2.8F - y) * 0.39F) < 0.005F))
        colour = {0.05F, 0.05F, 0.06F};
    else
        return false;
    return true;
}

void paintBoat(Canvas& canvas, float centre, float waterline, float size, Colour hull, Colour jib) {
    const float reach = 3 * size;
    canvas.paint(centre - reach, waterline - reach, centre + reach, waterline + reach,
                 [&](float x, float y, Colour& colour) {
                     const float up = (waterline - y) / size;
                     if (up >= 0) {
                         shadeBoat((x - centre) / size, up, hull, jib, colour);
                         return;
                     }
                     const float ripple = fractal(x / 40, y / 2.2F, 3) - 0.5F;
                     if (Colour mirrored; shadeBoat((x - centre) / size + ripple * (0.12F - 0.5F * up),
                                                    -up * (1.3F + 0.4F * ripple), hull, jib, mirrored))
                         colour = mix(colour, mirrored * Colour{0.4F, 0.46F, 0.5F}, 0.9F + 0.2F * up);
                 });
}

} // namespace

void paintTown(Canvas& canvas) {
    for (int tree = 0; tree < 520; ++tree) {
        const float x = 560 * hash(tree, 10) - 10;
        const float rise = (1 - static_cast<float>(tree) / 520) * 82 * ramp(600, -60, x);
        paintFir(canvas, x, quayY - rise, (24 + 26 * hash(tree, 11)) * (0.55F + 0.45F * ramp(560, 400, x)), tree);
    }
    constexpr Colour paints[] = {{0.55F, 0.045F, 0.03F}, {0.85F, 0.5F, 0.06F}, {0.06F, 0.22F, 0.42F},
                                 {0.8F, 0.72F, 0.6F},    {0.75F, 0.2F, 0.04F}, {0.06F, 0.3F, 0.24F},
                                 {0.8F, 0.36F, 0.3F}};
    float left = -8;
    for (int index = 0; index < 13; ++index) {
        const House house{left, 30 + 13 * hash(index, 1),
                          index > 10 ? 13 - index : 2 + static_cast<int>(2.4F * hash(index, 3)),
                          paints[index % std::size(paints)], index};
        paintHouse(canvas, house);
        left += house.wide;
    }
    paintLighthouse(canvas, 622);
    paintQuay(canvas, 648);
}

void paintBoats(Canvas& canvas) {
    paintBoat(canvas, 716, 349, 12, {0.5F, 0.06F, 0.03F}, whitePaint);
    paintBoat(canvas, 528, 428, 46, {0.02F, 0.08F, 0.25F}, {0.8F, 0.09F, 0.04F});
}

} // namespace scene

#include "plate.h"

#include <math.h>

void warm(float* plate, int width) {
    for (int i = 0; i < width * HEIGHT; ++i)
        plate[i] = 50 + 20 * sinf(0.2f * (i % width)) * cosf(0.3f * (i / width));
}

#pragma once

#ifdef __cplusplus
extern "C"
#endif
    void warm(float* plate, int width);

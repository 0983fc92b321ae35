/* Floating arithmetic, comparisons with NaN, and conversions at the edges of the types. */
#include "show.h"
#include <math.h>

int main(void) {
    float f = OPAQUE(float, 0.1f);
    double d = OPAQUE(double, 0.1), zero = OPAQUE(double, 0), nan = zero / zero;
    unsigned long huge = OPAQUE(unsigned long, -1025);

    SHOW_FLOAT(f + f), SHOW_FLOAT(f + d), SHOW_FLOAT(f / 3), SHOW_FLOAT(-zero), SHOW_FLOAT(1 / -zero);
    SHOW(f == d), SHOW(f > d), SHOW(!zero), SHOW(!-zero), SHOW(d && zero), SHOW((_Bool)d);
    SHOW(nan == nan), SHOW(nan != nan), SHOW(nan < 1), SHOW(!(nan >= 1)), SHOW(!nan), SHOW(nan ? 1 : 2);
    SHOW_FLOAT(huge), SHOW_FLOAT((float)huge), SHOW_FLOAT((unsigned)huge), SHOW_FLOAT((short)huge);
    SHOW((int)(d - 3)), SHOW((unsigned char)(d + 200)), SHOW((unsigned long)(d * 1e20) >> 32);
    SHOW_FLOAT(f++), SHOW_FLOAT(f), SHOW_FLOAT(f *= d), SHOW_FLOAT(--d);
    SHOW(!!isnan(nan)), SHOW(isfinite(1 / zero)), SHOW(!!signbit(-zero)), SHOW(isless(d, nan));
    SHOW_FLOAT(fabs(d)), SHOW_FLOAT(sqrt(2 - d)), SHOW_FLOAT(copysign(3, d)), SHOW_FLOAT(floor(d));
}

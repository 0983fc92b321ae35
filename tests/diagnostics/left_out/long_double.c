#include <math.h>
long double declared(long double);
static inline long double unused(long double x) { return x * 2; }
int dead_arm(double x) { return isnan(x) || sizeof(x * 1.0L) == 8; }
double computed(double x) { return x * 0.5L; }

#ifndef STATISTICS_H
#define STATISTICS_H

#include <stddef.h>

double mean(size_t count, const double values[count]);
double deviation(size_t count, const double values[count]);

#endif

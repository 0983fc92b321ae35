#include "statistics.h"

#include <math.h>

double mean(size_t count, const double values[count]) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

double deviation(size_t count, const double values[count]) {
    double centre = mean(count, values), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(fabs(values[i] - centre), 2);
    return sqrt(sum / count);
}

#include <stdio.h>

#include "statistics.h"

int main(void) {
    double values[] = {1, 2, 3, 4};
    printf("mean %.3f, deviation %.3f\n", mean(4, values), deviation(4, values));
}

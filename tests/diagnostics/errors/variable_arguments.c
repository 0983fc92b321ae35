#include <stdarg.h>
void fixed(int count) {
    va_list list;
    va_start(list, count);
    va_arg(count, int);
}

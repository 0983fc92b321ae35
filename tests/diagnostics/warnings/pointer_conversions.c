void take(long *target);
int convert(int *number, const char *text, int n) {
    char *writable = text;
    take(number);
    number = n;
    n = number;
    return writable == number || text == 'a' || (int)text;
}

int caller(int x) {
    struct missing value = unknown(x);
    value.a = value.b + unknown(value)[3];
    return -value.c ? *value.d : sizeof value;
}

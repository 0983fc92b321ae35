struct point { int x, y; };
int compare(struct point a, struct point b, double d, int *p, int *q) {
    if (a == b || a.x) return d % 2;
    if (a) return -p;
    return *(p + q);
}

struct point { int x, y; };
struct point p = {.z = 1};
int a[3] = {[3] = 1};

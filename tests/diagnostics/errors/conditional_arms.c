struct point { int x, y; };
int pick(int c, struct point p) { return c ? p : 0; }

struct point { int x, y; };
int flatten(struct point p, double d) { return (int)p + *(int *)d; }

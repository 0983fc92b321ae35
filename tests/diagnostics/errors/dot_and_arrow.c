struct point { int x, y; };
int sum(struct point *p, struct point q, int r) { return p.x + q->y + r.x; }

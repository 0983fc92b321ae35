struct point { int x, y; };
void move(struct point *p);
void draw(struct point p);
void both(struct point by_value, struct point *by_pointer) {
    move(by_value);
    draw(by_pointer);
}

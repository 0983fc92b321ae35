#define AREA(shape) ((shape).width * (shape).hieght)
struct box { int width, height; };
int area(struct box b) { return AREA(b); }

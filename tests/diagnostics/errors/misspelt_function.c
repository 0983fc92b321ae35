int compute_area(int width, int height);
int square(int side) { return compute_aera(side, side); }

unsigned long random(void) { return 0x9e3779b97f4a7c15; }
int rand(int low, int high) { return low < high ? low : high; }
int getchar(const int *text) { return *text; }

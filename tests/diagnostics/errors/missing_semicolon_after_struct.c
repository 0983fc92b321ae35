struct point { int x, y; }
int origin(void);

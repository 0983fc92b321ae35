int kind(char *p) { return _Generic(p, int: 1, double: 2); }

double _Complex z;
double real_part(void) { return (double)(z * z); }

struct person { const char *name; int height; };
int tallness(const struct person *p) { return p->heigth; }

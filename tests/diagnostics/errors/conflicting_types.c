int scale(int factor);
int scale(double factor) { return (int)factor; }
extern char *names;
char names[10];

int rand(void) { return -5; }
int getchar(void) { return 0x20ac; }
int toupper(int key) { return key == '1' ? '!' : key; }

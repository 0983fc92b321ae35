int add(int a, int b);
int few(void) { return add(1); }
int many(void) { return add(1, 2, 3); }

typedef int four __attribute__((vector_size(16)));
four a, b;
void add(void) { a = a + b; }

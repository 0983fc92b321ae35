void barrier(void) { __asm__ volatile("" ::: "memory"); }
void halt(void) { __asm__("hlt"); }

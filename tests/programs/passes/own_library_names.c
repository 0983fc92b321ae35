// A program may have functions of its own that are named like those of the library.
// gcc: own_library_names.other.c
// out: 1 1 1
// out: 7 2
int printf(const char *, ...);
unsigned long random(void);
int rand(int low, int high);
int getchar(const int *text);
void log(const char *message);
int round(int players);
void trunc(int *length);
extern int events;

int main(void) {
    int wide = 0x20ac, length = 9;
    printf("%d %d %d\n", random() >> 40 != 0, rand(-5, 5) < 0, getchar(&wide) > 255);
    log("started");
    round(3);
    round(3);
    trunc(&length);
    printf("%d %d\n", events, length);
}

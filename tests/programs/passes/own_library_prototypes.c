// A program's own function may even have the library's name and types.
// gcc: own_library_prototypes.other.c
// out: 1 1 33
int printf(const char *, ...);
int rand();
int getchar(void);
int toupper(int);

int main(void) { printf("%d %d %d\n", rand() < 0, getchar() > 255, toupper('1')); }

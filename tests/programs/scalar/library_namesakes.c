// A function from another object is not the C library's merely because it has its name.
// gcc: library_namesakes.other.c
// out: 1 2 3 4 a
int printf(const char *, ...);

struct game { int rounds; };
extern int logged, levels, signs;
void log(const char *message);
int round(struct game *game);
void trunc(char *text);
int floor(void);
void labs(long count);

int main(void) {
    struct game game = {1};
    char text[] = "abc";
    logged = levels = signs = 0;
    log("started");
    round(&game);
    trunc(text);
    floor();
    labs(4);
    printf("%d %d %d %d %s\n", logged, game.rounds, levels, signs, text);
}

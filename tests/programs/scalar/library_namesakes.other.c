#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"

struct game { int rounds; };
int logged, levels, signs;

void log(const char *message) { logged++; }
int round(struct game *game) { return game->rounds++; }
void trunc(char *text) { text[1] = 0; }
int floor(void) { return levels += 3; }
void labs(long count) { signs += count; }

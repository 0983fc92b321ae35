/* Runs the statement after CASE(word) only if the word is the program's argument. */
int strcmp(const char *, const char *);
int printf(const char *, ...);

#define CASE(word) if (argc > 1 && strcmp(argv[1], #word) == 0)

/* A value that the compiler cannot know. */
#define OPAQUE(type, value) ({ volatile type opaque = (value); opaque; })

/* Prints an expression with its value. */
int printf(const char *, ...);

#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define SHOW_FLOAT(...) printf("%s = %.17g\n", #__VA_ARGS__, (double)(__VA_ARGS__))
#define SHOW_TEXT(...) printf("%s = \"%s\"\n", #__VA_ARGS__, (__VA_ARGS__))

/* A value that the compiler cannot know. */
#define OPAQUE(type, value) ({ volatile type opaque = (value); opaque; })

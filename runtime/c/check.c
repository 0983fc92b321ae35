/* Reports a failed check. Nearly every object holds a copy, so it is short and includes nothing. */

typedef unsigned long word;

extern struct _IO_FILE *stderr;
int fflush(struct _IO_FILE *);
int fprintf(struct _IO_FILE *, const char *, ...);
_Noreturn void abort(void);

/* `format` takes the line, the column and the operands. `position` holds 12 bits of the column, 32
   bits of the line, and the rest of the column. */
__attribute__((used, cold)) static _Noreturn void
__jib_check_failed(word position, word first, word second, const char *format) {
    fflush(0);
    fprintf(stderr, format, (unsigned)(position >> 12), position >> 44 << 12 | (position & 0xfff),
            first, second);
    fflush(stderr);
    abort();
}

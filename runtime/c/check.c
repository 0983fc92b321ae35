/* Reports a failed check. Nearly every object holds a copy, so it is short and includes nothing. */

typedef unsigned long word;

extern struct _IO_FILE *stderr;
int fflush(struct _IO_FILE *);
int fprintf(struct _IO_FILE *, const char *, ...);
_Noreturn void abort(void);

/* Writes the decimal digits of a 128-bit number, dividing it 32 bits at a time. */
static char *append_digits(char *to, word high, word low) {
    word upper = high % 10 << 32 | low >> 32;
    word lower = upper % 10 << 32 | (low & 0xffffffff);
    high /= 10;
    low = upper / 10 << 32 | lower / 10;
    if (high | low)
        to = append_digits(to, high, low);
    *to = '0' + lower % 10;
    return to + 1;
}

/* `texts` is a letter, the message and the file's name. The letter is `s` or `u` for signed or
   unsigned operands, in capitals if their upper halves are given too. `position` holds 12 bits of
   the column, 32 bits of the line, and the rest of the column. */
__attribute__((weak, visibility("hidden"), cold)) _Noreturn void
__jib_check_failed(word position, word first, word second, word first_high, word second_high,
                   const char *texts) {
    char message[320], *to = message;
    char reading = *texts++;
    for (; *texts; texts++) {
        if (*texts != '$') {
            *to++ = *texts;
            continue;
        }
        int is_first = *++texts == '1';
        word low = is_first ? first : second;
        word high = is_first ? first_high : second_high;
        if (reading >= 'a')
            high = reading == 's' ? -(low >> 63) : 0;
        if (high >> 63 && (reading | 32) == 's') {
            *to++ = '-';
            low = -low;
            high = ~high + !low;
        }
        to = append_digits(to, high, low);
    }
    *to = 0;
    fflush(0);
    fprintf(stderr, "%s:%u:%lu: runtime error: %s\n", texts + 1, (unsigned)(position >> 12),
            position >> 44 << 12 | (position & 0xfff), message);
    fflush(stderr);
    abort();
}

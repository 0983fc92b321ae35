/* Reports a failed check of 128-bit operands, which `printf` cannot show. It follows `check.c`. */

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

static char *spell(char *text, word high, word low, int is_signed) {
    char *to = text;
    if (is_signed && high >> 63) {
        *to++ = '-';
        low = -low;
        high = ~high + !low;
    }
    *append_digits(to, high, low) = 0;
    return text;
}

/* `texts` is `s` or `u`, for signed or unsigned operands, and a format that takes them as strings. */
__attribute__((used, cold)) static _Noreturn void
__jib_wide_check_failed(word position, word first_low, word first_high, word second_low,
                        word second_high, const char *texts) {
    char first[41], second[41];
    int is_signed = *texts == 's';
    __jib_check_failed(position, (word)spell(first, first_high, first_low, is_signed),
                       (word)spell(second, second_high, second_low, is_signed), texts + 1);
}

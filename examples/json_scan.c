// Checks a JSON document with a state machine, and counts what is in it.
//
// usage: json_scan [records [passes]]
// train: 3000 5
// time: 20000 170

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum state { VALUE, FIRST_ITEM, FIRST_KEY, KEY, COLON, STRING, ESCAPE, INTEGER, FRACTION, WORD, AFTER };

struct totals {
    int objects, arrays, strings, numbers, words, depth;
    long sum;
};

static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool scan(int length, const char text[length], struct totals *totals) {
    enum state state = VALUE;
    char closers[32];
    int depth = 0, sign = 1;
    long number = 0;
    bool in_key = false;
    for (int i = 0; i < length; i++) {
        char c = text[i];
        switch (state) {
        case FIRST_ITEM:
        case FIRST_KEY:
            if (is_space(c))
                break;
            state = c == closers[depth - 1] ? AFTER : state == FIRST_KEY ? KEY : VALUE;
            i--;
            break;
        case VALUE:
            if (c == '{' || c == '[') {
                if (depth == (int)sizeof closers)
                    return false;
                closers[depth++] = c == '{' ? '}' : ']';
                if (depth > totals->depth)
                    totals->depth = depth;
                if (c == '{') {
                    totals->objects++;
                    state = FIRST_KEY;
                } else {
                    totals->arrays++;
                    state = FIRST_ITEM;
                }
            } else if (c == '"') {
                totals->strings++;
                in_key = false;
                state = STRING;
            } else if (is_digit(c) || c == '-') {
                totals->numbers++;
                sign = c == '-' ? -1 : 1;
                number = c == '-' ? 0 : c - '0';
                state = INTEGER;
            } else if (c == 't' || c == 'f' || c == 'n') {
                totals->words++;
                state = WORD;
            } else if (!is_space(c)) {
                return false;
            }
            break;
        case KEY:
            if (c == '"') {
                in_key = true;
                state = STRING;
            } else if (!is_space(c)) {
                return false;
            }
            break;
        case COLON:
            if (c == ':')
                state = VALUE;
            else if (!is_space(c))
                return false;
            break;
        case STRING:
            if (c == '\\')
                state = ESCAPE;
            else if (c == '"')
                state = in_key ? COLON : AFTER;
            break;
        case ESCAPE:
            state = STRING;
            break;
        case INTEGER:
            if (is_digit(c)) {
                number = number * 10 + (c - '0');
                break;
            }
            totals->sum += sign * number;
            state = c == '.' ? FRACTION : AFTER;
            if (c != '.')
                i--;
            break;
        case FRACTION:
        case WORD:
            if (state == WORD ? c < 'a' || c > 'z' : !is_digit(c)) {
                state = AFTER;
                i--;
            }
            break;
        case AFTER:
            if (is_space(c))
                break;
            if (depth == 0)
                return false;
            if (c == ',')
                state = closers[depth - 1] == '}' ? KEY : VALUE;
            else if (c == closers[depth - 1])
                depth--;
            else
                return false;
            break;
        }
    }
    return state == AFTER && depth == 0;
}

static int write_document(char *text, int records) {
    static const char *const towns[] = {"Oslo", "Lima", "San \\\"Fran\\\" Cisco", "Ouagadougou"};
    unsigned seed = records;
    int length = sprintf(text, "[");
    for (int i = 0; i < records; i++) {
        seed = seed * 1103515245 + 12345;
        length += sprintf(text + length, "%s\n {\"id\": %d, \"town\": \"%s\", \"open\": %s, \"readings\": [",
                          i ? "," : "", i, towns[seed >> 30], seed >> 20 & 1 ? "true" : "null");
        for (unsigned k = 0; k < (seed >> 12) % 7; k++)
            length += sprintf(text + length, "%s%d.%u", k ? ", " : "", (int)(seed >> (16 + k)) - 500, k);
        length += sprintf(text + length, "]}");
    }
    return length + sprintf(text + length, "\n]\n");
}

int main(int argc, char **argv) {
    int records = argc > 1 ? atoi(argv[1]) : 100, passes = argc > 2 ? atoi(argv[2]) : 1;
    char *text = malloc(records * 200 + 8);
    int length = write_document(text, records), valid = 0;
    struct totals totals = {0};
    for (int pass = 0; pass < passes; pass++)
        valid += scan(length, text, &totals);
    printf("%d bytes, valid in %d of %d passes, nested %d deep\n", length, valid, passes, totals.depth);
    printf("%d objects, %d arrays, %d strings, %d words, %d numbers with whole parts adding to %ld\n",
           totals.objects, totals.arrays, totals.strings, totals.words, totals.numbers, totals.sum);
    printf("cut short: %s\n", scan(length / 2, text, &totals) ? "valid" : "invalid");
    free(text);
}

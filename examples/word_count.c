// Lists the most frequent words of a made-up text, with a hash table that grows.
//
// usage: word_count [words [vocabulary]]
// train: 400000 5000
// time: 6000000 30000

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[20];
    int count;
} Word;

typedef struct {
    Word *slots;
    size_t capacity, used;
} Table;

static uint32_t hash(const char *text) {
    uint32_t h = 2166136261u;
    while (*text)
        h = (h ^ (unsigned char)*text++) * 16777619u;
    return h;
}

static Word *find(const Table *table, const char *text) {
    size_t at = hash(text) & (table->capacity - 1);
    while (table->slots[at].count && strcmp(table->slots[at].text, text) != 0)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static void grow(Table *table) {
    Table larger = {calloc(2 * table->capacity, sizeof(Word)), 2 * table->capacity, table->used};
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].count)
            *find(&larger, table->slots[i].text) = table->slots[i];
    free(table->slots);
    *table = larger;
}

static void add(Table *table, const char *text) {
    Word *word = find(table, text);
    if (word->count++ > 0)
        return;
    strcpy(word->text, text);
    if (++table->used * 2 > table->capacity)
        grow(table);
}

static void count_words(Table *table, const char *text) {
    char word[20];
    int length = 0;
    do {
        unsigned char c = *text;
        if (isalpha(c)) {
            if (length < (int)sizeof word - 1)
                word[length++] = tolower(c);
        } else if (length > 0) {
            word[length] = '\0';
            add(table, word);
            length = 0;
        }
    } while (*text++);
}

static char *make_text(int words, int vocabulary) {
    char *text = malloc((size_t)words * 12 + 1), *end = text;
    uint64_t seed = vocabulary;
    for (int i = 0; i < words; i++) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        int rank = (seed >> 40) % vocabulary >> (seed >> 20) % 12;
        char *start = end;
        do {
            *end++ = "tnsrlkmdpbvg"[rank % 12];
            *end++ = "aeiou"[rank / 12 % 5];
            rank /= 60;
        } while (rank > 0);
        if (i % 9 == 0)
            *start = toupper(*start);
        if (i % 9 == 8)
            *end++ = '.';
        *end++ = ' ';
    }
    *end = '\0';
    return text;
}

static int by_frequency(const void *a, const void *b) {
    const Word *first = a, *second = b;
    if (first->count != second->count)
        return second->count - first->count;
    return strcmp(first->text, second->text);
}

int main(int argc, char **argv) {
    char *text = make_text(argc > 1 ? atoi(argv[1]) : 3000, argc > 2 ? atoi(argv[2]) : 500);
    Table table = {calloc(16, sizeof(Word)), 16, 0};
    count_words(&table, text);
    qsort(table.slots, table.capacity, sizeof(Word), by_frequency);
    printf("%zu different words\n", table.used);
    for (size_t i = 0; i < 8 && i < table.used; i++)
        printf("%8d %s\n", table.slots[i].count, table.slots[i].text);
    free(table.slots);
    free(text);
}

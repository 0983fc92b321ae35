// Compares a strand of DNA with a mutated copy: edit distance, longest common subsequence and the
// best local alignment.
//
// usage: align [length [seed]]
// train: 1500 5
// time: 5500 9

#include <stdio.h>
#include <stdlib.h>

static unsigned seed;

static int random_below(int limit) {
    seed = seed * 1103515245 + 12345;
    return (seed >> 8) % limit;
}

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

static int edit_distance(int n, const char a[n], int m, const char b[m]) {
    int row[m + 1];
    for (int j = 0; j <= m; j++)
        row[j] = j;
    for (int i = 1; i <= n; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= m; j++) {
            int replace = diagonal + (a[i - 1] != b[j - 1]);
            diagonal = row[j];
            row[j] = min(replace, min(row[j], row[j - 1]) + 1);
        }
    }
    return row[m];
}

static int common_subsequence(int n, const char a[n], int m, const char b[m]) {
    int (*best)[m + 1] = calloc(2, sizeof *best);
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            if (a[i - 1] == b[j - 1])
                best[i % 2][j] = best[(i - 1) % 2][j - 1] + 1;
            else
                best[i % 2][j] = max(best[(i - 1) % 2][j], best[i % 2][j - 1]);
        }
    int length = best[n % 2][m];
    free(best);
    return length;
}

static int local_alignment(int n, const char a[n], int m, const char b[m]) {
    enum { MATCH = 2, MISMATCH = -3, GAP = -4 };
    int previous[m + 1], current[m + 1], best = 0;
    for (int j = 0; j <= m; j++)
        previous[j] = 0;
    for (int i = 0; i < n; i++) {
        current[0] = 0;
        for (int j = 0; j < m; j++) {
            int score = previous[j] + (a[i] == b[j] ? MATCH : MISMATCH);
            score = max(score, max(previous[j + 1], current[j]) + GAP);
            current[j + 1] = max(score, 0);
            best = max(best, score);
        }
        for (int j = 0; j <= m; j++)
            previous[j] = current[j];
    }
    return best;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 200, m = 0;
    seed = argc > 2 ? atoi(argv[2]) : 1;
    char *original = malloc(n), *mutant = malloc(2 * n);
    for (int i = 0; i < n; i++) {
        original[i] = "ACGT"[random_below(4)];
        int fate = random_below(20);
        if (fate < 3)
            mutant[m++] = "ACGT"[random_below(4)];
        if (fate > 1 && fate != 3)
            mutant[m++] = original[i];
    }
    printf("strands of %d and %d bases\n", n, m);
    printf("edit distance %d\n", edit_distance(n, original, m, mutant));
    printf("common subsequence %d\n", common_subsequence(n, original, m, mutant));
    printf("local alignment score %d\n", local_alignment(n, original, m, mutant));
    free(original);
    free(mutant);
}

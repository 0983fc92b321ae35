// Counts primes and twin primes with a segmented sieve of Eratosthenes.
//
// usage: sieve [limit]
// train: 10000000
// time: 100000000

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEGMENT = 32768, MAX_SMALL_PRIMES = 5000 };

static int small_primes[MAX_SMALL_PRIMES], small_count;

static void find_small_primes(int limit) {
    for (int n = 2; (long)n * n <= limit; n++) {
        bool is_prime = true;
        for (int i = 0; is_prime && i < small_count && small_primes[i] * small_primes[i] <= n; i++)
            is_prime = n % small_primes[i] != 0;
        if (is_prime)
            small_primes[small_count++] = n;
    }
}

static void sieve(int start, int length, bool composite[length]) {
    for (int i = 0; i < length; i++)
        composite[i] = start + i < 2;
    for (int k = 0; k < small_count; k++) {
        int prime = small_primes[k];
        int first = prime * prime >= start ? prime * prime - start : (prime - start % prime) % prime;
        for (int i = first; i < length; i += prime)
            composite[i] = true;
    }
}

int main(int argc, char **argv) {
    int limit = argc > 1 ? atoi(argv[1]) : 100000;
    find_small_primes(limit);
    bool composite[SEGMENT];
    int primes = 0, twins = 0, last = 2, widest_gap = 0;
    for (int start = 0; start < limit; start += SEGMENT) {
        int length = limit - start < SEGMENT ? limit - start : SEGMENT;
        sieve(start, length, composite);
        for (int i = 0; i < length; i++) {
            if (composite[i])
                continue;
            int gap = start + i - last;
            primes++;
            twins += gap == 2;
            if (gap > widest_gap)
                widest_gap = gap;
            last = start + i;
        }
    }
    printf("below %d: %d primes, %d twins, a widest gap of %d\n", limit, primes, twins, widest_gap);
}

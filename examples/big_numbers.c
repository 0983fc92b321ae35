// Exact factorials and Fibonacci numbers, in base 10,000.
//
// usage: big_numbers [factorial [fibonacci]]
// train: 2000 40000
// time: 10000 300000

#include <stdio.h>
#include <stdlib.h>

#if __has_attribute(counted_by)
#define COUNTED_BY(member) __attribute__((counted_by(member)))
#else
#define COUNTED_BY(member)
#endif

enum { BASE = 10000 };

typedef struct {
    int capacity, length;
    int digits[] COUNTED_BY(capacity); // The lowest comes first.
} Number;

static Number *new_number(int capacity, int value) {
    Number *number = calloc(1, sizeof(Number) + capacity * sizeof(int));
    number->capacity = capacity;
    number->length = 1;
    number->digits[0] = value;
    return number;
}

static void scale(Number *x, int factor) {
    int carry = 0;
    for (int i = 0; i < x->length; i++) {
        carry += x->digits[i] * factor;
        x->digits[i] = carry % BASE;
        carry /= BASE;
    }
    for (; carry > 0; carry /= BASE)
        x->digits[x->length++] = carry % BASE;
}

static Number *add(const Number *x, const Number *y) {
    int length = x->length > y->length ? x->length : y->length, carry = 0;
    Number *sum = new_number(length + 1, 0);
    for (int i = 0; i < length; i++) {
        int digit = carry + (i < x->length ? x->digits[i] : 0) + (i < y->length ? y->digits[i] : 0);
        carry = digit >= BASE;
        sum->digits[i] = carry ? digit - BASE : digit;
    }
    sum->digits[length] = carry;
    sum->length = length + carry;
    return sum;
}

static Number *multiply(const Number *x, const Number *y) {
    int length = x->length + y->length;
    long *columns = calloc(length, sizeof(long)), carry = 0;
    for (int i = 0; i < x->length; i++)
        for (int j = 0; j < y->length; j++)
            columns[i + j] += x->digits[i] * y->digits[j];
    Number *product = new_number(length, 0);
    for (int i = 0; i < length; i++) {
        carry += columns[i];
        product->digits[i] = carry % BASE;
        carry /= BASE;
        if (product->digits[i])
            product->length = i + 1;
    }
    free(columns);
    return product;
}

// Gives F(n - 1) and F(n), for a positive n, from those of n / 2.
static void fibonacci(int n, Number *pair[2]) {
    if (n == 1) {
        pair[0] = new_number(1, 0), pair[1] = new_number(1, 1);
        return;
    }
    Number *half[2];
    fibonacci(n / 2, half);
    Number *small = multiply(half[0], half[0]), *large = multiply(half[1], half[1]);
    Number *mixed = multiply(half[0], half[1]), *twice = add(mixed, mixed);
    pair[0] = add(small, large), pair[1] = add(large, twice);
    if (n % 2) {
        Number *next = add(pair[0], pair[1]);
        free(pair[0]);
        pair[0] = pair[1], pair[1] = next;
    }
    free(half[0]), free(half[1]), free(small), free(large), free(mixed), free(twice);
}

static void describe(const char *name, int n, const Number *x) {
    int sum = 0;
    for (int i = 0; i < x->length; i++)
        for (int digit = x->digits[i]; digit > 0; digit /= 10)
            sum += digit % 10;
    printf("%s(%d) = %d", name, n, x->digits[x->length - 1]);
    for (int i = x->length - 2; i >= 0 && i > x->length - 8; i--)
        printf("%04d", x->digits[i]);
    printf("%s, with a digit sum of %d\n", x->length > 7 ? "..." : "", sum);
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 100, m = argc > 2 ? atoi(argv[2]) : 2000;
    Number *factorial = new_number(2 * n, 1), *pair[2];
    for (int i = 2; i <= n; i++)
        scale(factorial, i);
    describe("factorial", n, factorial);
    fibonacci(m, pair);
    describe("fibonacci", m, pair[1]);
    free(factorial), free(pair[0]), free(pair[1]);
}

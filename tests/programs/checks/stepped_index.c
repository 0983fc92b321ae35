// A step that overflows is reported ahead of the index that it belongs to.
// out: 5 9
#include <limits.h>
#include <stdio.h>
#include <string.h>

int stack[8] = {0, 9};

__attribute__((noinline)) int push(int top) {
    stack[top++] = 7; // trap before: signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'
    return top;
}

__attribute__((noinline)) int push_past(int top) {
    stack[top++] = 7; // trap past: index 8 out of bounds for length 8
    return top;
}

__attribute__((noinline)) int pop(int top) {
    return stack[--top]; // trap after: signed integer overflow: -2147483648 - 1 cannot be represented in type 'int'
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    int top = push(strcmp(how, "before") ? 3 : INT_MAX);
    top = push_past(strcmp(how, "past") ? top : 8);
    printf("%d %d\n", top, pop(strcmp(how, "after") ? 2 : INT_MIN));
}

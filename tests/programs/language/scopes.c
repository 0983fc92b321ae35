/* What the condition of a selection or of a loop declares ends with that statement. */
enum { FIRST = 1, SECOND = 2, THIRD = 3 };

int main(void) {
    int inner = 0;
    if (sizeof(enum { FIRST = 10 }))
        inner += FIRST;
    switch (sizeof(enum { SECOND = 20 }))
    default:
        inner += SECOND;
    while (!sizeof(enum { THIRD = 30 }))
        continue;
    return inner != 30 || FIRST + SECOND + THIRD != 6;
}

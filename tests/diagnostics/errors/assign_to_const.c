void change(const char *text) {
    const int limit = 10;
    limit++;
    text[0] = 'a';
}
